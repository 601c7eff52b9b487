import pytest
import urllib3
from prometheus_client.parser import text_string_to_metric_families

import trodden


def scrape(server):
    text = urllib3.request("GET", f"{server.url}/metrics").data.decode()
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def test_calls_rows_and_errors_are_counted_under_no_name_of_a_users(server, name):
    before = scrape(server)
    with trodden.connect(server.url) as world:
        depot = world.create_map(name, dim=2, radius=1)
        depot.observe([[0, 0], [1, 0], [2, 0]], stream=name)
        with pytest.raises(trodden.InvalidInput):
            depot.observe([[0]])
        after = scrape(server)
        depot.delete()
    rises = {
        ("trodden_call_seconds_count", "create", "http"): 1,
        ("trodden_call_seconds_count", "observe", "websocket"): 2,
        ("trodden_observations_total",): 3,
        ("trodden_errors_total", "422"): 1,
    }
    assert {series: after[series] - before.get(series, 0) for series in rises} == rises
    assert after["trodden_open_maps",] >= 1
    assert after["trodden_held", "sockets"] >= 1
    assert name not in str(after)
