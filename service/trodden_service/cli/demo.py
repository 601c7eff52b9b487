"""`trodden demo`"""

import sys
from threading import Thread

import gymnasium

import trodden
from trodden.gym import Navigator
from trodden_service.cli.serve import Host, Port, ServedDb, start

NAME, RADIUS, STEP = "t-world", 0.1, 0.02
START, GOAL = (0.4, 0.6), (0.95, 0.95)  # the start is tucked under the T's left arm


def run(db: ServedDb = "trodden.db", host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Start a server, let an agent map a world with a T-shaped wall and cross it, and serve on."""
    start(db, host, port, lambda url: Thread(target=_show, args=[url], daemon=True).start())


def _show(url: str) -> None:
    url = url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
    try:
        with trodden.connect(url) as world:
            _map_and_cross(world.create_map(NAME, dim=2, radius=RADIUS))
    except trodden.TroddenError as error:
        print(f"The demo could not use the map {NAME!r}: {error}", file=sys.stderr)
    print(f"See the map at {url}/ and the API at {url}/docs. Ctrl-C stops the server.", flush=True)


def _map_and_cross(map: trodden.Map) -> None:
    print("An agent is exploring a world whose walls it does not know.", flush=True)
    navigator = Navigator(gymnasium.make("TWorld-v0", step_size=STEP), map)
    survey = navigator.explore(options={"start": START})
    size = "{nodes} nodes and {edges} edges".format(**map.stats())
    if survey.steps:
        print(f"After {survey.steps:,} steps the map {NAME!r} has {size}.")
    else:
        print(f"The map {NAME!r} is complete from an earlier run, with {size}.")

    map.set_goal("corner", GOAL, radius=0.05)
    navigator.reset(options={"start": START})
    trip = navigator.go_to(GOAL)
    result = "reached the goal" if trip.reward else f"missed the goal ({trip.outcome})"
    print(f"From {START}, the agent {result} in {trip.steps} steps.")
