"""The calls on a map as a whole, through each way in."""

from collections.abc import Callable, Iterator

import trodden
from benchmarks.harness import figure, seconds, show_table
from benchmarks.mazes import floor_plan
from benchmarks.specimens import SAMPLED
from benchmarks.ways import WAYS, each_way
from trodden.protocol import limits

Chore = Callable[[], object]


def chores(world: trodden.World, name: str) -> Iterator[tuple[str, Chore]]:
    """Each gets ready when it is drawn, so that only the call itself is timed."""
    field = world.map("field")
    picture = field.picture(values=False)
    here, there = picture.positions[[0, -1]]
    yield "`picture`", lambda: field.picture(values=False)
    field.observe(here)
    yield "`stats`", field.stats
    yield "`stats`, unchanged", field.stats
    yield "`set_goal`, then `act`", lambda: (field.set_goal(name, there), field.act(here, name))
    yield "`set_zone`", lambda: field.set_zone(name, ball={"center": there, "radius": 3}, price=1)
    field.delete_zone(name)
    field.set_goal(name, there, solver="q-learning")
    yield "`train`, 1,000 episodes", lambda: field.train(name, 1000)
    field.delete_goal(name)
    yield "`export`, node-link", lambda: field.export("node-link")
    archives = []
    yield "`archive`", lambda: archives.append(field.archive())
    yield "`restore_map`", lambda: world.restore_map(name, archives[0])
    world.map(name).delete()
    twin = world.create_map(name, dim=field.spec.dim, radius=1, visibility="open")
    if picture.positions.nbytes + picture.edges.nbytes < limits.FRAME_BYTES or "Socket" not in name:
        yield "`set_network`", lambda: twin.set_network(picture.positions, picture.edges)
    twin.delete()
    if field.spec.dim == 2:
        grid = floor_plan(len(picture.positions))
        floor = world.create_map(name, dim=2, radius=1, visibility="walls")
        yield "`set_walls`, then `cover`", lambda: (floor.set_walls(grid=grid), floor.cover())
        floor.delete()


def run() -> Iterator[list[str]]:
    for specimen in SAMPLED:
        with specimen.copies(2) as files, each_way(*files) as worlds:
            times: dict[str, dict[str, float]] = {}
            for way, world in worlds.items():
                for _, chore in chores(world, "first") if specimen.nodes == 1000 else ():
                    chore()  # so that nothing is imported on the clock
                for case, chore in chores(world, way.replace(", ", "-")):
                    times.setdefault(case, {})[way] = seconds(chore, repeats=1)
        label = str(specimen)
        for case, by_way in times.items():
            yield [label, case, *(figure(1000 * by_way[w]) if w in by_way else "" for w in WAYS)]
            label = ""


if __name__ == "__main__":
    show_table(["Map", "Call", *WAYS], run())
