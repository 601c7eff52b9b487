"""One suite for the embedded client, HTTP and the WebSocket."""

import asyncio
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import trodden
from trodden import Conflict, InvalidInput, NotFound, TooLarge, aio

CORNER = np.concatenate([np.linspace((0, 0), (10, 0), 41), np.linspace((10, 0), (10, 10), 41)])


@pytest.fixture
def depot(world, name):
    depot = world.create_map(name, dim=2, radius=1, long_links={"model": "none"})
    depot.observe(CORNER, stream="robot", seq=0)
    return depot


def test_creating_again_is_harmless_unless_the_spec_differs(world):
    spec = world.create_map("größe-1.a", dim=2, radius=2).spec
    assert spec.tolerance == 0.5
    assert (
        world.create_map("größe-1.a", dim=2, radius=2).spec == world.map("größe-1.a").spec == spec
    )
    with pytest.raises(Conflict, match="its radius is 2"):
        world.create_map("größe-1.a", dim=2, radius=3)
    assert [(m.name, m.kind, m.dim) for m in world.maps()] == [("größe-1.a", "navigation", 2)]


def test_nearest_agrees_with_the_graph_for_a_batch_and_for_one_point(depot):
    nodes = np.array([node["position"] for node in depot.graph()["nodes"]])
    points = np.random.default_rng(0).uniform(0, 10, (5000, 2))  # too many for a WebSocket
    distances = np.linalg.norm(points[:, None] - nodes, axis=2)
    np.testing.assert_array_equal(depot.nearest(points, k=2).nodes, distances.argsort()[:, :2])
    np.testing.assert_allclose(depot.nearest(points[0], 2).distances, np.sort(distances[0])[:2])
    assert depot.nearest([0, 0], k=len(nodes) + 1).distances[-1] == np.inf
    assert len(depot.nearest([]).nodes) == 0


def test_following_actions_reaches_a_goal(depot):
    depot.set_goal("dock", np.array([10, 10]), radius=1)
    position = np.zeros(2)
    for _ in range(40):
        position = depot.act(position, goal="dock")
    assert np.linalg.norm(position - 10) <= 1
    values = depot.q_values([5, 0], goal="dock")
    assert len(values.q) == len(values.targets) > 0
    assert list(depot.goals()) == ["dock"]
    depot.delete_goal("dock")
    with pytest.raises(NotFound, match="dock"):
        depot.act(position, goal="dock")


def test_a_batch_gives_what_its_rows_give_alone_where_some_have_no_way(depot):
    depot.set_goal("dock", [10, 10])
    places = [[0, 0], [-50, 50], [5, 0], [10, 4]]
    actions, values = depot.act(places, "dock"), depot.q_values(places, "dock")
    assert [action is None for action in actions] == [False, True, False, False]
    assert [len(q) for q in values.q] == [1, 0, 2, 2]
    for row, place in enumerate(places):
        alone = depot.q_values(place, "dock")
        np.testing.assert_array_equal(actions[row], depot.act(place, "dock"), strict=True)
        np.testing.assert_array_equal(values.q[row], alone.q, strict=True)
        np.testing.assert_array_equal(values.targets[row], alone.targets, strict=True)


def test_a_route_keeps_to_trodden_ground_until_a_zone_closes_it(depot):
    assert depot.route([0, 0], [10, 10]).length == pytest.approx(20, abs=1)
    depot.set_zone("spill", ball={"center": [10, 5], "radius": 1})
    assert depot.routes([[0, 0]], [[10, 10]]) == [None]
    depot.delete_zone("spill")
    zone = depot.stuck([5, 0], [6, 0])
    assert list(depot.zones()) == [zone]


def test_training_returns_a_row_for_each_episode(depot):
    depot.set_goal("dock", [10, 10], solver="q-learning")
    curve = depot.train("dock", 120, max_decisions=10_000)  # several slices
    assert len(curve.reached) == 120
    assert curve.decisions[-40:].mean() < curve.decisions[:40].mean()


def test_walls_and_networks_are_uploaded(world, name):
    room = world.create_map(name, dim=2, radius=1, visibility="walls")
    assert room.walls() is None
    room.set_walls(grid={"blocked": np.eye(6, dtype=bool)})
    np.testing.assert_array_equal(room.picture(walls=True).walls.grid.blocked, np.eye(6))
    assert room.cover().nodes == room.stats()["nodes"] > 0
    rails = world.create_map(f"{name}-rails", dim=2, radius=1)
    assert rails.set_network([[0, 0], [3, 0]], [[0, 1]], one_way=[True]).edges == 1


def test_every_view_of_the_graph_agrees(depot):
    stats, graph, picture = depot.stats(), depot.to_networkx(), depot.picture()
    assert stats["observations"] == len(CORNER)
    assert stats["nodes"] == len(graph) == depot.to_igraph().vcount() == len(picture.positions)
    assert nx.utils.edges_equal(graph.edges, picture.edges.tolist())
    assert len(nx.parse_graphml(depot.export("graphml"))) == len(graph)
    assert picture.agents == {"robot": [10, 10]}


def test_rows_that_are_sent_again_are_skipped(depot):
    onward = np.concatenate([CORNER[-5:], [[10, 10.2], [10, 10.4]]])
    reply = depot.observe(onward, stream="robot", seq=len(CORNER) - 5)
    assert reply.next_seq == depot.stats()["observations"] == len(CORNER) + 2
    np.testing.assert_array_equal(reply.nodes[:5], depot.nearest(onward[:5]).nodes[:, 0])
    assert depot.observe([10, 10.6], stream="robot", first=True).next_seq == len(CORNER) + 3


