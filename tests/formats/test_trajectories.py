import re
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest

from trodden.errors import InvalidInput
from trodden_service.formats.trajectories import Wanted, open_track, text, track

LOG = """\
episode,time,x,y,action,reward,terminated
1,0.0,0.5,-1.25,,,false
1,0.1,1.5,-1.5,2,-0.5,true
2,0.2,2.5,3.0,0,0,false
2,0.3,3.5,4.75,1,10,false
3,0.4,4.5,5.0,0,0,false
"""
POSITIONS = [[0.5, -1.25], [1.5, -1.5], [2.5, 3], [3.5, 4.75], [4.5, 5]]
SEMICOLONS = LOG.replace(",", ";").replace(".", ",")
KITTI = "".join(f"1 0 0 {row} 0 1 0 7 0 0 1 {2 * row}\n" for row in range(4))


@pytest.fixture
def read(tmp_path):
    def read(content, reach=0, name="track.txt", **wanted):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode())
        with open_track(tmp_path / name, Wanted(**wanted)) as opened:
            batches = list(opened.batches(reach))
        columns = {
            column: np.concatenate([getattr(batch, column) for batch in batches]).tolist()
            for column, values in batches[0]
            if isinstance(values, np.ndarray)
        }
        return SimpleNamespace(format=opened.format, stream=opened.stream, **columns)

    return read


def test_named_columns_take_their_roles(read):
    log = read(LOG, actions=3)
    assert log.positions == POSITIONS
    assert log.first == [1, 0, 1, 0, 1]
    assert log.actions == [0, 2, 0, 1, 0]
    assert log.rewards == [0, -0.5, 0, 10, 0]
    assert log.terminated == [0, 1, 0, 0, 0]


