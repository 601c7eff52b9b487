import numpy as np
import pytest
from minisom import MiniSom
from pydantic import ValidationError
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist

from trodden.protocol.messages import NearestQuery, Observations


def feed(model, positions):
    return model.observe(Observations(positions=positions), None)[0]


def positions_of(model):
    return model.graph()[0]["position"]


def minisom_like(model, weights):
    oracle = MiniSom(*model.spec.shape, model.spec.dim)
    oracle._weights = weights.reshape(*model.spec.shape, -1).copy()
    return oracle


@pytest.mark.parametrize(
    ("shape", "dim", "sigma"),
    [([10, 10], 2, (1, 0.1)), ([4, 30], 5, (9, 0.5)), ([40, 1], 1, (2, 1))],
)
def test_som_weights_equal_minisoms(make, shape, dim, sigma):
    low, high = np.arange(dim) - 3.0, np.arange(dim) * 10 + 2.0
    bounds = {"low": list(low), "high": list(high)}
    model = make(dim=dim, shape=shape, sigma=sigma, schedule={"observations": 400}, **bounds)
    data = np.random.default_rng(1).random((500, dim))
    oracle = minisom_like(model, (positions_of(model) - low) / (high - low))
    oracle._learning_rate_decay_function = lambda _, step, end: 0.5 * 0.02 ** min(step / end, 1)
    oracle._sigma_decay_function = lambda _, step, end: np.geomspace(*sigma, 401)[min(step, end)]
    winners = []
    for step, row in enumerate(data):
        winners.append(oracle.winner(row))
        oracle.update(row, winners[-1], step, 400)

    nodes = feed(model, low + data * (high - low))

    np.testing.assert_array_equal(nodes, np.ravel_multi_index(np.transpose(winners), shape))
    ours = (positions_of(model) - low) / (high - low)
    np.testing.assert_allclose(ours, oracle.get_weights().reshape(-1, dim), atol=1e-13, rtol=0)


@pytest.mark.parametrize("shape", [[12], [5, 6], [3, 1, 4, 2]])
@pytest.mark.parametrize(("form", "elasticity"), [("calba", 10), ("rougier", 1.75)])
def test_dsom_follows_its_equation(make, shape, form, elasticity):
    model = make("dsom", dim=3, shape=shape, form=form, elasticity=elasticity)
    data, weights = np.random.default_rng(2).random((300, 3)), positions_of(model)
    places, farthest = np.array(list(np.ndindex(*shape)), float), 0
    if form == "rougier":
        places /= np.maximum(np.subtract(shape, 1), 1) * np.sqrt(len(shape))
    for row in data:
        distances = np.linalg.norm(row - weights, axis=1)
        if form == "rougier":
            farthest = max(farthest, distances.max())
            distances /= farthest
        steps = np.linalg.norm(places - places[distances.argmin()], axis=1)
        pull = 0.1 * distances * np.exp(-((steps / (elasticity * distances.min())) ** 2))
        weights += pull[:, None] * (row - weights)
    feed(model, data)
    np.testing.assert_allclose(positions_of(model), weights, atol=1e-13, rtol=0)


def test_dsom_rests_when_the_input_is_on_a_node(make):
    model = make("dsom")
    before = positions_of(model)
    assert list(feed(model, before[[7, 42]])) == [7, 42]
    np.testing.assert_array_equal(positions_of(model), before)


@pytest.mark.parametrize("kind", ["som", "dsom"])
@pytest.mark.parametrize("dim", [2, 32])
def test_defaults_quantise_one_long_stream_nearly_as_well_as_k_means(make, kind, dim):
    rng = np.random.default_rng(3)
    centres = rng.uniform(0.2, 0.8, (6, dim))
    data = centres[rng.integers(6, size=20_000)] + rng.normal(0, 0.05, (20_000, dim))
    model = make(kind, dim=dim)
    feed(model, data)
    means, _ = kmeans2(data[:3000], data[:100], minit="matrix")
    stats = model.own_stats()
    assert stats["quantisation_error"] < 1.35 * cdist(data[-2000:], means).min(axis=1).mean()
    # Unordered nodes give 0.9. By design, a DSOM's neighbours let go inside a tight cluster.
    assert stats["topographic_error"] < {"som": 0.3, "dsom": 0.6}[kind]


