"""Teach a control map to balance a pole, with nothing but the map's own calls.

`trodden.gym.Agent` and `trodden train` run this same loop for you. Run it again, and it carries on
from the map in cart_pole.db.
"""

from statistics import fmean

import gymnasium

import trodden

STEPS = 2000

env = gymnasium.make("CartPole-v1")

# For a server, connect to its URL instead: "http://127.0.0.1:8000".
with trodden.connect("cart_pole.db") as world:
    pole = world.create_map("pole", kind="control", dim=4, actions=2)

    with pole.writer() as writer:
        state, _ = env.reset(seed=0)
        writer.append(state, first=True)
        for step in range(1, STEPS + 1):
            action = pole.act(state, explore=True)
            state, reward, terminated, truncated, _ = env.step(action)
            writer.append(state, action=action, reward=reward, terminated=terminated)
            if terminated or truncated:
                state, _ = env.reset()
                writer.append(state, first=True)
            if step % 100 == 0:
                pole.settle()  # a simulator would outrun the planner, so wait for it

    returns = []
    for episode in range(5):
        state, _ = env.reset(seed=1000 + episode)
        earned, over = 0.0, False
        while not over:
            state, reward, terminated, truncated, _ = env.step(pole.act(state))
            earned, over = earned + reward, terminated or truncated
        returns.append(earned)

    print(f"After {pole.stats()['transitions']} steps, the mean return is {fmean(returns):.1f}")