VARIANTS = {
    "semicolons and decimal commas": SEMICOLONS,
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t"),
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', LOG),
    "byte-order mark and CRLF": "\ufeff" + LOG.replace("\n", "\r\n"),
    "upper case": LOG.upper(),
    "empty rows": "\n" + LOG.replace("\n", "\n\n,,,,,,\n"),
    "title": "Run 3, 2 May 2024,,,,,\nExported,2024\n\n" + LOG,
    "title and semicolons": "Messfahrt 3\n" + SEMICOLONS,
    "padding": LOG.replace(",", " , "),
    "trailing commas": LOG.replace("\n", ",\n"),
    "units": LOG.replace("x,y", "Pos X [m],Pos Y (m)").replace("ed\n", "ed\n-,s,m,m,-,-,-\n"),
    "comments": "# " + LOG.replace("\n2,0.2", "\n# 9,9,9,9,0,0,false\n2,0.2"),
    "header again": LOG.replace("\n2,0.2", f"\n{LOG.split()[0]}\n2,0.2"),
    "words for episodes": re.sub(r"(?m)^(\d)", r"trial \1", LOG),
    "typeset minus": LOG.replace("-", "−"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_people_save_it_gives_the_same_rows_and_stream(read, variant):
    assert read(VARIANTS[variant], actions=3) == read(LOG, actions=3)


def test_how_a_file_is_cut_into_blocks_changes_nothing(read, monkeypatch):
    rows = (f"{row // 70};{row + 50 * (row > 99)};{row},5;-{row % 7},25\n" for row in range(300))
    content = "episode;t;x;y\n" + "".join(rows).replace("\n2;201", "\n\n2;201")
    whole = read(content)
    assert np.flatnonzero(whole.first).tolist() == [0, 70, 100, 140, 210, 280]
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", 100)
    monkeypatch.setattr(track, "BATCH_VALUES", 20)
    assert read(content) == whole
    with pytest.raises(InvalidInput, match="line 303: y is 'oops'"):
        read(content + "4;350;1,5;oops")


@pytest.mark.parametrize(
    ("content", "wanted", "format", "last"),
    [
        (KITTI, {}, "KITTI", [3, 6]),
        (KITTI, {"dim": 3}, "KITTI", [3, 7, 6]),
        (KITTI, {"axes": ["11", "y"]}, "KITTI", [6, 7]),
        ("# a comment\n5.0 1 2 3 0 0 0 1\n", {}, "TUM", [1, 2, 3]),
        ("5.0 1 2 3 0 0 0 1\n", {"dim": 2}, "TUM", [1, 2]),
        ("#timestamp, p_RS_R_x [m], p_RS_R_y [m], v_RS_R_x\n9,1,2,3\n", {}, "text", [1, 2]),
        ("VERTEX_SE2 0 1 2 3\nVERTEX_XY 1 8 8\nEDGE_SE2 0 1 9 9\n", {}, "g2o", [1, 2]),
        ("VERTEX_SE3:QUAT 0 1 2 3 0 0 0 1\n", {}, "g2o", [1, 2, 3]),
        ("1,2\n3,4\n", {}, "text", [3, 4]),
        ("goal_x,goal_y,Y,X\n9,9,2,1\n", {}, "text", [1, 2]),
        ("obs_0,obs_1,obs_2,obs_3,reward\n1,2,3,4,5\n", {}, "text", [1, 2, 3, 4]),
        ("angle\tspeed\tnote\n1\t2\tall well\n", {"axes": ["Speed", "angle"]}, "text", [2, 1]),
    ],
)
def test_the_position_is_found(read, content, wanted, format, last):
    result = read(content, **wanted)
    assert (result.format, result.positions[-1]) == (format, last)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LOG.replace("2.5", "nan"), "line 4: x is nan"),
        (LOG.replace("2.5", "1e300"), "line 4: x is 1e\\+300"),
        (LOG.replace("0.5,-1.25", "n/a,-1.25"), "line 2: x is 'n/a'"),
        (LOG.replace(",2,-0.5", ",3,-0.5"), "line 3: action is 3, not one of the map's actions"),
        (LOG.replace("1,10", "1,"), "line 5: reward is nan"),
        (LOG.replace("true", "maybe"), "line 3: terminated is 'maybe'"),
        (LOG + "3,0.5,5.", "line 7 has 3 values, not 7"),
        ("x,y\n#DIV/0!,1\n2,3\n", "line 2: x is '#DIV/0!'"),
        ("x,y\n1,2\n1,5,2,5\n", "line 3 has 4 values"),
        ("x\ty\n0.5\t0.5\n1,234\t0.5\n", "line 3: x is '1,234'"),
        ("x\ty\n999\t1\n1,234\t2\n", "decimals or thousands"),
        ("lat,lon\n48.1,11.5\n", "--columns, from lat, lon"),
        ("a_pos_x,a_pos_y,b_pos_x,b_pos_y\n1,2,3,4\n", "--columns"),
        ("t,x,y\n" + "".join(f"{9 - row},1,1\n" for row in range(9)), "sort them by time"),
        ("run,x,y\n" + "a,1,1\nb,5,5\n" * 5, "--use agent=run"),
        ("x,y\n", "no rows of numbers"),
        ("x\0,\0y\0", "save it as UTF-8"),
        (None, "No such file"),
    ],
)
def test_a_fault_is_named(read, content, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(content, actions=3)


@pytest.mark.parametrize("stamp", ["{}e-3", "14037155249{:02}000000", "2024-05-02 10:00:{:02}"])
def test_a_dropout_breaks_the_path_if_the_agent_moved_meanwhile(read, stamp):
    times, places = [*range(20), *range(30, 40), *range(50, 60)], [*range(30), *range(35, 45)]
    rows = (f"{stamp.format(time)},{x},0\n" for time, x in zip(times, places, strict=True))
    content = "time,x,y\n" + "".join(rows)
    assert np.flatnonzero(read(content).first).tolist() == [0, 20, 30]
    assert np.flatnonzero(read(content, reach=2).first).tolist() == [0, 30]
    assert np.flatnonzero(read(content, roles={"time": "none"}).first).tolist() == [0]


def test_agents_that_take_turns_each_get_a_path_of_their_own(read, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", 50)
    rows = (f"{time},{name},{time},{y}\n" for time in range(20) for y, name in enumerate("cab"))
    fleet = read("t,robot,x,y\n" + "".join(rows))
    assert fleet.positions == [[x, y] for y in range(3) for x in range(20)]
    assert np.flatnonzero(fleet.first).tolist() == [0, 20, 40]


def test_kitti_takes_its_times_from_the_file_beside_it(read, tmp_path):
    (tmp_path / "track_times.txt").write_text("0\n0.1\n0.2\n9\n")
    assert read(KITTI).first == [1, 0, 0, 1]
    with pytest.raises(InvalidInput, match="a time for each of the 8 poses"):
        read(KITTI * 2)


def test_numpy_files_give_their_rows(read, tmp_path):
    positions, ended = np.array(POSITIONS), np.array([0, 1, 0, 0, 0], bool)
    poses = np.tile(np.eye(4), (5, 1, 1))
    poses[:, [0, 2], 3] = positions
    np.save(tmp_path / "plain.npy", np.asfortranarray(positions, ">f4"))
    np.save(tmp_path / "poses.npy", poses)
    np.save(tmp_path / "fields.npy", np.rec.fromarrays([*positions.T, ended], names="x,y,done"))
    np.savez_compressed(tmp_path / "log.npz", observations=positions, terminals=ended, seed=3)
    for name in ("plain.npy", "poses.npy", "fields.npy", "log.npz"):
        assert read(None, name=name).positions == POSITIONS
    assert read(None, name="log.npz").first == [1, 0, 1, 0, 0]
    assert read(None, name="fields.npy").terminated == ended.tolist()


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([{}, {}]), "not a NumPy array of numbers"),
        (np.array([[1, 2], [3, np.inf]]), "row 1: column 1 is inf"),
        (np.zeros((4, 50, 2)), "expected rows of numbers"),
    ],
)
def test_a_faulty_array_is_refused(read, tmp_path, array, cause):
    np.save(tmp_path / "track.npy", array)
    with pytest.raises(InvalidInput, match=cause):
        read(None, name="track.npy")


def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", 10_000)
    monkeypatch.setattr(track, "BATCH_VALUES", 1000)

    def peak(rows):
        (tmp_path / "long.csv").write_text("x,y\n" + "1234.5678,1234.5678\n" * rows)
        tracemalloc.start()
        with open_track(tmp_path / "long.csv", Wanted()) as opened:
            assert sum(len(batch.positions) for batch in opened.batches()) == rows
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(5_000) * 1.5 > peak(100_000)
