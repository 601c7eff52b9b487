"""The client for asyncio: every call of the blocking one, awaited.

    async with trodden.aio.connect("http://127.0.0.1:8000") as world:
        depot = await world.map("depot")
        await depot.observe(positions)

Calls run in threads, so that they overlap and never block the loop, embedded ones included.
A call that is cancelled may still be committed.
"""

import asyncio
import os
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from trodden import world
from trodden.map import Map
from trodden.world import World
from trodden.writer import Writer

Args = ParamSpec("Args")
Blocking = TypeVar("Blocking")
Result = TypeVar("Result")
Wrapped = TypeVar("Wrapped")

_THREADS = ThreadPoolExecutor(64, "trodden-client")


class _Wrapper(Generic[Blocking]):
    def __init__(self, blocking: Blocking) -> None:
        self.blocking = blocking


def _awaited(
    method: Callable[Concatenate[Blocking, Args], Result], wrap: Callable[[Result], Wrapped]
) -> Callable[Concatenate[_Wrapper[Blocking], Args], Coroutine[Any, Any, Wrapped]]:
    @wraps(method)
    async def call(self: _Wrapper[Blocking], /, *args: Args.args, **kwargs: Args.kwargs) -> Wrapped:
        work = partial(method, self.blocking, *args, **kwargs)
        return wrap(await asyncio.get_running_loop().run_in_executor(_THREADS, work))

    return call


def _async(
    method: Callable[Concatenate[Blocking, Args], Result],
) -> Callable[Concatenate[_Wrapper[Blocking], Args], Coroutine[Any, Any, Result]]:
    return _awaited(method, lambda result: result)


class AsyncWriter(_Wrapper[Writer]):
    append = _async(Writer.append)
    flush = _async(Writer.flush)
    close = _async(Writer.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class AsyncMap(_Wrapper[Map]):
    def __init__(self, blocking: Map) -> None:
        super().__init__(blocking)
        self.name = blocking.name
        self.spec = blocking.spec

    writer = _awaited(Map.writer, AsyncWriter)
    observe = _async(Map.observe)
    nearest = _async(Map.nearest)
    q_values = _async(Map.q_values)
    act = _async(Map.act)
    route = _async(Map.route)
    routes = _async(Map.routes)
    stats = _async(Map.stats)
    graph = _async(Map.graph)
    export = _async(Map.export)
    to_networkx = _async(Map.to_networkx)
    to_igraph = _async(Map.to_igraph)
    picture = _async(Map.picture)
    plot = _async(Map.plot)
    archive = _async(Map.archive)
    freeze = _async(Map.freeze)
    settle = _async(Map.settle)
    delete = _async(Map.delete)
    set_walls = _async(Map.set_walls)
    walls = _async(Map.walls)
    cover = _async(Map.cover)
    set_network = _async(Map.set_network)
    set_goal = _async(Map.set_goal)
    delete_goal = _async(Map.delete_goal)
    goals = _async(Map.goals)
    train = _async(Map.train)
    set_zone = _async(Map.set_zone)
    delete_zone = _async(Map.delete_zone)
    zones = _async(Map.zones)
    stuck = _async(Map.stuck)


class AsyncWorld(_Wrapper[World]):
    maps = _async(World.maps)
    map = _awaited(World.map, AsyncMap)
    create_map = _awaited(World.create_map, AsyncMap)
    restore_map = _awaited(World.restore_map, AsyncMap)
    close = _async(World.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def connect(target: str | os.PathLike[str], **options: Any) -> AsyncWorld:
    """Take the same arguments as `trodden.connect`."""
    return AsyncWorld(world.connect(target, **options))
