import numpy as np
import pytest

from benchmarks.mazes import maze, walls_of, wander
from trodden.errors import InvalidInput
from trodden.protocol.messages import Observations
from trodden.protocol.navigation import Goal, NavigationSpec, Training, Walls, Zone
from trodden_service.kinds.navigation import NavigationModel


def patched(state, changes):
    for name, patch in changes.items():
        rows = np.zeros((patch.length, *patch.rows.shape[1:]), patch.rows.dtype)
        if len(patch.ids) < patch.length:
            rows[: len(state[name])] = state[name]
        rows[patch.ids] = patch.rows
        state[name] = rows
    return state


def lived_in(spec, cuts):
    """The state of a map that is opened again, from its patches alone, at each of the cuts."""
    blocked = maze((3, 3) if spec.dim != 3 else (2, 2, 2))
    path = wander(blocked, 6000)
    path = np.pad(np.delete(path, slice(2000, 2400), 0), [(0, 0), (0, spec.dim - blocked.ndim)])
    path[3000:3003] = 0.1  # a glitch, and inside a wall
    rewards = np.random.default_rng(0).normal(size=len(path))
    model, state, cursor = NavigationModel(spec, {}), {}, None
    if spec.visibility == "walls":
        model.set_walls(Walls(**walls_of(blocked)))
    model.set_zone("mud", Zone(ball={"center": [5] * spec.dim, "radius": 2}, price=3))
    model.set_goal("start", Goal(position=path[0].tolist(), solver="q-learning"))
    for rows in np.split(np.arange(len(path)), cuts):
        batch = Observations(
            positions=path[rows], rewards=rewards[rows], terminated=rewards[rows] > 3
        )
        _, cursor = model.observe(batch, cursor)
        model = NavigationModel(spec, patched(state, model.take_changes()))
    for episodes in [40] if cuts else [15, 25]:
        model.train("start", Training(episodes=episodes))
        model = NavigationModel(spec, patched(state, model.take_changes()))
    NavigationModel.check_state(spec, state)
    return state


@pytest.mark.parametrize(
    "options",
    [
        {"dim": 2},
        {"dim": 2, "visibility": "walls", "long_links": {"model": "kleinberg", "probability": 0.5}},
        {"dim": 2, "reversible": False, "period": [9, None]},
        {"dim": 3},
        {"dim": 3, "drops": {"axis": 2, "slope": 0.6}},
        {"dim": 5},
    ],
    ids=str,
)
def test_neither_batches_nor_reopening_change_a_map(options):
    spec = NavigationSpec(radius=1, drift={"winner": 0.002, "neighbours": 0.001}, **options)
    whole, cut = lived_in(spec, []), lived_in(spec, list(range(1, 5600, 150)))
    assert whole.keys() == cut.keys()
    assert whole["q/start"].any() or not spec.reversible
    for name in whole:
        np.testing.assert_array_equal(whole[name], cut[name], err_msg=name)


@pytest.mark.parametrize(
    "damage",
    [
        {"node_details": lambda rows: rows[:-1]},
        {"q/start": lambda rows: rows[:, 0]},
        {"rewards": lambda rows: np.concatenate([rows, rows])},
    ],
    ids=lambda damage: next(iter(damage)),
)
def test_an_archive_whose_arrays_disagree_is_refused(damage):
    spec = NavigationSpec(dim=2, radius=1, visibility="walls")
    state = lived_in(spec, [])
    with pytest.raises(InvalidInput):
        NavigationModel.check_state(
            spec, state | {name: spoil(state[name]) for name, spoil in damage.items()}
        )
