import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiDiscrete

from trodden import Conflict, InvalidInput
from trodden.gym import Agent


class Corridor(gymnasium.Env):
    """Walk right, to 1. It reuses its buffer, has no bounds, and numbers its actions from -1."""

    observation_space = Box(-np.inf, np.inf, (1, 1), np.float64)
    action_space = Discrete(3, start=-1)

    def __init__(self, **spaces):
        vars(self).update(spaces)
        self.place, self.steps = np.zeros((1, 1)), 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place[:], self.age = self.np_random.uniform(0.41, 0.49), 0
        return self.place, {}

    def step(self, action):
        assert action in self.action_space
        self.steps, self.age = self.steps + 1, self.age + 1
        self.place[:] = max(self.place.item() + 0.1 * np.mean(action), 0)
        return self.place, -1, self.place.item() > 1, self.age == 30, {}


@pytest.mark.parametrize("kind", ["control", "som", "dsom"])
def test_every_kind_learns_the_shortest_walk(embedded, kind):
    lattice = {
        "shape": [15],
        "schedule": {"observations": 1500},
        "q_learning": {"rate": [0.5, 0.2]},
    }
    spec, steps = ({}, 400) if kind == "control" else (lattice, 2500)
    agent = Agent(embedded, "walker", Corridor(), kind, **spec)
    agent.train(steps)
    assert agent.evaluate(5) == [-6] * 5


def test_box_actions_are_cut_into_bins(embedded):
    agent = Agent(embedded, "walker", Corridor(action_space=Box(-1, 1, (2,))))
    agent.train(600)
    assert agent.map.spec.actions == 9
    assert agent.act([[0.55]]).tolist() == [1, 1]


def test_a_seed_gives_the_same_result_by_every_way_in(world, embedded, name):
    runs = []
    for place, suffix, seed in [(world, "a", 1), (embedded, "b", 1), (embedded, "c", 2)]:
        agent = Agent(place, name + suffix, Corridor(), seed=seed)
        runs.append((agent.train(250), agent.map.q_values([0.5]).q.tolist()))
    assert runs[0] == runs[1] != runs[2]


def test_training_resumes_and_takes_just_the_steps_asked_for(embedded):
    Agent(embedded, "walker", Corridor()).train(330)
    env = Corridor()
    resumed = Agent(embedded, "walker", env)
    resumed.train(70)
    assert env.steps == 70
    assert resumed.evaluate(2) == [-6, -6]
    assert resumed.map.stats()["transitions"] == resumed.map.stats()["transitions_planned"] == 400


def test_a_lattice_keeps_only_the_bounds_that_are_tight(embedded):
    spec = Agent(embedded, "pole", gymnasium.make("CartPole-v1"), "som").map.spec
    assert spec.high[2] == pytest.approx(0.4189, abs=1e-3)  # the angle, as declared
    assert 0 < spec.high[0] < 2  # the position, declared as 4.8
    assert 1 < spec.high[1] < 10  # the speed, declared as unbounded


@pytest.mark.parametrize(
    "spaces",
    [
        {"observation_space": Discrete(16)},
        {"observation_space": Dict(place=Box(0, 1))},
        {"observation_space": Box(0, 255, (96, 96, 3), np.uint8)},
        {"action_space": MultiDiscrete([2, 3])},
        {"action_space": Box(-np.inf, np.inf)},
        {"action_space": Box(-1, 1, (8,))},
    ],
)
def test_an_unsupported_space_is_named_and_makes_no_map(embedded, spaces):
    with pytest.raises(InvalidInput) as refusal:
        Agent(embedded, "walker", Corridor(**spaces))
    assert str(*spaces.values()) in str(refusal.value)
    assert embedded.maps() == []


def test_a_map_that_does_not_fit_is_refused(embedded):
    Agent(embedded, "walker", Corridor())
    with pytest.raises(Conflict, match="needs dim 4 and 2 actions"):
        Agent(embedded, "walker", gymnasium.make("CartPole-v1"))
    with pytest.raises(Conflict, match="is a control map"):
        Agent(embedded, "walker", Corridor(), "som")
    with pytest.raises(Conflict, match="discount"):
        Agent(embedded, "walker", Corridor(), discount=0.5)
