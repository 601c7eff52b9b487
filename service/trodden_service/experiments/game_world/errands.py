"""A bot in the engine follows the map's routes to random goals."""

from typing import Any, NamedTuple

import numpy as np

from trodden import Map
from trodden_service.core.arrays import Floats
from trodden_service.experiments.game_world.bot import TOP_SPEED, Bot
from trodden_service.experiments.game_world.floors import Floors
from trodden_service.experiments.game_world.level import METRE, STEP_HEIGHT

AT_GOAL = METRE / 2
AT_WAYPOINT = 2.0
BRAKING = 4.0  # tics in which to cover what is left of a leg
PATIENCE = 8  # steps without getting nearer
PLANS = 10  # for one errand, at most


class Errand(NamedTuple):
    reached: bool
    plans: list[Floats]  # the waypoints of each
    track: Floats


def run_errand(bot: Bot, chart: Map, places: Floats, rng: np.random.Generator) -> Errand:
    """From one of these places to another, drawn until the map says that there is a way."""
    route = None
    while route is None:
        start, goal = rng.choice(places, 2, replace=False)
        bot.put(start)
        route = chart.route(bot.position, goal)

    plans, track = list[Floats](), [bot.position]
    while route and len(plans) < PLANS:
        plans.append(route.waypoints)
        _follow(bot, chart, route.waypoints, track)
        if np.linalg.norm(bot.position - goal) <= AT_GOAL:
            return Errand(True, plans, np.array(track))
        bot.rest()
        route = chart.route(bot.position, goal)
    return Errand(False, plans, np.array(track))


def errand_numbers(errands: list[Errand], floors: Floors) -> dict[str, Any]:
    plans = [plan for errand in errands for plan in errand.plans]
    return {
        "goals": len(errands),
        "reached": sum(errand.reached for errand in errands),
        "reached_by_the_first_plan": sum(
            errand.reached and len(errand.plans) == 1 for errand in errands
        ),
        "steps": sum(len(errand.track) - 1 for errand in errands),
        "plans": len(plans),
        "plans_that_climb_a_ledge": sum(map(floors.climbs_a_ledge, plans)),
        # These go over a ledge, and show that the judge can tell.
        "plans_that_would_in_reverse": sum(floors.climbs_a_ledge(plan[::-1]) for plan in plans),
    }


def _follow(bot: Bot, chart: Map, waypoints: Floats, track: list[Floats]) -> None:
    """Go on until the end, or until the bot is blocked or has fallen off the route."""
    for waypoint in waypoints[1:]:
        if not _approach(bot, waypoint, track):
            chart.stuck(bot.position, waypoint)
            return
        if bot.position[2] < waypoint[2] - STEP_HEIGHT:
            return


def _approach(bot: Bot, waypoint: Floats, track: list[Floats]) -> bool:
    least, idle = np.inf, 0
    while (left := np.hypot(*(way := (waypoint - bot.position)[:2]))) > AT_WAYPOINT:
        least, idle = (left, 0) if left < least - 1 else (least, idle + 1)
        if idle > PATIENCE:
            return False
        bot.step(way / max(BRAKING, left / TOP_SPEED))
        track.append(bot.position)
    return True
