"""Trodden for Gymnasium."""

from trodden.gym.agent import Agent

__all__ = ["Agent"]
