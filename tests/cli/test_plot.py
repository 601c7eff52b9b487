"""`trodden plot`, and the drawing that it shares with notebooks."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import trodden

PATH = np.column_stack([np.linspace(0, 5, 50), np.zeros(50)])


@pytest.fixture
def db(tmp_path):
    with trodden.connect(tmp_path / "maps.db") as world:
        world.create_map("depot", dim=2, radius=0.5).observe(PATH)
    return tmp_path / "maps.db"


def test_the_suffix_chooses_the_format(cli, db, tmp_path):
    for file in ("map.png", "map.svg"):
        assert cli("plot", "depot", "--db", db, "--out", tmp_path / file).status == 0
    assert Image.open(io.BytesIO((tmp_path / "map.png").read_bytes())).format == "PNG"
    assert ElementTree.parse(tmp_path / "map.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--axes", "0,2"], "from 0 to 1"),
        (["--axes", "x,y"], "numbers such as"),
        (["--colour", "action"], "has no actions"),
        (["--goal", "dock"], "no goal named"),
        (["--out", "map.txt"], "must end in"),
    ],
)
def test_a_bad_option_is_named(cli, db, options, cause):
    assert cause in cli("plot", "depot", "--db", db, *options).err


def test_nodes_stand_at_their_positions_and_take_their_values(embedded):
    depot = embedded.create_map("depot", dim=2, radius=0.5)
    depot.observe(PATH, stream=r"$\not maths$")
    depot.set_goal("dock", [5, 0])
    picture = depot.picture("dock")
    dots = depot.plot("dock", axes=[1, 0]).axes[0].collections[1]
    np.testing.assert_array_equal(dots.get_offsets(), picture.positions[:, ::-1])
    np.testing.assert_array_equal(dots.get_array(), picture.values)
    assert Image.open(io.BytesIO(depot._repr_png_())).format == "PNG"


def test_an_edge_across_a_seam_is_left_out(embedded):
    ring = embedded.create_map("ring", dim=2, radius=0.5, period=[5.2, None])
    ring.set_network([[0.1, 0], [1, 0], [5, 0]], [[0, 1], [0, 2]])
    drawn = np.concatenate([line.get_xdata() for line in ring.plot().axes[0].lines])
    assert sorted(drawn[np.isfinite(drawn)]) == [0.1, 1]


@pytest.mark.parametrize("dim", [1, 3, 5])
def test_an_empty_map_of_any_dimension_can_be_drawn(embedded, dim):
    assert embedded.create_map("new", dim=dim, radius=1)._repr_png_().startswith(b"\x89PNG")
