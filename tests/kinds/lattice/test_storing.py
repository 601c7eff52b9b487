from itertools import pairwise

import numpy as np
import pytest

from trodden.protocol.messages import ActionQuery, Observations

ROWS = 3000
KINDS = [{"kind": "som"}, {"kind": "dsom"}, {"kind": "dsom", "form": "rougier"}]


def apply(stored, changes):
    for name, patch in changes.items():
        old = stored.get(name, patch.rows[:0])
        stored[name] = np.zeros((patch.length, *old.shape[1:]), old.dtype)
        stored[name][: len(old)] = old
        stored[name][patch.ids] = patch.rows


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("actions", [None, 3])
def test_cutting_a_stream_and_reopening_from_patches_change_nothing(make, kind, actions):
    rng = np.random.default_rng(0)
    columns = {
        "positions": rng.uniform(-0.1, 1.1, (ROWS, 2)),
        "first": rng.random(ROWS) < 0.1,
        "actions": rng.integers(3, size=ROWS),
        "rewards": rng.normal(size=ROWS),
        "terminated": rng.random(ROWS) < 0.1,
    }
    whole, cut = (make(**kind, shape=[40, 3], actions=actions) for _ in range(2))
    expected, _ = whole.observe(Observations(**columns), None)

    stored, cursor, nodes = {}, None, []
    apply(stored, cut.take_changes())
    for start, stop in pairwise(sorted([0, 0, *rng.integers(ROWS, size=99), *range(2990, 3001)])):
        batch = Observations(**{name: rows[start:stop] for name, rows in columns.items()})
        cut = type(cut)(cut.spec, stored)
        found, cursor = cut.observe(batch, cursor)
        nodes.extend(found)
        apply(stored, cut.take_changes())

    np.testing.assert_array_equal(nodes, expected)
    np.testing.assert_equal(stored, whole.state())


def test_exploration_resumes_where_it_stopped(make):
    model, stored = make(actions=5), {}
    query = ActionQuery(positions=np.zeros((30, 2)), explore=True)
    apply(stored, model.take_changes())
    earlier = model.actions(query).actions
    changes = model.take_changes()
    assert list(changes) == ["clock"]
    apply(stored, changes)
    later = type(model)(model.spec, stored).actions(query).actions
    np.testing.assert_array_equal(later, model.actions(query).actions)
    assert (later != earlier).any()
