"""Send a server of our own odd calls, damaged bodies and altered archives, on every kind of map.

For a long run: NUMBA_BOUNDSCHECK=1 python -m tests.api.fuzz ROUNDS SEED
"""

import json
import random
import resource
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import urllib3
from websockets.sync.client import connect

from benchmarks.servers import Server
from trodden.protocol import wire
from trodden.protocol.calls import CALLS
from trodden_service.store import archive

MEMORY_BYTES = 8 * 2**30  # of address space, much of it threads' stacks and arenas
HANG_SECONDS = 60

_LATTICE = {"dim": 2, "shape": [3, 4], "low": [0, 0], "high": [4, 4], "actions": 3}
_NAVIGATION = {"kind": "navigation", "dim": 2, "radius": 0.5}
SPECS = {
    "trodden": _NAVIGATION | {"tolerance": 0.2, "max_step": 5.0, "reversible": True},
    "walls": _NAVIGATION | {"visibility": "walls", "scale": [1.0, 2.0]},
    "open": _NAVIGATION | {"visibility": "open", "period": [None, 6.0], "reversible": False},
    "links": _NAVIGATION
    | {"long_links": {"model": "kleinberg", "probability": 1.0, "exponent": 2.0}}
    | {"drift": {"winner": 0.1, "neighbours": 0.01}},
    "space": _NAVIGATION | {"dim": 3, "drops": {"axis": 2, "slope": 0.1}},
    "line": _NAVIGATION | {"dim": 1},
    "wide": _NAVIGATION | {"dim": 5},
    "som": {"kind": "som", **_LATTICE, "sigma": [1.0, 0.1], "exploration": {"temperature": 1.0}},
    "dsom": {"kind": "dsom", **_LATTICE, "elasticity": 1.0, "schedule": {"observations": 50}},
    "control": {"kind": "control", "dim": 2, "actions": 3, "max_nodes": 30, "discount": 0.9},
}
_NUMBERS = [0, 1, -1, 2, 3, 0.5, 1e-300, 1e-15, 1e-6, 1e3, 1e6, 1e12, -1e15, 1e300, 2**63 - 1]
_ODDITIES = [None, True, "", "\0", "é" * 300, float("nan"), float("inf"), [], [[]], {}, [None]]
_ARRAYS = [np.zeros((2**32 - 1, 0)), np.zeros((0, 7), int), np.zeros(()), np.ones((2, 2, 2), bool)]


def bodies(dim, rng):
    """A valid body for every call that has one."""

    def points(count):
        return [[rng.uniform(0, 4) for _ in range(dim)] for _ in range(count)]

    def value_query():
        schemes = ["bmu", "i-som", "ci-som", "shepard"]
        how = [{}, {"goal": "dock"}, {"goal": "dock"}, {"interpolation": rng.choice(schemes)}]
        return {"positions": points(2), **rng.choice(how)}

    rows, (here, there) = rng.choice([1, 5, 120]), points(2)
    grid = {"blocked": (np.eye(6) * np.arange(6) > 3).tolist(), "resolution": 1.0, "origin": [0, 0]}
    ball = {"center": here, "radius": 0.6}
    zones = {"ball": ball, "gate": ball | {"normal": there}, "edge": [0, 1]}
    zones["box"] = {"low": here, "high": [5.0] * dim}
    walls = {"grid": grid, "segments": [[[2, 0], [2, 3]]], "triangles": [np.eye(3).tolist()]}
    return {
        "observe": {
            "positions": points(rows),
            "stream": "a",
            "actions": [rng.randrange(3) for _ in range(rows)],
            "rewards": [rng.random() for _ in range(rows)],
            "terminated": [rng.random() < 0.05 for _ in range(rows)],
        },
        "nearest": {"positions": points(2), "k": 3, "visible": rng.random() < 0.5},
        "actions": value_query() | {"explore": rng.random() < 0.5},
        "q_values": value_query(),
        "routes": {"starts": points(2), "ends": points(2), "straighten": True},
        "set_walls": dict([rng.choice([("grid", grid), *walls.items()])]),
        "set_network": {"positions": points(3), "edges": [[0, 1], [1, 2]], "one_way": [0, 1]},
        "set_goal": {"position": here, "radius": 1.0, "reward": 1.0, "gamma": 0.9}
        | {"solver": rng.choice(["plan", "q-learning"])},
        "train": {"episodes": 3, "max_decisions": 20},
        "set_zone": dict([rng.choice(list(zones.items()))], price=rng.choice([None, 2.0])),
        "stuck": {"position": here, "target": there},
        "freeze": {"frozen": False},
    }


def altered(value, rng):
    """The value with one part, at any depth, replaced."""
    if isinstance(value, dict | list) and value and rng.random() < 0.9:
        copy = value.copy()
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        copy[key] = altered(value[key], rng)
        return copy
    return rng.choice(rng.choices([_NUMBERS, _ODDITIES, _ARRAYS], [12, 3, 1])[0])


def damaged(data, rng):
    place = rng.randrange(len(data))
    inserted = rng.choice([rng.randbytes(rng.randrange(4)), b"\xdd\xff\xff\xff\xff", b"[" * 2000])
    return data[:place] + inserted + data[place + rng.choice([0, 1, 1, len(data)]) :]


