"""Trodden's client."""
