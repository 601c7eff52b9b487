"""The public maps have the sizes that their publishers give."""

import pytest

from trodden_service.formats.movingai import read_scenarios
from trodden_service.formats.nav2 import read_nav2
from trodden_service.formats.occupancy import read_grid


@pytest.mark.parametrize(
    ("file", "width", "height", "free", "scenarios"),
    [
        ("movingai/arena.map", 49, 49, 2054, 160),
        ("movingai/den312d.map", 65, 81, 2445, 320),
        ("movingai/den520d.map", 256, 257, 28_178, 888),
        ("movingai/Aftershock.map", 512, 512, 166_076, 1810),
        ("movingai/32room_000.map", 512, 512, 240_671, 1900),
        ("rosmaps/depot.yaml", 604, 307, 179_481, None),
        ("rosmaps/warehouse.yaml", 1006, 1674, 1_422_292, None),
        ("rosmaps/tb3_sandbox.yaml", 384, 384, 7903, None),
        ("rosmaps/testmap.yaml", 10, 10, 71, None),
    ],
)
def test_occupancy_maps(data, file, width, height, free, scenarios):
    blocked = read_grid(data / file).blocked
    assert (blocked.shape, (~blocked).sum()) == ((height, width), free)
    if scenarios:
        columns, rows = read_scenarios(data / f"{file}.scen").starts.astype(int).T
        assert (~blocked[rows, columns]).sum() == scenarios


@pytest.mark.parametrize(
    ("name", "nodes", "lanes", "one_way"), [("depot", 34, 78, 0), ("warehouse", 96, 172, 36)]
)
def test_route_graphs(data, name, nodes, lanes, one_way):
    network = read_nav2(data / f"graphs/{name}_graph.geojson")
    assert (len(network.positions), network.one_way.sum()) == (nodes, one_way)
    assert 2 * len(network.edges) - one_way == lanes
