"""Grown navigation maps of each size and dimension, which several benchmarks share."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import trodden
from benchmarks.walks import Rover

SIZES = 1000, 100_000, 1_000_000
DIMS = 2, 3, 8, 64
SHELF = "TRODDEN_SPECIMENS"  # names a folder in which they are kept from one benchmark to the next


class Specimen(NamedTuple):
    dim: int
    nodes: int  # at least

    def __str__(self) -> str:
        return f"{self.dim}-D, {self.nodes:,} nodes"

    def rover(self, seed: int = 0) -> Rover:
        side = 1.1 * self.nodes ** (1 / self.dim) if self.dim <= 3 else 1.5 * self.nodes**0.5
        return Rover(side, self.dim, seed=seed)

    def grow(self, world: trodden.World) -> tuple[trodden.Map, Rover]:
        """The map "field", and the rover that has made it."""
        ground = {"visibility": "open"} if self.dim > 3 else {}
        field, rover = world.create_map("field", dim=self.dim, radius=1, **ground), self.rover()
        rows = min(self.nodes // 10, 10_000)
        while field.observe(rover.walk(rows), stream="rover").nodes.max() < self.nodes:
            pass
        return field, rover

    @contextmanager
    def copies(self, count: int) -> Iterator[list[Path]]:
        """Databases that hold the map "field", with nothing left in their journals."""
        with TemporaryDirectory() as folder:
            original = Path(os.environ.get(SHELF, folder), f"{self.dim}-{self.nodes}.db")
            if not original.exists():
                with trodden.connect(original) as world:
                    self.grow(world)
            copies = [shutil.copy(original, Path(folder, f"{copy}.db")) for copy in range(count)]
            os.sync()  # or the first commit would wait for all this to reach the disk
            yield copies


# For calls whose cost is in the number of nodes, and not in where they lie.
SAMPLED = [Specimen(2, nodes) for nodes in SIZES] + [Specimen(dim, SIZES[1]) for dim in DIMS[1:]]
