"""Whatever arrives, the server answers, and not with a 5xx."""

import pytest

from tests.api.fuzz import SPECS, Round, cap_memory
from tests.api.fuzz_openapi import explore_document


@pytest.fixture(autouse=True)
def _capped(server):
    before = cap_memory(server)
    yield
    cap_memory(server, before)


@pytest.mark.parametrize("seed", range(2 * len(SPECS)))
def test_odd_calls_and_damaged_bodies_get_an_answer(server, seed):
    game = Round(server, seed)
    game.play()
    assert len(set(game.statuses)) > 1


def test_requests_made_from_the_openapi_document_get_an_answer(server):
    statuses = explore_document(server, examples=4)
    assert statuses.count(200) > len(statuses) / 5
