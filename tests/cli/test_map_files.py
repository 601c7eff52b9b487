"""The commands build, export and import."""

import json

import networkx as nx
import numpy as np
import pytest

import trodden
from trodden.protocol import limits
from trodden_service.formats.nav2 import read_nav2

# Two rooms, with a door one cell wide at the top and another five cells wide at the bottom.
ROWS = ["." * 10 + ("." if row == 3 or row >= 15 else "@") + "." * 10 for row in range(20)]
ROOMS = "type octile\nheight 20\nwidth 21\nmap\n" + "\n".join(ROWS)
CORNERS = [[0, 0], [10, 0], [10, 10], [0, 10]]


@pytest.fixture
def rooms(tmp_path):
    (tmp_path / "rooms.map").write_text(ROOMS)
    return tmp_path / "rooms.map"


@pytest.fixture
def roundabout(tmp_path):
    features = [
        {"properties": {"id": node}, "geometry": {"type": "Point", "coordinates": corner}}
        for node, corner in enumerate(CORNERS)
    ] + [
        {
            "properties": {"startid": node, "endid": (node + 1) % 4},
            "geometry": {"type": "LineString"},
        }
        for node in range(4)
    ]
    (tmp_path / "roundabout.geojson").write_text(json.dumps({"features": features}))
    return tmp_path / "roundabout.geojson"


def length(run, name, start, end):
    return run("route", name, "--from", start, "--to", end).json["length"]


def test_a_wide_robot_goes_round_by_the_wide_door(run, rooms):
    assert run("build", "point", rooms).json["radius"] == 4
    run("build", "wide", rooms, "--radius", 2, "--robot-radius", 1)
    assert length(run, "point", "5.5,3.5", "15.5,3.5") == pytest.approx(10)
    assert length(run, "wide", "5.5,3.5", "15.5,3.5") > 25


def test_building_again_replaces_the_walls(run, rooms):
    run("build", "rooms", rooms)
    rooms.write_text(ROOMS.replace("." * 21, "." * 10 + "@" + "." * 10, 1))
    run("build", "rooms", rooms)
    assert length(run, "rooms", "5.5,3.5", "15.5,3.5") > 25


def test_a_failed_build_leaves_no_map(run, rooms, db, monkeypatch):
    monkeypatch.setattr(limits, "NODES", 10)
    assert "no free space" in run("build", "rooms", rooms, "--robot-radius", 30).err
    assert "nodes" in run("build", "rooms", rooms, "--radius", 1).err
    with trodden.connect(db) as world:
        assert world.maps() == []


def test_a_map_that_agents_have_trodden_is_not_built_over(run, rooms, db):
    with trodden.connect(db) as world:
        world.create_map("walked", dim=2, radius=1)
    assert "visibility walls" in run("build", "walked", rooms).err
    with trodden.connect(db) as world:
        assert world.map("walked").walls() is None


def test_routes_keep_to_imported_lanes_and_the_map_grows_further(run, roundabout, db):
    assert run("import", "yard", roundabout).json["edges"] == 4
    assert length(run, "yard", "0,0", "10,0") == pytest.approx(10)
    assert length(run, "yard", "10,0", "0,0") == pytest.approx(30)
    with trodden.connect(db) as world:
        world.map("yard").observe(np.linspace([10, 0], [20, 0], 50))
    assert length(run, "yard", "0,0", "20,0") == pytest.approx(20, abs=0.5)
    assert "exists already" in run("import", "yard", roundabout).err


def test_the_suffix_chooses_the_format(run, cli, roundabout, db, tmp_path):
    run("import", "yard", roundabout)
    for suffix in ("json", "graphml", "geojson"):
        run("export", "yard", "--out", tmp_path / f"out.{suffix}")
    lanes = {(0, 1), (1, 2), (2, 3), (3, 0)}
    printed = cli("export", "yard", "--db", db).out
    assert printed == (tmp_path / "out.json").read_text()
    assert set(nx.node_link_graph(json.loads(printed), edges="edges").edges) == lanes
    assert set(nx.read_graphml(tmp_path / "out.graphml", node_type=int).edges) == lanes
    assert set(map(tuple, read_nav2(tmp_path / "out.geojson").edges)) == lanes
    assert "give --format" in run("export", "yard", "--out", tmp_path / "out.dot").err
    assert "database itself" in run("export", "yard", "--out", db, "--format", "archive").err


def test_an_archive_moves_a_map_with_its_values(run, cli, rooms, db, tmp_path, server, name):
    run("build", "rooms", rooms, "--radius", 2)
    places = [[2.5, 2.5], [15.5, 9.5]]
    with trodden.connect(db) as world:
        original = world.map("rooms")
        original.set_goal("dock", [18, 18], solver="q-learning")
        original.train("dock", 200)
        graph, values = original.graph(), np.concatenate(original.q_values(places, "dock").q)
    run("export", "rooms", "--out", tmp_path / "rooms.trodden")
    assert cli("import", name, tmp_path / "rooms.trodden", "--url", server.url).status == 0
    with trodden.connect(server.url) as world:
        assert world.map(name).graph() == graph
        assert np.array_equal(np.concatenate(world.map(name).q_values(places, "dock").q), values)
    assert values.max() > 0
