import pytest

from tests.kinds.navigation.oracles import NO_LINKS, follow, graph_of, path_through
from trodden.errors import InvalidInput, NotFound

LEFT, RIGHT = [1, 0], [19, 0]
DIRECT, ROUND_ABOUT = pytest.approx(18), pytest.approx(33, abs=1.5)


@pytest.fixture
def ring(new_map):
    """Two ways from LEFT to RIGHT, with long links along both."""
    chart = new_map(long_links={"probability": 1})
    chart.observe(path_through([0, 0], [20, 0], [20, 6], [0, 6], [0, 0], [2, 0]))
    chart.set_goal("right", RIGHT)
    return chart


def middle_edge(chart):
    return chart.nearest([10, 0], k=2).nodes.tolist()


SHAPES = {
    "ball": lambda _: {"center": [10, 0], "radius": 0.5},
    "box": lambda _: {"low": [9.5, -1], "high": [10.5, 1]},
    "gate": lambda _: {"center": [10, 0], "normal": [1, 0], "radius": 1},
    "edge": middle_edge,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_closing_a_passage_closes_its_long_links_and_shortcuts_until_it_reopens(ring, shape):
    assert ring.route(LEFT, RIGHT).length == DIRECT
    assert follow(ring, LEFT, goal="right")[:, 1].max() == 0
    ring.set_zone("works", **{shape: SHAPES[shape](ring)})
    assert ring.stats()["closed_edges"] > 1
    assert ring.route(LEFT, RIGHT).length == ROUND_ABOUT
    assert follow(ring, LEFT, goal="right")[:, 1].max() == pytest.approx(6, abs=0.1)
    ring.delete_zone("works")
    assert ring.route(LEFT, RIGHT).length == DIRECT
    assert follow(ring, LEFT, goal="right")[:, 1].max() == 0


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("price", "length"), [(12, DIRECT), (18, ROUND_ABOUT)])
def test_a_price_is_paid_only_if_the_way_round_costs_more(ring, shape, price, length):
    ring.set_zone("toll", price=price, **{shape: SHAPES[shape](ring)})
    assert ring.route(LEFT, RIGHT).length == length


def test_edges_that_grow_through_a_closed_zone_are_closed(new_map):
    chart = new_map()
    chart.set_zone("works", ball={"center": [10, 0], "radius": 0.3})
    chart.observe(path_through([0, 0], [20, 0]))
    assert chart.route(LEFT, RIGHT) is None


def test_a_stuck_agent_is_sent_another_way_and_then_told_that_there_is_none(ring):
    gate = ring.stuck([10, 0], RIGHT)
    assert ring.stuck([10, 0], RIGHT) == gate
    assert ring.route([10, 0], RIGHT).waypoints[:, 1].max() == pytest.approx(6, abs=0.1)
    ring.stuck([10, 6], [19, 6])
    assert ring.route([10, 6], RIGHT) is ring.act([10, 6], "right") is None
    ring.delete_zone(gate)
    assert ring.route(LEFT, RIGHT).length == DIRECT


@pytest.mark.parametrize(
    ("zone", "error", "cause"),
    [
        ({"edge": [0, 9999]}, NotFound, "no edge"),
        ({"ball": {"center": [0], "radius": 1}}, InvalidInput, "dimension 1"),
        ({"box": {"low": [1, 1], "high": [0, 2]}}, InvalidInput, "low corner"),
        ({"gate": {"center": [0, 0], "normal": [0, 0], "radius": 1}}, InvalidInput, "normal"),
        ({}, InvalidInput, "exactly one"),
    ],
)
def test_a_zone_that_makes_no_sense_is_refused(ring, zone, error, cause):
    with pytest.raises(error, match=cause):
        ring.set_zone("works", **zone)
    assert ring.zones() == {}


def test_an_irreversible_map_goes_only_as_agents_have_gone(new_map):
    chart = new_map(reversible=False)
    chart.observe(path_through([0, 0], [20, 0], [20, 6], [0, 6], [0, 0], [2, 0]))
    assert chart.route([5.2, 0], [5.3, 0]).length == pytest.approx(0.1)
    assert chart.route([5, 0], [9, 0]).length == pytest.approx(4)
    assert chart.route([9, 0], [5, 0]).length == pytest.approx(48, abs=1.5)
    chart.set_goal("behind", [5, 0], radius=0.6)
    taken = follow(chart, [9, 0], goal="behind")
    assert (taken[:, 1].max(), *taken[-1]) == pytest.approx((6, 5, 0), abs=0.1)
    chart.observe(path_through([10, 0], [4, 0]))
    assert chart.route([9, 0], [5, 0]).length == pytest.approx(4)


@pytest.mark.parametrize("height", [0.7, 3, 20])
def test_a_drop_is_one_way_until_it_is_climbed(new_map, height):
    chart = new_map(dim=3, drops={"axis": 2}, long_links=NO_LINKS)
    top, bottom = [0, 0, height], [12, 0, 0]
    path = path_through(top, [5, 0, height], [5.4, 0, 0], bottom)
    chart.observe(path)
    chart.observe(path_through(bottom, [5.1, 0, 0]))
    chart.set_goal("bottom", bottom)
    assert chart.route(top, bottom).unverified == []
    assert follow(chart, top, goal="bottom")[-1].tolist() == bottom
    assert chart.route(bottom, top) is None
    chart.observe(path[::-1])
    assert chart.route(bottom, top) is not None


def test_a_network_merges_repeated_and_opposite_edges(new_map):
    chart = new_map(reversible=False)
    edges = [[0, 1], [1, 0], [1, 2], [1, 2]]
    assert chart.set_network([[0, 0], [9, 0], [9, 9]], edges, [True] * 4).edges == 2
    assert chart.route([9, 0], [0, 0]).length == 9
    assert chart.route([4, 0], [9, 4]).waypoints.tolist() == [[4, 0], [9, 0], [9, 4]]
    assert chart.route([9, 4], [9, 2]) is None
    chart.observe(path_through([9, 9], [0, 9]))
    assert chart.route([0, 0], [1, 9]).length == pytest.approx(26)
    assert graph_of(chart)[1][:3].tolist() == [[0, 0], [9, 0], [9, 9]]
