"""Schemathesis on the OpenAPI document, with a map of each kind in place so that it gets past 404.

For a long run: NUMBA_BOUNDSCHECK=1 python -m tests.api.fuzz_openapi EXAMPLES
"""

import sys
import tempfile
from collections import Counter

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from benchmarks.servers import Server
from tests.api.fuzz import HANG_SECONDS, SPECS, Round, cap_memory


def explore_document(server, examples):
    """Make valid and invalid requests for every operation, and return the statuses."""
    schema = schemathesis.openapi.from_url(f"{server.url}/openapi.json")
    maps = [Round(server, seed) for seed in range(len(SPECS))]
    for game in maps:
        game.fill()
    statuses = []

    @settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(data=st.data())
    def attempt(cases, data):
        case = data.draw(cases)
        names = {"name": maps[len(statuses) % len(maps)].name, "goal": "dock"}
        if len(statuses) % 7:  # the rest keep the names that were made up
            case.path_parameters |= {k: v for k, v in names.items() if k in case.path_parameters}
        checks = [not_a_server_error, response_schema_conformance]
        statuses.append(case.call_and_validate(checks=checks, timeout=HANG_SECONDS).status_code)

    operations = [found.ok() for found in schema.get_all_operations()]
    for operation in sorted(operations, key=_spoils_the_maps):
        attempt(st.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode]))
    for game in maps:
        game.remove()
    return statuses


def _spoils_the_maps(operation):
    return operation.method.upper() == "DELETE" or operation.path.endswith("/frozen")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Server(f"{folder}/maps.db") as running:
        cap_memory(running)
        try:
            print(Counter(explore_document(running, int(sys.argv[1]))))
        finally:
            print(running.log)
