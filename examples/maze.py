"""Explore a world whose walls are unknown, cross it, and cross it again with one side closed."""

import gymnasium

import trodden
from trodden.gym import Navigator

START, GOAL = (0.3, 0.3), (0.7, 0.3)  # on either side of the T's stem

# For a server, connect to its URL instead: "http://127.0.0.1:8000".
with trodden.connect("maze.db") as world:
    floor = world.create_map("floor", dim=2, radius=0.15, tolerance=0.025)
    navigator = Navigator(gymnasium.make("TWorld-v0", step_size=0.03), floor)
    print("Exploring:", navigator.explore(options={"start": START}))

    navigator.reset(options={"start": START})
    short = navigator.go_to(GOAL)
    print("Under the stem:", short)

    floor.set_zone("spill", box={"low": [0.45, -1], "high": [0.55, 0.3]})
    navigator.reset(options={"start": START})
    long = navigator.go_to(GOAL)
    print("Over the top:", long)
    floor.delete_zone("spill")
