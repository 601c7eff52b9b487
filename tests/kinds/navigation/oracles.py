"""Slow, plain answers to check the kernels against."""

from itertools import pairwise

import networkx as nx
import numpy as np

from benchmarks.mazes import VOXEL

NO_LINKS = {"model": "none"}
NO_DRIFT = {"winner": 0, "neighbours": 0}


def path_through(*corners, step=0.1):
    legs = [
        np.linspace(start, end, int(np.linalg.norm(np.subtract(end, start)) / step) + 2)[1:]
        for start, end in pairwise(corners)
    ]
    return np.vstack([corners[0], *legs]).astype(float)


def graph_of(chart):
    """Undirected, with each node's position as an array."""
    graph = nx.Graph(chart.to_networkx())
    return graph, np.array([graph.nodes[node]["position"] for node in sorted(graph)])


def edge_segments(chart):
    graph, positions = graph_of(chart)
    return positions[np.array(graph.edges)]


def legs_of(routes):
    return np.concatenate([np.stack([way.waypoints[:-1], way.waypoints[1:]], 1) for way in routes])


def samples_along(segments, spacing):
    counts = (np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1) / spacing).astype(int) + 2
    rows = np.repeat(np.arange(len(segments)), counts)
    fractions = (np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]) / (counts[rows] - 1)
    return segments[rows, 0] + fractions[:, None] * (segments[rows, 1] - segments[rows, 0])


def touches_voxels(blocked, segments, side=VOXEL):
    """Whether any segment meets a blocked voxel, its surface included, by clipping to each one."""
    around = np.array(list(np.ndindex(*[3] * blocked.ndim))) - 1
    for start, end in segments / side:
        near = samples_along(np.array([[start, end]]), 0.9).astype(int)[:, None] + around
        near = np.clip(near.reshape(-1, blocked.ndim), 0, np.array(blocked.shape) - 1)
        boxes, way = near[blocked[tuple(near.T)]], np.where(end == start, 1e-200, end - start)
        times = np.sort([(boxes - start) / way, (boxes + 1 - start) / way], axis=0)
        if (times[0].max(axis=1, initial=0) <= times[1].min(axis=1, initial=1)).any():
            return True
    return False


def crosses_a_wall(blocked, segments):
    """Whether any segment reaches the middle of a wall: trodden ground may shave its surface."""
    points = samples_along(segments, 0.02)
    deep = np.ones(len(points), bool)
    for corner in np.ndindex(*[2] * blocked.ndim):
        nudged = points + (np.array(corner) - 0.5) * 0.9 * VOXEL
        deep &= blocked[tuple((nudged / VOXEL).astype(int).T)]
    return deep.any()


def follow(chart, start, step=0.2, steps=600, **query):
    """The path of an agent that asks where to head before each short step."""
    path = [np.array(start, float)]
    while len(path) < steps and (target := chart.act(path[-1], **query)) is not None:
        gap = np.linalg.norm(target - path[-1])
        if gap == 0:
            break
        path.append(target if gap <= step else path[-1] + (target - path[-1]) * step / gap)
    return np.array(path)
