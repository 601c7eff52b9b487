"""Control maps: planning on a grown support."""
