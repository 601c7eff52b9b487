"""Break three replicas behind nginx, in every way: `python -m benchmarks.replicas`."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack

from benchmarks.fleet import Fleet
from benchmarks.servers import Nginx, Postgres, Server


def drill(postgres: Postgres, victims: int, writers: int) -> Iterator[tuple[str, float]]:
    """Yield each trouble with the longest pause that it caused. Raise if a row goes astray."""
    db = postgres.new_database()
    with ExitStack() as stack:
        replicas = [stack.enter_context(Server(db, wait=False)) for _ in range(3)]
        for replica in replicas:
            replica.wait()
        nginx = stack.enter_context(Nginx(replicas))
        fleet = stack.enter_context(Fleet(nginx.url, writers))
        fleet.wait_for_all()
        for number, replica in enumerate(replicas[:victims], 1):
            replica.process.send_signal(signal.SIGSTOP)
            try:
                yield f"replica {number} frozen", fleet.wait_for_all()
            finally:
                replica.process.send_signal(signal.SIGCONT)
            yield f"replica {number} resumed", fleet.wait_for_all()
        postgres.crash()
        postgres.start()
        yield "PostgreSQL crashed and restarted", fleet.wait_for_all()
        for number, replica in enumerate(replicas[:victims], 1):
            replica.kill()
            yield f"replica {number} killed", fleet.wait_for_all()
            if number < victims:
                replica.start()


if __name__ == "__main__":
    with Postgres() as cluster:
        for trouble, pause in drill(cluster, victims=3, writers=32):
            print(f"{trouble}: the longest pause was {pause:.1f} s", flush=True)
    print("Every acknowledged row is held once")
