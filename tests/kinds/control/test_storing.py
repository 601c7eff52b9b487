import numpy as np
import pytest

import trodden
from trodden.protocol.control import ControlSpec
from trodden.protocol.messages import Observations
from trodden_service.core.control.rehearsal import Stage
from trodden_service.kinds.control import ControlModel

PLACES = np.linspace(0, 1, 40)[:, np.newaxis]


def answers(corridor):
    return [corridor.act(PLACES, explore=True), corridor.q_values(PLACES).q, corridor.graph()]


def test_a_reopened_map_answers_and_learns_as_one_that_never_stopped(
    embedded, database, corridor_log, monkeypatch
):
    steady = embedded.create_map("corridor", kind="control", dim=1, actions=2)
    for seed, older_is_better in enumerate([False, True, False]):
        monkeypatch.setattr(Stage, "prefers", lambda *_, verdict=older_is_better: verdict)
        with trodden.connect(database) as world:
            stopped = world.create_map("corridor", kind="control", dim=1, actions=2)
            for corridor in (steady, stopped):
                corridor.observe(**corridor_log(seed))
                corridor.settle()
        with trodden.connect(database) as world:
            np.testing.assert_equal(answers(world.map("corridor")), answers(steady))


def test_an_archive_restores_the_policy(embedded, corridor):
    twin = embedded.restore_map("twin", corridor.archive())
    np.testing.assert_equal(answers(twin), answers(corridor))


@pytest.mark.parametrize(
    ("array", "damage"),
    [
        ("served_successors", lambda ids: ids + 1000),
        ("served_neighbours", lambda ids: ids[::-1]),
        ("served_models", lambda models: models[:-1]),
        ("served_q", lambda q: q * np.nan),
        ("transitions", lambda rows: rows[1:]),
        ("starts", lambda starts: starts[:0]),
    ],
)
def test_damaged_arrays_are_refused(corridor_log, array, damage):
    model = ControlModel(ControlSpec(dim=1, actions=2), {})
    model.observe(Observations(**corridor_log(walks=10)), None)
    model.next_job()()()
    state = model.state()
    with pytest.raises(trodden.InvalidInput, match="out of range"):
        ControlModel.check_state(model.spec, state | {array: damage(state[array])})