def tampered(data, rng):
    """An archive with sound checksums, in which one array has another value or length."""
    spec, state = archive.unpack(data)
    name = rng.choice([name for name, array in state.items() if array.size])
    array = state[name] = state[name].copy()
    field = rng.choice(array.dtype.names) if array.dtype.names else ...
    if field == "cursor":
        array[field][0] = damaged(array[field][0] + b".", rng)
        return archive.pack(spec, state), f"{name} has the cursor {array[field][0]}"
    if rng.random() < 0.2 or array[field].dtype.kind == "S":
        state[name] = rng.choice([array[:-1], array[:0], np.concatenate([array, array])])
        return archive.pack(spec, state), f"{name} resized to {len(state[name])}"
    place, number = rng.randrange(array[field].size), rng.choice([*_NUMBERS, np.nan, -np.inf])
    with np.errstate(all="ignore"):
        array[field].flat[place] = np.array(number).astype(array[field].dtype)
    return archive.pack(spec, state), f"{name}[{field}][{place}] = {number}"


class Round:
    """The life of one map. `history` holds what was sent, to reproduce a fault."""

    def __init__(self, server, seed):
        self.name = f"fuzz-{seed}"
        self.history = []
        self.statuses = []
        self._url = f"{server.url}/v1/maps/{self.name}"
        self._rng = random.Random(seed)
        self._spec = list(SPECS.values())[seed % len(SPECS)]

    def fill(self, spec=None):
        """Create the map, and give it nodes, a plan and a goal."""
        self._http("create", wire.to_msgpack(spec or self._spec))
        valid = bodies(self._spec["dim"], self._rng)
        if self._spec.get("visibility") == "walls":
            self._http("set_walls", wire.to_msgpack({"segments": [[[2, 0], [2, 3]]]}))
        for call in ("observe", "observe", "set_goal"):
            self._http(call, wire.to_msgpack(valid[call]))
        self._http("settle")

    def play(self, calls=30):
        rng = self._rng
        self._http("create", self._encoded(altered(self._spec, rng) if rng.random() < 0.5 else {}))
        if rng.random() < 0.8:
            self.fill()
        else:
            self._http("create", wire.to_msgpack(self._spec))
        with connect(f"ws{self._url[4:]}/stream", max_size=None) as socket:
            for turn in range(calls):
                self._one_call(socket)
                if turn == calls // 2:
                    self._reopen()
        self.remove()

    def remove(self):
        self._http("freeze", wire.to_msgpack({"frozen": False}))
        self._http("delete")

    def _one_call(self, socket):
        rng = self._rng
        valid = bodies(self._spec["dim"], rng)
        call = rng.choice(
            [*valid, *valid, "observe", "cover", "stats", "picture", "graph", "settle"]
        )
        body = valid.get(call, {})
        while rng.random() < 0.5:
            body = altered(body, rng)
        if rng.random() < 0.5:
            self._http(call, self._encoded(body))
            return
        frame = {"call": call, "item": "dock", "body": body}
        if rng.random() < 0.1:
            frame = altered(frame | {"ahead": [valid["observe"] | {"seq": 0}]}, rng)
        data = self._encoded(frame)
        self.history.append(("frame", data))
        socket.send(data.decode(errors="replace") if _is_json(data) else data)
        answer = socket.recv(HANG_SECONDS)
        answer = json.loads(answer) if isinstance(answer, str) else wire.from_msgpack(answer)
        self._check(answer.get("status", 200), answer.get("detail"))

    def _reopen(self):
        """Go on with the map as restored from its archive, which half the time is altered."""
        data = self._http("archive")
        if self.statuses[-1] == 200:
            if is_tampered := self._rng.random() < 0.5:
                data, change = tampered(data, self._rng)
                self.history.append(("tampered", change))
            self.remove()
            answer = self._http("restore", data)
            assert is_tampered or self.statuses[-1] == 200, answer

    def _encoded(self, body):
        data = wire.to_msgpack(body)
        if self._rng.random() < 0.3:
            data = json.dumps(body, default=lambda array: array.shape).encode()
        return damaged(data, self._rng) if self._rng.random() < 0.1 else data

    def _http(self, name, data=b""):
        call = CALLS[name]
        path = call.path.format(name="", goal="dock", zone="spill").removeprefix("/v1/maps/")
        self.history.append((name, data if name != "restore" else b""))
        reply = urllib3.request(
            call.method,
            self._url + path,
            body=data,
            headers={"Content-Type": wire.JSON if _is_json(data) else wire.MSGPACK},
            timeout=HANG_SECONDS,
            retries=False,
        )
        self._check(reply.status, reply.data)
        return reply.data

    def _check(self, status, detail):
        self.statuses.append(status)
        assert status < 500, f"{self.name}: {detail} after {self.history[-1]!r:.2000}"


def _is_json(data):
    return data.startswith((b"{", b"["))


def cap_memory(server, most=MEMORY_BYTES):
    """Return the cap that it had before."""
    _, hard = resource.getrlimit(resource.RLIMIT_AS)
    return resource.prlimit(server.process.pid, resource.RLIMIT_AS, (most, hard))[0]


def main(rounds, first_seed):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(Server(folder / "maps.db"))
        cap_memory(server)
        calls = faults = 0
        for seed in range(first_seed, first_seed + rounds):
            game, logged = Round(server, seed), len(server.log)
            try:
                game.play()
            except Exception as error:
                faults += 1
                changes = [what for step, what in game.history if step == "tampered"]
                print(f"Seed {seed} {changes}: {error!r:.600}\n{server.log[logged:][-900:]}")
                if not isinstance(error, AssertionError):  # a hang or a crash
                    print(f"The last call was {game.history[-1]!r:.600}")
                    server.kill()
                    server.start()
                    cap_memory(server)
            calls += len(game.statuses)
    print(f"{faults} faults in {calls:,} calls")
    return faults


if __name__ == "__main__":
    sys.exit(bool(main(*map(int, sys.argv[1:]))))
