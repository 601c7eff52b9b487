"""The statistics of a map's graph, beside igraph."""

from collections.abc import Iterator

import igraph
import numpy as np

import trodden
from benchmarks.harness import Row, seconds, show
from benchmarks.servers import Server
from benchmarks.specimens import SIZES, Specimen
from trodden.protocol.maps import Picture
from trodden_service.metrics.shape import source_count


def _by_igraph(picture: Picture, sources: int | None) -> dict[str, float]:
    """The costly statistics, with paths from all nodes or from as many as Trodden samples."""
    count = len(picture.positions)
    whole = igraph.Graph(count, picture.edges).simplify()
    local = igraph.Graph(count, picture.edges[~picture.long])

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


def _compare(field: trodden.Map) -> Iterator[Row]:
    picture, ours, theirs = field.picture(values=False), {}, {}
    first = seconds(lambda: ours.update(field.stats()), repeats=1)
    sources = source_count(len(picture.edges)) if ours["sampled"] else None
    peer = seconds(lambda: theirs.update(_by_igraph(picture, sources)), repeats=1)
    for key, value in theirs.items():
        error = ours.get(key.replace("mean_hops", "mean_hops_error")) if "hops" in key else 0
        assert abs(value - ours[key]) <= 6 * (error or 0) + 1e-9, key
    yield Row(f"Statistics over HTTP, {ours['nodes']:,} nodes", "s", first, "igraph", peer)
    yield Row("The same while the map is unchanged", "s", seconds(field.stats))


def run() -> Iterator[Row]:
    for nodes in SIZES:
        with (
            Specimen(2, nodes).copies(1) as (file,),
            Server(file) as server,
            trodden.connect(server.url) as world,
        ):
            yield from _compare(world.map("field"))


if __name__ == "__main__":
    show(run())
