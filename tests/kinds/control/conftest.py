import numpy as np
import pytest


@pytest.fixture(scope="session")
def corridor_log():
    """Random walks on a line. Action 1 goes right, a step costs 1, and passing 1 ends the walk."""

    def corridor_log(seed=0, walks=40, right=1):
        rng, rows = np.random.default_rng(seed), []
        for _ in range(walks):
            place = rng.random()
            rows.append(([place], True, 0, 0, False))
            for action in rng.integers(2, size=20):
                place = max(place + (0.1 if action == right else -0.1), 0)
                rows.append(([place], False, action, -1, place > 1))
                if place > 1:
                    break
        names = "positions", "first", "actions", "rewards", "terminated"
        return dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))

    return corridor_log


@pytest.fixture
def corridor(embedded, corridor_log):
    taught = embedded.create_map("corridor", kind="control", dim=1, actions=2)
    taught.observe(**corridor_log())
    taught.settle()
    return taught
