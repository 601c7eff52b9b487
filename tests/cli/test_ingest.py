from functools import partial

import networkx as nx
import numpy as np
import pytest

import trodden
from trodden_service.formats.trajectories import Wanted, open_track, track

ANGLES = np.linspace(0, 2 * np.pi, 400)
CIRCLE = 10 * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


@pytest.fixture
def ingest(run):
    return partial(run, "ingest")


@pytest.fixture
def circle(tmp_path):
    return saved(tmp_path / "circle.csv", CIRCLE)


def saved(path, rows, header="x,y"):
    np.savetxt(path, rows, "%.4f", ",", header=header, comments="")
    return path


def graph_of(db, name):
    with trodden.connect(db) as world:
        return world.map(name).graph()


def names_in(db):
    with trodden.connect(db) as world:
        return [listing.name for listing in world.maps()]


def test_a_radius_is_chosen_and_announced(ingest, circle):
    outcome = ingest("ring", circle)
    assert "position from x, y" in outcome.err
    assert "Chose a radius of 0.3" in outcome.err
    assert outcome.json["radius"] == 0.3
    assert outcome.json["nodes"] == pytest.approx(2 * np.pi * 10 / 0.3, rel=0.4)


def test_two_files_are_never_joined(ingest, circle, db, tmp_path):
    outer = saved(tmp_path / "outer.csv", CIRCLE * 1.2)
    assert ingest("rings", circle, outer, "--radius", 1).json["added"] == 800
    assert (
        nx.number_connected_components(nx.node_link_graph(graph_of(db, "rings"), edges="edges"))
        == 2
    )


def test_an_interrupted_ingest_is_completed_and_counts_nothing_twice(
    ingest, circle, db, monkeypatch
):
    ingest("whole", circle, "--radius", 1)
    monkeypatch.setattr(track, "BATCH_VALUES", 200)
    observe = trodden.Map.observe

    def interrupted(self, positions, **columns):
        if columns.get("seq") == 300:
            raise KeyboardInterrupt
        return observe(self, positions, **columns)

    with monkeypatch.context() as patch:
        patch.setattr(trodden.Map, "observe", interrupted)
        assert ingest("resumed", circle, "--radius", 1).status != 0
    results = [ingest("resumed", circle, "--radius", 1).json for _ in range(2)]
    assert [result["added"] for result in results] == [100, 0]
    assert graph_of(db, "resumed") == graph_of(db, "whole")


def test_a_bad_row_in_any_file_stores_nothing(ingest, circle, db, tmp_path):
    (tmp_path / "bad.csv").write_text("x,y\n1,2\n3,oops\n")
    assert "bad.csv: line 3: y is 'oops'" in ingest("ring", circle, tmp_path / "bad.csv").err
    assert names_in(db) == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--radius", "1e-13"], "radii"),
        (["--radius", "nan"], "finite"),
        (["--radius", "0"], "radius"),
        (["--columns", "x,w"], "no column 'w'"),
        (["--use", "time"], "a role and a column"),
        (["--use", "colour=x"], "no role 'colour'"),
    ],
)
def test_a_refused_ingest_leaves_no_map(ingest, circle, db, options, cause):
    outcome = ingest("ring", circle, *options)
    assert outcome.status == 1
    assert cause in outcome.err
    assert names_in(db) == []


def test_another_radius_is_refused_for_a_map_that_exists(ingest, circle):
    ingest("ring", circle, "--radius", 1)
    assert "has radius 1" in ingest("ring", circle, "--radius", 2).err


@pytest.mark.parametrize(
    "spec", [{"kind": "som", "low": [-10, -10], "high": [10, 10]}, {"kind": "control"}]
)
def test_a_log_of_episodes_trains_a_map_as_observing_it_would(ingest, db, tmp_path, spec):
    row = np.arange(80)
    positions, actions, ended = CIRCLE[:80].round(4), row % 2, row % 20 == 19
    table = np.column_stack([positions, actions, -row, ended])
    log = saved(tmp_path / "log.csv", table, "x,y,action,reward,done")
    with trodden.connect(db) as world:
        world.create_map("filed", dim=2, actions=2, **spec)
        direct = world.create_map("direct", dim=2, actions=2, **spec)
        direct.observe(
            positions, actions=actions, rewards=-row, terminated=ended, first=row % 20 == 0
        )
    assert ingest("filed", log).json["added"] == 80
    with trodden.connect(db) as world:
        filed, direct = world.map("filed"), world.map("direct")
        assert filed.stats()["returns"] == direct.stats()["returns"] != []
        assert (filed.q_values(positions).q == direct.q_values(positions).q).all()


@pytest.mark.parametrize(
    ("file", "poses", "length"),
    [
        ("KITTI_00_gt.txt", 4541, 3724),
        ("V102_groundtruth.csv", 16_702, 75.9),
        ("fr2_desk_groundtruth.txt", 20_957, 20.3),
        ("intel.g2o", 1728, 515),
    ],
)
def test_public_trajectories_have_their_published_sizes(data, file, poses, length):
    wanted = Wanted(dim=3 if "KITTI" in file else None)
    with open_track(data / "trajectories" / file, wanted) as opened:
        (batch,) = opened.batches()
    assert len(batch.positions) == poses
    steps = np.linalg.norm(np.diff(batch.positions, axis=0), axis=1)
    assert steps.sum() == pytest.approx(length, rel=0.003)


def test_kitti_closes_its_loops_on_a_server(cli, data, server, name):
    file = data / "trajectories/KITTI_00_gt.txt"
    assert "ground plane" in cli("ingest", name, file, "--radius", 5, "--url", server.url).err
    with trodden.connect(server.url) as world:
        streets = world.map(name)
        graph, start = streets.to_networkx(), streets.nearest([0, 0]).nodes[0]
    assert nx.is_connected(graph)
    assert max(nx.single_source_dijkstra_path_length(graph, start, weight="length").values()) < 900


@pytest.mark.parametrize("radius", [0.05, 0.3, 1.0])
def test_the_tum_dropout_makes_no_edge(ingest, data, db, radius):
    file = data / "trajectories/fr2_desk_groundtruth.txt"
    ingest("desk", file, "--radius", radius)
    graph, poses = graph_of(db, "desk"), np.loadtxt(file)
    before = np.argmax(np.diff(poses[:, 0]))
    middle = poses[before : before + 2, 1:4].mean(axis=0)
    nodes = np.array([node["position"] for node in graph["nodes"]])
    ends = nodes[[[edge["source"], edge["target"]] for edge in graph["edges"]]]
    along_edges = np.linspace(ends[:, 0], ends[:, 1], 50)
    assert np.linalg.norm(along_edges - middle, axis=2).min() > 0.25


def test_utm_sized_coordinates_give_as_many_nodes(ingest, data, tmp_path):
    drive = np.loadtxt(data / "trajectories/KITTI_00_gt.txt")[:, [3, 11]]
    files = [
        saved(tmp_path / "local.csv", drive),
        saved(tmp_path / "utm.csv", drive + np.array([456_789.1, 5_430_123.7]), "Easting,Northing"),
    ]
    local, utm = (ingest(file.stem, file, "--radius", 5).json["nodes"] for file in files)
    assert utm == pytest.approx(local, rel=0.02)
