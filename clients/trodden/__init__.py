"""Persistent topological maps, routes and Q-values for agents that stream what they observe."""

from trodden.errors import (
    Conflict,
    Forbidden,
    InvalidInput,
    NotFound,
    Overloaded,
    StorageError,
    TooLarge,
    TroddenError,
    Unauthorized,
    Unavailable,
)
from trodden.map import Map
from trodden.world import World, connect
from trodden.writer import Writer

__all__ = [
    "Conflict",
    "Forbidden",
    "InvalidInput",
    "Map",
    "NotFound",
    "Overloaded",
    "StorageError",
    "TooLarge",
    "TroddenError",
    "Unauthorized",
    "Unavailable",
    "World",
    "Writer",
    "connect",
]
