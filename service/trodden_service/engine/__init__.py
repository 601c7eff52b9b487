"""Open maps, their locks and their commits."""
