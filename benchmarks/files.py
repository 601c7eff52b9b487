"""Reading and ingesting trajectories, and the statistics of a graph."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import igraph
import numpy as np
import pandas

from benchmarks.harness import Row, seconds, show
from benchmarks.servers import Server
from trodden_service.core.state import EDGE, node_dtype
from trodden_service.formats.trajectories import Wanted, open_track
from trodden_service.metrics import graph_stats
from trodden_service.metrics.shape import source_count


def run() -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        files = {rows: _drive(Path(scratch), rows) for rows in (5_000, 2_000_000)}
        yield from _reading(files[2_000_000], 2_000_000)
        with Server(Path(scratch) / "served.db") as server:
            for rows, file in files.items():
                yield _ingest(file, rows, "--db", f"{scratch}/embedded.db")
                yield _ingest(file, rows, "--url", server.url)
    for side in (32, 316, 1000):
        yield _statistics(side)


def _drive(folder: Path, rows: int) -> Path:
    """A log of a vehicle that wanders about a square 300 m wide, at 0.2 m a row."""
    headings = np.random.default_rng(1).normal(0, 0.05, rows).cumsum()
    unfolded = 0.2 * np.column_stack([np.cos(headings), np.sin(headings)]).cumsum(axis=0)
    table = np.column_stack([np.arange(rows) / 10, np.abs(unfolded % 600 - 300)])
    np.savetxt(file := folder / f"{rows}.csv", table, "%.4f", ",", header="t,x,y", comments="")
    return file


def _reading(file: Path, rows: int) -> Iterator[Row]:
    """The peers only parse. Trodden also checks, hashes, spools and finds the dropouts."""

    def ours() -> np.ndarray:
        with open_track(file, Wanted()) as track:
            return np.concatenate([batch.positions for batch in track.batches()])

    peers = {
        "pandas.read_csv": lambda: pandas.read_csv(file)[["x", "y"]].to_numpy(),
        "numpy.loadtxt": lambda: np.loadtxt(file, delimiter=",", skiprows=1)[:, 1:],
    }
    rate = rows / seconds(ours)
    for peer, read in peers.items():
        np.testing.assert_allclose(read(), ours())
        yield Row(
            f"Read and check a CSV, {rows:,} rows", "rows/s", rate, peer, rows / seconds(read)
        )


def _ingest(file: Path, rows: int, option: str, target: str) -> Row:
    """The whole command, from starting Python to the last commit."""
    names = iter(f"{file.stem}-{attempt}" for attempt in "abc")

    def ingest() -> None:
        arguments = ["ingest", next(names), str(file), "--radius", "1", option, target, "--json"]
        command = [sys.executable, "-m", "trodden_service.cli", *arguments]
        result = subprocess.run(command, capture_output=True, check=True)
        assert json.loads(result.stdout)["added"] == rows

    return Row(f"`trodden ingest {option}`, {rows:,} rows", "s", seconds(ingest, repeats=2))


def _statistics(side: int) -> Row:
    nodes, edges = np.zeros(side**2, node_dtype(2)), _mesh_with_long_links(side)
    ours, theirs = graph_stats(nodes, edges), {}
    sources = source_count(len(edges)) if ours["sampled"] else None
    peer = seconds(lambda: theirs.update(_by_igraph(len(nodes), edges, sources)), repeats=1)
    for key, value in theirs.items():
        error = ours.get(key.replace("mean_hops", "mean_hops_error")) if "hops" in key else 0
        assert abs(value - ours[key]) <= 6 * (error or 0) + 1e-9, key
    time = seconds(lambda: graph_stats(nodes, edges), repeats=2)
    return Row(f"Statistics, {len(nodes):,} nodes", "s", time, "igraph", peer)


def _mesh_with_long_links(side: int) -> np.ndarray:
    """A triangular mesh, numbered at random, in which one node in ten has a link to a hub."""
    generator, count = np.random.default_rng(1), side**2
    ids = generator.permutation(count).reshape(side, side)
    sources = [ids[1:], ids[:, 1:], ids[1:, 1:], generator.integers(count, size=count // 10)]
    targets = [ids[:-1], ids[:, :-1], ids[:-1, :-1], generator.zipf(1.5, count // 10) % count]
    edges = np.zeros(sum(part.size for part in sources), EDGE)
    edges["source"], edges["target"] = np.concatenate(sources, None), np.concatenate(targets, None)
    edges["long"][-(count // 10) :] = True
    return edges


def _by_igraph(count: int, edges: np.ndarray, sources: int | None) -> dict[str, float]:
    """The costly statistics, with paths from all nodes or from as many as Trodden samples."""
    pairs = np.column_stack([edges["source"], edges["target"]])
    whole = igraph.Graph(count, pairs).simplify()
    local = igraph.Graph(count, pairs[~edges["long"]])

    def mean_hops(graph: igraph.Graph) -> float:
        if sources is None:
            return graph.path_length_hist(directed=False).mean
        sample = np.random.default_rng(2).integers(count, size=sources).tolist()
        return float(np.mean(1 / np.array(graph.closeness(sample))))

    return {
        "components": len(whole.components()),
        "clustering": whole.transitivity_avglocal_undirected(mode="zero"),
        "mean_hops": mean_hops(whole),
        "mean_hops_local": mean_hops(local),
    }


if __name__ == "__main__":
    show(run())
