import pytest


@pytest.fixture
def db(tmp_path):
    return tmp_path / "maps.db"


@pytest.fixture
def run(cli, db):
    """Run a command on a new database, with its result as JSON."""
    return lambda *arguments: cli(*arguments, "--db", db, "--json")
