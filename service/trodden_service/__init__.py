"""The Trodden service: algorithms, storage, server and command line."""
