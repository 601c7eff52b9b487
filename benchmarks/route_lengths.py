"""How short routes are, on the Moving AI benchmarks and beside Nav2's own route graphs."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import trodden
from benchmarks.harness import Row, data_folder, show
from benchmarks.mazes import covered
from trodden_service.formats.movingai import read_scenarios
from trodden_service.formats.nav2 import read_nav2
from trodden_service.formats.occupancy import read_grid


def _on_public_maps(world, data):
    for path in sorted((data / "movingai").glob("*.map")):
        start = time.perf_counter()
        chart = covered(world, path.stem, read_grid(path), 4)
        yield Row(f"Building {path.stem} at radius 4", "s", time.perf_counter() - start)
        starts, ends, optimal = read_scenarios(path.with_suffix(".map.scen"))
        lengths = np.array([route.length for route in chart.routes(starts, ends)])
        ratios = lengths[optimal > 0] / optimal[optimal > 0]
        yield Row(f"{path.stem}: length over the listed optimum, mean", "×", ratios.mean())
        yield Row(f"{path.stem}: the same, 99th percentile", "×", np.quantile(ratios, 0.99))
    for name in ("depot", "warehouse"):
        network = read_nav2(data / "graphs" / f"{name}_graph.geojson")
        drawn = world.create_map(f"{name}-graph", dim=2, radius=0.5, reversible=False)
        drawn.set_network(network.positions, network.edges, network.one_way)
        along = np.array(drawn.to_igraph().distances(weights="length"))
        joined = np.nonzero(np.isfinite(along) & (along > 0))
        chart = covered(world, name, read_grid(data / "rosmaps" / f"{name}.yaml"), 0.5)
        ours = np.mean([way.length for way in chart.routes(*network.positions[joined,])])
        yield Row(f"{name}: mean route", "m", ours, "Nav2's route graph", along[joined].mean())


def run() -> Iterator[Row]:
    if data := data_folder():
        with TemporaryDirectory() as folder, trodden.connect(Path(folder, "maps.db")) as world:
            yield from _on_public_maps(world, data)


if __name__ == "__main__":
    show(run())