@pytest.mark.parametrize("dim", [1, 2, 3, 4, 8])
def test_a_default_dsom_fills_the_box_in_any_dimension(make, dim):
    models = [make(kind, dim, shape=[50] if dim == 1 else [10, 10]) for kind in ("dsom", "som")]
    for model in models:
        feed(model, np.random.default_rng(7).random((30_000, dim)))
    dsom, som = (model.own_stats()["quantisation_error"] for model in models)
    assert dsom < 1.5 * som


@pytest.mark.parametrize("kind", ["som", "dsom"])
def test_an_outlier_is_counted_and_pulls_no_node_out_of_the_box(make, kind):
    model = make(kind)
    feed(model, [[0.5, 0.5], [1e15, -1e15], [0.2, 0.2]])
    assert model.own_stats()["out_of_bounds"] == 1
    assert (np.abs(positions_of(model) - 0.5) <= 0.5).all()


def test_a_constant_axis_may_have_equal_bounds(make):
    model = make(low=[0, 7], high=[1, 7])
    feed(model, np.column_stack([np.random.default_rng(4).random(3000), np.full(3000, 7)]))
    assert model.own_stats()["quantisation_error"] < 0.01


@pytest.mark.parametrize(("dim", "k"), [(3, 1), (3, 4), (40, 1)])
def test_nearest_is_measured_in_the_scaled_box(make, dim, k):
    high = np.arange(1.0, dim + 1)
    model = make(dim=dim, high=list(high))
    queries = np.random.default_rng(5).uniform(-0.2, 1.2, (30_000 // dim, dim))
    every = cdist(queries, positions_of(model) / high)
    found = model.nearest(NearestQuery(positions=queries * high, k=k))
    np.testing.assert_array_equal(found.nodes, every.argsort(axis=1)[:, :k])
    np.testing.assert_allclose(found.distances, np.sort(every, axis=1)[:, :k])


def test_statistics_equal_minisoms(make):
    model, data = make(sigma=(1, 0.1)), np.random.default_rng(6).random((1500, 2))
    nodes = feed(model, data)
    oracle, stats = minisom_like(model, positions_of(model)), model.own_stats()
    assert stats["quantisation_error"] == pytest.approx(oracle.quantization_error(data))
    assert stats["topographic_error"] == pytest.approx(oracle.topographic_error(data))
    assert stats["topographic_error"] > 0
    assert stats["hits"] == np.bincount(nodes, minlength=100).tolist()
    grid = oracle.get_weights()
    gaps = np.ravel([np.linalg.norm(np.diff(grid, axis=axis), axis=2).ravel() for axis in (0, 1)])
    counts, bins = np.histogram(gaps, 20, (0, gaps.max()))
    assert stats["neighbour_distances"]["counts"] == counts.tolist()
    np.testing.assert_allclose(stats["neighbour_distances"]["bins"], bins)


def test_errors_speak_for_the_whole_stream_and_not_its_end(make):
    model = make(dim=1, shape=[1], nodes=[[0.0]], rate=(1e-15, 1e-15))
    assert model.own_stats()["quantisation_error"] is None
    feed(model, np.linspace(0, 1, 50_000)[:, None])
    assert model.own_stats()["quantisation_error"] == pytest.approx(0.5, abs=0.02)
    assert model.own_stats()["topographic_error"] is None


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"low": [0]}, "low has 1 values, but dim is 2"),
        ({"low": [0, 2]}, r"on axis 1, low \(2\) is above high \(1\)"),
        ({"low": [1, 1]}, "low equals high"),
        ({"shape": [10**6, 10**6]}, "the limit is 1,000,000"),
        ({"shape": [1000, 1000], "actions": 100}, "past the limit"),
        ({"schedule": {}}, "give episodes, observations or both"),
    ],
)
def test_a_senseless_spec_is_refused(make, fields, cause):
    with pytest.raises(ValidationError, match=cause):
        make(**fields)
