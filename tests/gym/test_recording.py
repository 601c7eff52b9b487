import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from trodden import InvalidInput
from trodden.gym import Record, RecordVector
from trodden.writer import Writer


class Counting(gymnasium.Env):
    """Counts 0, 1, 2 in a reused buffer, and then ends. Its actions are numbered from 5."""

    line = Box(-np.inf, np.inf, (1,), np.float64)
    observation_space = Dict({"achieved_goal": line, "desired_goal": line})
    action_space = Discrete(2, start=5)

    def __init__(self, terminates=True):
        self.terminates = terminates

    def reset(self, *, seed=None, options=None):
        self.seen = {"achieved_goal": np.zeros(1), "desired_goal": np.array([99.0])}
        return self.seen, {}

    def step(self, action):
        self.seen["achieved_goal"] += 1
        over = self.seen["achieved_goal"].item() == 2
        return self.seen, -1.0, over and self.terminates, over, {}


# Position, first, action, reward and terminated
START, MIDDLE = (0, True, None, None, False), (1, False, 1, -1, False)
TERMINATED, TRUNCATED = (2, False, 1, -1, True), (2, False, 1, -1, False)


@pytest.fixture
def line(embedded):
    return embedded.create_map("line", "control", dim=1, actions=2)


@pytest.fixture
def rows(monkeypatch):
    """What each stream was given. Positions are read late, so that a shared buffer would show."""
    streams, append = {}, Writer.append

    def spy(writer, position, first=False, action=None, reward=None, terminated=False):
        streams.setdefault(writer.stream, []).append((position, first, action, reward, terminated))
        append(writer, position, first=first, action=action, reward=reward, terminated=terminated)

    monkeypatch.setattr(Writer, "append", spy)
    return lambda stream: [(position.item(), *rest) for position, *rest in streams[stream]]


def pair(mode):
    return SyncVectorEnv([Counting, lambda: Counting(terminates=False)], autoreset_mode=mode)


@pytest.mark.parametrize(("terminates", "last"), [(True, TERMINATED), (False, TRUNCATED)])
def test_each_step_is_a_row_and_each_reset_a_first_one(line, rows, terminates, last):
    with Record(Counting(terminates), line, stream="one") as env:
        for _ in range(2):
            env.reset()
            env.step(6)
            env.step(6)
    assert rows("one") == [START, MIDDLE, last] * 2
    assert line.stats()["transitions"] == 4


@pytest.mark.parametrize("mode", AutoresetMode)
def test_every_autoreset_mode_gives_the_same_rows(line, rows, mode):
    inner = pair(mode)
    inner.metadata = {"autoreset_mode": "overwritten by another environment"}
    envs = RecordVector(inner, line, stream="copy")
    envs.reset()
    for _ in range(4 if mode is AutoresetMode.NEXT_STEP else 3):
        ended = envs.step(np.array([6, 6]))[3]
        if mode is AutoresetMode.DISABLED and ended.any():
            envs.reset(options={"reset_mask": ended})
    envs.close()
    assert rows("copy-0") == [START, MIDDLE, TERMINATED, START, MIDDLE]
    assert rows("copy-1") == [START, MIDDLE, TRUNCATED, START, MIDDLE]
    assert line.stats()["transitions"] == 6


def test_a_mask_resets_only_its_copies(line, rows):
    envs = RecordVector(pair(AutoresetMode.DISABLED), line, stream="copy")
    options = {"reset_mask": np.array([True, False])}
    envs.reset()
    envs.step(np.array([6, 6]))
    envs.reset(options=options)
    assert (rows("copy-0"), rows("copy-1")) == ([START, MIDDLE, START], [START, MIDDLE])
    assert "reset_mask" in options


def test_no_edge_joins_two_episodes(world, name):
    floor = world.create_map(name, dim=2, radius=0.05)
    with Record(gymnasium.make("TWorld-v0"), floor) as env:
        for start in ((0.44, 0.3), (0.56, 0.3)):
            env.reset(options={"start": start})
            for _ in range(10):
                env.step(np.array([0.0, 1.0]))
        assert env.spec.additional_wrappers[-1].kwargs is None  # so it holds no token
    assert (floor.stats()["observations"], floor.stats()["components"]) == (22, 2)


def test_unbounded_observations_and_a_position_function(embedded):
    track = embedded.create_map("track", dim=1, radius=0.1)
    with Record(gymnasium.make("CartPole-v1"), track, position=lambda seen: seen[:1]) as env:
        observation, _ = env.reset(seed=0)
        assert track.nearest(observation[:1]).distances == [0]


def test_a_misfit_is_named(embedded, line):
    with pytest.raises(InvalidInput, match="achieved_goal, desired_goal"):
        Record(Counting(), line, position="place")
    with pytest.raises(InvalidInput, match="dimension 4"):
        Record(gymnasium.make("CartPole-v1"), line)
    with pytest.raises(InvalidInput, match=r"Discrete\(3\)"):
        Record(Counting(), embedded.create_map("three", "control", dim=1, actions=3))
