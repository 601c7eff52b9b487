"""Record eight agents that move at random, and ask their common map for a route."""

import gymnasium

import trodden
from trodden.gym import RecordVector

with trodden.connect("fleet.db") as world:
    floor = world.create_map("floor", dim=2, radius=0.1)
    envs = RecordVector(gymnasium.make_vec("TWorld-v0", 8, step_size=0.04), floor)
    envs.action_space.seed(0)
    envs.reset(seed=0)
    for _ in range(60):
        velocities = envs.action_space.sample()
        for _ in range(10):
            envs.step(velocities)
    envs.close()  # now every step is durable

    route = floor.route([0.3, 0.5], [0.7, 0.5])
    print(f"The way round the T is {route.length:.2f} long:\n{route.waypoints.round(2)}")
