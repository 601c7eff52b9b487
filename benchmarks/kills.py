"""Kill a server at random moments under many writers: `python -m benchmarks.kills [KILLS]`."""

import random
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.fleet import Fleet
from benchmarks.servers import Server


def drill(db: str | Path, kills: int, writers: int = 32, longest_life: float = 1.5) -> int:
    """Return how many rows were acknowledged. Raise if any was lost, repeated or refused."""
    rng = random.Random(kills)
    with Server(db) as server, Fleet(server.url, writers) as fleet:
        for kill in range(kills):
            time.sleep(rng.uniform(0, longest_life))
            server.kill()
            server.start(wait=kill % 5 != 4)  # some kills come while it starts
        server.wait()
        fleet.wait_for_all()
        if any(word in server.log for word in ("ERROR", "WARNING", "locked")):
            raise AssertionError(f"the server complained:\n{server.log}")
    return fleet.rows


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    with tempfile.TemporaryDirectory() as folder:
        rows = drill(Path(folder, "maps.db"), count)
    print(f"{count} kills under 32 writers: each of {rows:,} acknowledged rows is held once")
