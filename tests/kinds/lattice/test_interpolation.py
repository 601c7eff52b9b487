import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trodden.protocol.messages import ActionQuery, Observations, ValueQuery

SCHEMES = ["bmu", "i-som", "ci-som", "shepard"]
SIDES = np.array([1.0, 40.0, 0.01])

quickly = settings(max_examples=25, derandomize=True, deadline=None, database=None)
lattices = given(
    shape=st.lists(st.integers(2, 6), min_size=1, max_size=3), seed=st.integers(0, 2**32)
)


def bent_lattice(make, shape, rng, values=None):
    """A lattice that fills a lopsided box, with each node a little out of line."""
    places = np.array(list(np.ndindex(*shape)))
    sides = SIDES[: len(shape)]
    nodes = (places + rng.uniform(0.35, 0.65, places.shape)) / shape * sides
    q = values(nodes) if values else rng.normal(size=(len(nodes), 3))
    model = make(dim=len(shape), shape=shape, nodes=nodes, q=q, high=list(sides))
    return model, nodes, q, rng.random((50, len(shape))) * sides


def q_at(model, positions, scheme):
    return model.q_values(ValueQuery(positions=positions, interpolation=scheme)).q


@pytest.mark.parametrize("scheme", SCHEMES)
@quickly
@lattices
def test_every_scheme_is_exact_at_the_nodes(make, scheme, shape, seed):
    model, nodes, q, _ = bent_lattice(make, shape, np.random.default_rng(seed))
    np.testing.assert_array_equal(q_at(model, nodes, scheme), q)


@pytest.mark.parametrize(("scheme", "tolerance"), [("i-som", 1e-9), ("ci-som", 0.01)])
@quickly
@lattices
def test_planes_reproduce_affine_functions(make, scheme, tolerance, shape, seed):
    rng = np.random.default_rng(seed)
    slopes = rng.uniform(-1, 1, (len(shape), 3)) / SIDES[: len(shape), None]
    model, _, _, points = bent_lattice(make, shape, rng, lambda nodes: nodes @ slopes + 5)
    np.testing.assert_allclose(q_at(model, points, scheme), points @ slopes + 5, 0, tolerance)


@pytest.mark.parametrize("scheme", ["bmu", "shepard"])
@quickly
@lattices
def test_averages_stay_within_the_nodes_values(make, scheme, shape, seed):
    model, _, q, points = bent_lattice(make, shape, np.random.default_rng(seed))
    values = q_at(model, points * 5 - 2 * points.mean(axis=0), scheme)
    assert ((q.min(axis=0) <= values) & (values <= q.max(axis=0))).all()


@pytest.mark.parametrize("scheme", ["ci-som", "shepard"])
@quickly
@lattices
def test_blends_are_continuous_where_the_bmu_changes(make, scheme, shape, seed):
    model, nodes, _, _ = bent_lattice(make, shape, np.random.default_rng(seed))
    astride = nodes[0] + np.array([[0.5 - 1e-9], [0.5 + 1e-9]]) * (nodes[1] - nodes[0])
    np.testing.assert_allclose(*q_at(model, astride, scheme), atol=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scheme", SCHEMES)
@quickly
@given(
    shape=st.lists(st.integers(1, 4), min_size=1, max_size=3),
    spread=st.tuples(*[st.sampled_from([0, 1e-310, 1e-160, 1e-9, 1])] * 2),
    on_a_line=st.booleans(),
)
def test_a_collapsed_or_twisted_lattice_gives_finite_values(make, scheme, shape, spread, on_a_line):
    rng, count = np.random.default_rng(0), np.prod(shape)
    nodes = rng.random((count, 1 if on_a_line else 2)) * spread
    model = make(shape=shape, nodes=nodes, q=rng.normal(size=(count, 2)) * 1e15)
    points = np.vstack([nodes, rng.random((5, 2)), [[1e15, -1e15]]])
    assert np.isfinite(q_at(model, points, scheme)).all()


@pytest.mark.parametrize(
    ("scheme", "value", "action"),
    [
        ("bmu", 1, 1),
        ("i-som", 1 + 0.4 * 3, 0),
        # At 0.7 the distances are 7 : 2 : 3, and slopes of 2, 4 and 6 reach 1.4, 1.8 and 2.2.
        ("shepard", np.average([0, 1, 4], weights=np.power([7.0, 2, 3], -4)), 1),
        ("ci-som", np.average([1.4, 1.8, 2.2], weights=np.power([7.0, 2, 3], -4)), 0),
    ],
)
def test_a_chain_worked_by_hand(make, scheme, value, action):
    model = make(dim=1, shape=[3], nodes=[[0], [0.5], [1]], q=[[0, 1.7], [1, 1.7], [4, 1.7]])
    assert q_at(model, [[0.7]], scheme)[0] == pytest.approx([value, 1.7], abs=1e-3)
    assert model.actions(ActionQuery(positions=[[0.7]], interpolation=scheme)).actions == [action]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_values_follow_further_learning(make, scheme):
    model, _, _, points = bent_lattice(make, [4, 4], np.random.default_rng(0))
    q_at(model, points, scheme)
    model.observe(Observations(positions=points), None)
    reopened = type(model)(model.spec, model.state())
    np.testing.assert_array_equal(q_at(model, points, scheme), q_at(reopened, points, scheme))