REFUSALS = [
    (InvalidInput, "row 1 .* NaN", lambda m: m.observe([[0, 0], [np.nan, 0]])),
    (InvalidInput, "infinite", lambda m: m.observe([[0, 0]], rewards=[np.inf])),
    (InvalidInput, "row 0 .* NaN", lambda m: m.observe([0.0, np.nan])),
    (InvalidInput, "beyond the limit", lambda m: m.nearest([1e16, 0.0])),
    (InvalidInput, "dimension 3", lambda m: m.observe([[0, 0, 0]])),
    (InvalidInput, "dimension 1", lambda m: m.route([0, 0], [0])),
    (InvalidInput, "rows differ", lambda m: m.observe([[0, 0], [1]])),
    (InvalidInput, "must be a number", lambda m: m.observe([["0", "0"]])),
    (InvalidInput, "first has 2 rows", lambda m: m.observe([[0, 0]], first=[True, False])),
    (InvalidInput, "name", lambda m: m.set_goal("<b>/../x", [0, 0])),
    (InvalidInput, "colour", lambda m: m.set_goal("dock", [0, 0], colour="red")),
    (Conflict, "gap .* must be 82", lambda m: m.observe([[0, 0]], stream="robot", seq=83)),
    (TooLarge, "limit", lambda m: m.nearest(np.zeros((20_000, 2)), k=1024)),
]


def test_bad_input_is_refused_by_its_cause_and_changes_nothing(world, depot):
    before = world.maps(), depot.graph()
    for error, cause, call in REFUSALS:
        with pytest.raises(error, match=cause):
            call(depot)
    assert (world.maps(), depot.graph()) == before


def test_a_kind_refuses_a_call_that_it_lacks(world, name):
    lattice = world.create_map(name, "som", dim=1, low=[0], high=[1], actions=2)
    assert type(lattice.act([0.5])) is int
    with pytest.raises(InvalidInput, match="som map does not take the call 'routes'"):
        lattice.route([0], [1])


def test_no_call_changes_a_frozen_map(depot):
    depot.freeze()
    for call in (lambda: depot.observe(CORNER), lambda: depot.set_goal("a", [0, 0]), depot.delete):
        with pytest.raises(Conflict, match="frozen"):
            call()
    assert depot.route([0, 0], [10, 10])
    depot.freeze(False)
    depot.observe(CORNER)


def test_a_deleted_map_is_unknown_until_its_archive_is_restored(world, depot):
    archive, graph = depot.archive(), depot.graph()
    with pytest.raises(Conflict, match="already"):
        world.restore_map(depot.name, archive)
    depot.delete()
    for call in (lambda: depot.nearest([0, 0]), lambda: world.map(depot.name)):
        with pytest.raises(NotFound, match=depot.name):
            call()
    assert world.restore_map(depot.name, archive).graph() == graph


def test_queries_see_the_rows_that_a_writer_holds_and_none_counts_twice(world, depot):
    twin = world.create_map(f"{depot.name}-twin", **depot.spec.model_dump())
    buffer = np.empty(2)
    with twin.writer("robot", batch=30) as writer:
        for step, buffer[:] in enumerate(CORNER):
            writer.append(buffer)
            if step % 3:
                assert twin.nearest(buffer).distances[0] <= 1
    assert twin.graph() == depot.graph()
    with twin.writer("robot") as writer:
        writer.append([50, 50])
        assert twin.stats()["observations"] == len(CORNER) + 1


def test_a_writer_drops_rows_that_the_map_refuses_and_goes_on(world, name):
    lattice = world.create_map(name, "som", dim=1, low=[0], high=[1], actions=2)
    with lattice.writer() as writer:
        with pytest.raises(InvalidInput, match="NaN"):
            writer.append([np.nan])
        writer.append([0.1])
        lattice.act([0.1])
        writer.append([0.2], action=7, reward=0)
        with pytest.raises(InvalidInput, match="action 7"):
            lattice.act([0.2])
        writer.append([0.3])
        writer.append([0.4], action=1, reward=2.5, terminated=True)
    assert lattice.stats()["returns"] == [2.5]


def test_the_asyncio_client_overlaps_calls(server, name):
    async def drive():
        async with aio.connect(server.url) as world:
            depot = await world.create_map(name, dim=2, radius=1)
            await asyncio.gather(*(depot.observe(CORNER + 30 * lane) for lane in range(8)))
            async with await depot.writer() as writer:
                await writer.append([-50, 0])
            stats = await depot.stats()
            await depot.delete()
            return stats["observations"], stats["components"]

    assert asyncio.run(drive()) == (8 * len(CORNER) + 1, 9)


@pytest.mark.parametrize("blocking", [trodden.World, trodden.Map])
def test_the_asyncio_client_has_every_call(blocking):
    calls = {name for name in vars(blocking) if not name.startswith("_")}
    assert calls <= vars(getattr(aio, f"Async{blocking.__name__}")).keys()


def test_the_client_loads_none_of_the_service():
    script = "import sys, trodden.aio; trodden.connect('http://127.0.0.1'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numba", "fastapi", "sqlalchemy", "scipy", "trodden_service"} & set(loaded)
