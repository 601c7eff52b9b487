"""Graph statistics."""
