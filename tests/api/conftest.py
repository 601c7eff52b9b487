import pytest

from benchmarks.servers import Server


@pytest.fixture(scope="session")
def tokens():
    return {"write": "w-5ecret-0f-the-writer", "read": "r-5ecret-0f-the-reader"}


@pytest.fixture(scope="session")
def locked(tmp_path_factory, tokens):
    """A server with both tokens, which logs all that it can."""
    with Server(
        tmp_path_factory.mktemp("locked") / "maps.db",
        TRODDEN_TOKEN=tokens["write"] + "\n",
        TRODDEN_READ_TOKEN=tokens["read"],
        TRODDEN_LOG_LEVEL="DEBUG",
    ) as running:
        yield running
