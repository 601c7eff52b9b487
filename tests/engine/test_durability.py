import resource
import sys
from pathlib import Path

import numpy as np
import pytest

import trodden
from benchmarks import kills
from benchmarks.servers import Server


def test_random_kills_lose_and_repeat_nothing_in_any_kind_of_map(tmp_path):
    assert kills.drill(tmp_path / "maps.db", kills=3, longest_life=0.7) > 0


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
def test_a_full_disk_and_then_a_kill_change_nothing_in_how_a_map_grows(tmp_path, embedded):
    batches = np.cumsum(np.random.default_rng(0).normal(0, 0.3, (6000, 2)), axis=0).reshape(
        6, -1, 2
    )
    steady = embedded.create_map("depot", dim=2, radius=0.5)
    with Server(tmp_path / "maps.db") as server, trodden.connect(server.url) as world:

        def limit_files(size):
            resource.prlimit(
                server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY)
            )

        def both_take(positions):
            for target in (depot, steady):
                target.observe(positions, stream="agent")

        depot = world.create_map("depot", dim=2, radius=0.5)
        both_take(batches[0])
        limit_files(Path(f"{server.db}-wal").stat().st_size + 2000)
        with pytest.raises(trodden.StorageError, match="disk may be full"):
            depot.observe(batches[1], stream="agent")
        assert depot.graph() == steady.graph()
        limit_files(resource.RLIM_INFINITY)
        both_take(batches[1])

        with depot.writer("walker") as writer, steady.writer("walker") as twin:
            for step, position in enumerate(batches[2][:50]):
                if step == 25:  # the rows that only went along with a query die with the server
                    server.kill()
                    server.start()
                writer.append(position)
                twin.append(position)
                assert depot.nearest(position).nodes == steady.nearest(position).nodes
        both_take(batches[3])
        assert depot.graph() == steady.graph()
