"""Exploring by a plain loop: ask, take one small step, observe."""

import numpy as np
import pytest

from trodden.gym import TWorld

RADIUS, STEP, START = 0.125, 0.03, (0.1, 0.1)


def box(left, bottom, right, top):
    corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
    return list(np.stack([corners, np.roll(corners, -1, axis=0)], axis=1))


def three_rooms(door):
    """Walls a little over half a radius thick, each with one door."""
    return [
        segment
        for x, y in ((0.3, 0.71), (0.65, 0.23))
        for bottom, top in ((-1, y), (y + door, 2))
        for segment in box(x, bottom, x + 0.07, top)
    ]


def explore(floor, walls, agents=1, named=False):
    """The steps until every agent is told that nothing is left."""
    envs = [TWorld(STEP, walls) for _ in range(agents)]
    positions = np.array([env.reset(options={"start": START})[0] for env in envs])
    writers = [floor.writer() for _ in envs]
    names = [writer.stream for writer in writers] if named else None
    for step in range(10_000):
        for writer, position in zip(writers, positions, strict=True):
            writer.append(position)
        targets = floor.act(positions, explore=True, agents=names)
        if all(target is None for target in targets):
            return step
        for row, target in enumerate(targets):
            if target is not None:
                positions[row] = envs[row].step((target - positions[row]) / STEP)[0]
    pytest.fail("exploring never ended")


@pytest.mark.parametrize("door", [RADIUS, 0.7 * RADIUS])
def test_it_ends_once_every_room_is_mapped(embedded, door):
    floor = embedded.create_map("floor", dim=2, radius=RADIUS)
    explore(floor, three_rooms(door))
    places = [(x, y) for x in (0.15, 0.5, 0.85) for y in np.linspace(0.05, 0.95, 7)]
    assert floor.nearest(places).distances.max() < RADIUS
    assert all(floor.routes([START] * len(places), places))
    assert embedded.restore_map("copy", floor.archive()).act(START, explore=True) is None


def test_four_agents_finish_in_under_half_the_steps_of_one(embedded):
    alone, named, unnamed = (
        explore(embedded.create_map(f"floor-{number}", dim=2, radius=RADIUS), [], *crowd)
        for number, crowd in enumerate([(1, False), (4, True), (4, False)])
    )
    assert max(named, unnamed) < alone / 2


def test_asking_without_observing_uses_up_nothing(embedded):
    floor = embedded.create_map("floor", dim=2, radius=1)
    floor.observe([0, 0])
    assert len({tuple(floor.act([0, 0], explore=True)) for _ in range(100)}) == 1


def test_a_paused_agent_does_not_use_up_the_frontiers(embedded):
    floor = embedded.create_map("floor", dim=2, radius=1)
    with floor.writer() as writer:
        for _ in range(1000):
            writer.append([0, 0])
            assert floor.act([0, 0], explore=True) is not None
