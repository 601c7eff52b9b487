"""`stats`, `route` and `backup`."""

import subprocess
import sys

import numpy as np
import pytest

import trodden


@pytest.fixture
def depot(server, name):
    with trodden.connect(server.url) as world:
        depot = world.create_map(name, dim=2, radius=1)
        depot.observe(np.linspace((-5, 0), (5, 0), 50), stream="robot")
        depot.observe([[0, 50]])
        yield depot
        depot.delete()


def test_stats_prints_json_or_lines(cli, server, depot):
    assert cli("stats", depot.name, "--url", server.url, "--json").json == depot.stats()
    lines = cli("stats", depot.name, "--url", server.url).out.splitlines()
    assert ["observations", "51"] in [line.split() for line in lines]


def test_route_prints_the_way_or_fails(cli, server, depot):
    start = ("route", depot.name, "--url", server.url, "--start", "-5,0")
    assert cli(*start, "--end", "5,0", "--json").json["length"] == pytest.approx(10)
    assert cli(*start, "--end", "0,50") == (1, "", "Error: there is no way from -5,0 to 0,50\n")


def test_reading_a_database_that_is_not_there_does_not_create_it(cli, tmp_path):
    for command in (("stats", "depot"), ("backup", tmp_path / "copy.db")):
        assert "there is no database" in cli(*command, "--db", tmp_path / "typo.db").err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("source", ["url", "db"])
def test_a_backup_of_a_running_server_goes_on_where_it_was(cli, server, depot, database, source):
    command = ("backup", database, f"--{source}", getattr(server, source), "--json")
    assert depot.name in cli(*command).json["maps"]
    assert "has maps already" in cli(*command).err
    with trodden.connect(database) as world:
        restored = world.map(depot.name)
        for target in (depot, restored):
            target.observe(np.linspace((5, 0), (5, 9), 50), stream="robot", seq=50)
        assert restored.graph() == depot.graph()


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "trodden_service.cli", "--help"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "serve" in done.stdout
    assert not any(module in done.stderr for module in ("numpy", "pydantic", "rich"))
