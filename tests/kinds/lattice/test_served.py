import numpy as np
import pytest

import trodden
from trodden_service.store import archive

SPEC = {"dim": 2, "shape": [6, 5], "low": [-1, 0], "high": [1, 9], "actions": 2}


def wander(lattice, steps):
    """Explore some steps of a fixed path, and return the actions taken."""
    actions = []
    for step in steps:
        position = [np.sin(step), step % 9]
        actions.append(lattice.act(position, explore=True))
        lattice.observe(position, stream="agent", actions=actions[-1], rewards=np.cos(step))
    return actions


@pytest.mark.parametrize("kind", ["som", "dsom"])
def test_any_way_in_learns_as_a_database_that_was_closed_halfway(world, name, kind, tmp_path):
    unbroken = world.create_map(name, kind, **SPEC)
    expected = wander(unbroken, range(30))
    with trodden.connect(tmp_path / "halves.db") as other:
        actions = wander(other.create_map(name, kind, **SPEC), range(15))
    with trodden.connect(tmp_path / "halves.db") as other:
        reopened = other.map(name)
        assert actions + wander(reopened, range(15, 30)) == expected
        assert reopened.graph() == unbroken.graph()
        assert reopened.stats() == unbroken.stats()
        values = [m.q_values([0, 1], interpolation="ci-som").q for m in (reopened, unbroken)]
    np.testing.assert_array_equal(*values)
    assert values[0].any()
    stats = unbroken.stats()
    assert (stats["nodes"], stats["edges"], sum(stats["hits"])) == (30, 49, 30)


def test_a_frozen_map_still_samples_its_policies(embedded):
    lattice = embedded.create_map("car", "som", **SPEC)
    lattice.freeze()
    assert set(lattice.act(np.zeros((100, 2)), policy="uniform")) == {0, 1}
    with pytest.raises(trodden.Conflict):
        lattice.act([0, 0], explore=True)


@pytest.mark.parametrize(
    ("array", "value", "cause"), [("clock", -1, "out of range"), ("q", np.nan, "not finite")]
)
def test_an_archive_is_restored_unless_it_is_damaged(embedded, array, value, cause):
    lattice = embedded.create_map("car", "som", **SPEC)
    wander(lattice, range(5))
    assert embedded.restore_map("copy", lattice.archive()).graph() == lattice.graph()
    spec, state = archive.unpack(lattice.archive())
    state[array] = np.full_like(state[array], value)
    with pytest.raises(trodden.InvalidInput, match=cause):
        embedded.restore_map("damaged", archive.pack(spec, state))
