"""The statistics that a map reports."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from trodden_service.core.arrays import Ints, Records
from trodden_service.metrics.power_law import fit_power_law
from trodden_service.metrics.shape import Graph, Paths

HUBS = 10


def graph_stats(nodes: Records, edges: Records) -> dict[str, Any]:
    """Describe a graph in plain values, with None for what is undefined.

    But for the counts of edges, directions, repeats and loops are ignored.
    """
    ids, local, whole = _renumbered_graphs(len(nodes), edges)
    with ThreadPoolExecutor(1) as pool:
        local_job = pool.submit(local.paths)
        local_clustering = whole.local_clustering()
        paths = local_job.result() if whole is local else whole.paths()
    local_paths = local_job.result()
    degree_histogram = np.bincount(whole.degrees)
    neighbour_pairs = whole.degrees * (whole.degrees - 1)
    mean_degree = _ratio(2 * whole.edges, len(nodes))
    clustering = _ratio(local_clustering.sum(), len(nodes))
    hops = _hop_stats(paths)
    return {
        "nodes": len(nodes),
        "edges": len(edges),
        "long_links": int(edges["long"].sum()),
        "one_way_edges": int(edges["one_way"].sum()),
        "components": len(paths.component_sizes),
        "largest_component": int(paths.component_sizes.max(initial=0)),
        "mean_degree": mean_degree,
        "clustering": clustering,
        "transitivity": _ratio((local_clustering * neighbour_pairs).sum(), neighbour_pairs.sum()),
        "sampled": paths.error is not None or local_paths.error is not None,
        **hops,
        **{f"{name}_local": value for name, value in _hop_stats(local_paths).items()},
        "small_world": _small_world(len(nodes), mean_degree, clustering, hops["mean_hops"]),
        "power_law": fit_power_law(degree_histogram),
        "hubs": _hubs(nodes, edges, ids, whole.degrees),
        "degree_histogram": degree_histogram.tolist(),
        "hop_histogram": paths.pairs_at.round().astype(np.int64).tolist(),
    }


def _renumbered_graphs(count: int, edges: Records) -> tuple[Ints, Graph, Graph]:
    """Each node's new id, the graph without its long links, and the graph with them.

    Numbering neighbours close together keeps the many searches that follow in the CPU's cache.
    """
    sources, targets, short = edges["source"], edges["target"], ~edges["long"]
    order, _ = Graph(count, sources[short], targets[short]).components()
    ids = np.empty(count, np.int64)
    ids[order] = np.arange(count)
    sources, targets = ids[sources], ids[targets]
    local = Graph(count, sources[short], targets[short])
    return ids, local, local if short.all() else Graph(count, sources, targets)


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _hop_stats(paths: Paths) -> dict[str, Any]:
    total_hops = (paths.pairs_at * np.arange(len(paths.pairs_at))).sum()
    return {
        "mean_hops": _ratio(total_hops, paths.pairs_at.sum()),
        "mean_hops_error": paths.error,
        "diameter": paths.diameter or None,
    }


def _small_world(
    count: int, mean_degree: float | None, clustering: float | None, mean_hops: float | None
) -> float | None:
    """Humphries and Gurney's σ, against the usual estimates for a random graph of this density."""
    if mean_degree is None or mean_degree <= 1 or clustering is None or mean_hops is None:
        return None
    random_clustering = mean_degree / count
    random_hops = math.log(count) / math.log(mean_degree)
    return (clustering / random_clustering) / (mean_hops / random_hops)


def _hubs(nodes: Records, edges: Records, ids: Ints, degrees: Ints) -> list[dict[str, Any]]:
    degrees = degrees[ids]
    links = edges[edges["long"]]
    link_counts = np.bincount(np.r_[links["source"], links["target"]], minlength=len(nodes))
    return [
        {
            "id": int(node),
            "degree": int(degrees[node]),
            "long_links": int(link_counts[node]),
            "position": nodes["position"][node].tolist(),
        }
        for node in np.argsort(-degrees, kind="stable")[:HUBS]
    ]
