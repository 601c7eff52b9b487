"""Small-world navigation maps (Yi and Zhang 2005)."""
