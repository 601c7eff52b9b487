"""Statistics of a map's graph."""

from trodden_service.metrics.summary import graph_stats

__all__ = ["graph_stats"]
