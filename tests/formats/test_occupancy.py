import numpy as np
import pytest
from PIL import Image

from trodden.errors import InvalidInput
from trodden.protocol.navigation import Grid
from trodden_service.formats.movingai import read_scenarios
from trodden_service.formats.occupancy import grow_walls, read_grid

ROOM = "type octile\nheight 2\nwidth 3\nmap\n.@G\nT..\n"
YAML = "image: map.png\nresolution: 5e-2\norigin: [1, 2, 0.5]\noccupied_thresh: 0.65\n"


def test_a_movingai_map_has_x_along_its_rows(tmp_path):
    (tmp_path / "room.map").write_text("\ufeff" + ROOM + "\n", newline="\r\n")
    assert read_grid(tmp_path / "room.map").blocked.tolist() == [[0, 1, 0], [1, 0, 0]]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("T..", "T.", "line 6 has 2 cells"),
        ("T..", "T?.", "line 6: '\\?'"),
        ("height 2", "height 3", "there are 2 rows"),
        ("height 2", "height 999999999", "at most 100,000,000"),
        ("map\n", "", "starts with the lines"),
    ],
)
def test_a_faulty_movingai_map_is_refused(tmp_path, old, new, cause):
    (tmp_path / "room.map").write_text(ROOM.replace(old, new))
    with pytest.raises(InvalidInput, match=cause):
        read_grid(tmp_path / "room.map")


def test_scenarios_run_between_the_centres_of_cells(tmp_path):
    (tmp_path / "room.scen").write_text("version 1\n\n0 my room.map 3 2 0 0 2 1 3.5\n")
    assert [part.tolist() for part in read_scenarios(tmp_path / "room.scen")] == [
        [[0.5, 0.5]],
        [[2.5, 1.5]],
        [3.5],
    ]


@pytest.mark.parametrize(
    ("pixels", "settings", "blocked"),
    [
        (np.uint8([[0], [205], [254]]), "", [0, 1, 1]),
        (np.uint8([[0], [205], [254]]), "negate: true", [1, 1, 0]),
        (np.uint8([[0], [100], [255]]), "mode: Raw", [1, 1, 0]),
        (np.uint8([[0], [128], [255]]), "mode: scale", [0, 1, 1]),
        (np.uint16([[300], [65000]]), "", [0, 1]),
        (np.uint8([[[255, 255, 255, 0]], [[255, 255, 0, 255]], [[255] * 4]]), "", [0, 1, 1]),
    ],
)
def test_only_free_pixels_are_open_and_the_last_row_comes_first(
    tmp_path, pixels, settings, blocked
):
    Image.fromarray(pixels).save(tmp_path / "map.png")
    (tmp_path / "map.yaml").write_text(f"{YAML}free_thresh: 0.196\n{settings}")
    grid = read_grid(tmp_path / "map.yaml")
    assert grid.blocked.ravel().tolist() == blocked
    assert (grid.resolution, grid.origin, grid.yaw) == (0.05, (1, 2), 0.5)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [("", "free_thresh: Field required"), ("free_thresh: 0.2", "map.png: No such file")],
)
def test_a_faulty_ros_map_is_refused(tmp_path, rest, cause):
    (tmp_path / "map.yaml").write_text(YAML + rest)
    with pytest.raises(InvalidInput, match=cause):
        read_grid(tmp_path / "map.yaml")


@pytest.mark.parametrize("radius", [0.01, 0.5, 0.8, 1.3])
def test_grown_walls_equal_brute_force(radius):
    blocked = np.random.default_rng(0).random((30, 40)) < 0.01
    walls = np.argwhere(np.pad(blocked, 1, constant_values=True)) - 1
    offsets = np.abs(np.argwhere(np.ones_like(blocked))[:, None] - walls)
    gaps = np.linalg.norm(np.maximum(offsets - 1, 0), axis=2).min(axis=1) * 0.5
    grown = grow_walls(Grid(blocked=blocked, resolution=0.5), radius)
    assert grown.blocked.ravel().tolist() == (gaps < radius).tolist()
