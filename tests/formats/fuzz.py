"""Damage good files at random, and require each reader to read them or refuse them clearly.

Run as `python tests/formats/fuzz.py ROUNDS SEED`. It caps its own memory and time.
"""

import io
import random
import resource
import signal
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

from trodden.errors import InvalidInput
from trodden_service.formats.movingai import read_scenarios
from trodden_service.formats.nav2 import read_nav2
from trodden_service.formats.occupancy import read_grid
from trodden_service.formats.trajectories import Wanted, open_track

MEMORY_BYTES = 2 * 2**30
SECONDS_A_FILE = 20

YAML = "image: %s\nresolution: 0.1\norigin: [0, 0, 0]\nfree_thresh: 0.2\noccupied_thresh: 0.6\n"
GRAPH = b"""{"features": [
{"properties": {"id": 0}, "geometry": {"type": "Point", "coordinates": [0.5, 1]}},
{"properties": {"id": 1}, "geometry": {"type": "Point", "coordinates": [2, 3]}},
{"properties": {"startid": 0, "endid": 1}, "geometry": {"type": "LineString"}}]}"""
SPLINTERS = [
    *(bytes([byte]) for byte in b"\0\xff\n\r\t ,;\"'#.-e[{(&*09"),
    *b"nan inf 1e999 1e308 99999999999 9999 null true \xe2\x80\xa8 \xd9\xa3".split(),
]


def read_track(path):
    with open_track(path, Wanted(actions=3)) as track:
        list(track.batches())


def read_picture(path):
    path.with_suffix(".yaml").write_text(YAML % path.name)
    read_grid(path.with_suffix(".yaml"))


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def samples():
    picture, rows = Image.fromarray(np.eye(6, dtype=np.uint8) * 255), np.eye(5, 2)
    log = b"episode,time,x,y,action,reward,done\n1,0.1,0.5,2,1,-1,false\n2,0.2,1.5,3,0,1,true\n"
    return {
        "a.pgm": (read_picture, saved(lambda file: picture.save(file, "PPM"))),
        "a.png": (read_picture, saved(lambda file: picture.save(file, "PNG"))),
        "a.bmp": (read_picture, saved(lambda file: picture.save(file, "BMP"))),
        "b.yaml": (read_grid, (YAML % "a.pgm").encode()),
        "a.map": (read_grid, b"type octile\nheight 2\nwidth 3\nmap\n.@.\nT..\n"),
        "a.scen": (read_scenarios, b"version 1\n0\ta.map\t3\t2\t0\t0\t2\t1\t3.5\n"),
        "a.geojson": (read_nav2, GRAPH),
        "a.csv": (read_track, log),
        "b.csv": (read_track, log.replace(b",", b";").replace(b".", b",")),
        "c.csv": (read_track, b'"time","robot","x","y"\n"2024-05-02T10:00:00Z","a","1","2"\n'),
        "tum.txt": (read_track, b"# t tx ty tz\n1.5 1 2 3 0 0 0 1\n2.5 2 2 3 0 0 0 1\n"),
        "kitti.txt": (read_track, b"1 0 0 4 0 1 0 5 0 0 1 6\n" * 3),
        "a.g2o": (read_track, b"VERTEX_SE2 0 1 2 3\nVERTEX_SE2 1 2 2 3\nEDGE_SE2 0 1 1 0 0\n"),
        "a.npy": (read_track, saved(lambda file: np.save(file, rows))),
        "a.npz": (read_track, saved(lambda file: np.savez_compressed(file, obs=rows, t=range(5)))),
    }


def damaged(content, generator):
    for _ in range(generator.randint(1, 3)):
        start = generator.randint(0, len(content))
        end = start + generator.choice([0, 1, 1, 1, 4, 40])
        piece = generator.choice([b"", generator.randbytes(1), content[start:end], *SPLINTERS])
        repeats = generator.choice([1] * 20 + [2, 100, 20_000])
        content = content[:start] + piece * repeats + content[end:]
    return content


def fuzz(rounds, seed, folder):
    generator, outcomes = random.Random(seed), Counter()
    for name, (read, content) in samples().items():
        for _ in range(rounds):
            (folder / name).write_bytes(broken := damaged(content, generator))
            signal.alarm(SECONDS_A_FILE)
            try:
                read(folder / name)
                outcomes["read"] += 1
            except InvalidInput:
                outcomes["refused"] += 1
            except Exception as error:
                error.add_note(f"{name}: {broken[:500]!r}")
                raise
        (folder / name).write_bytes(content)
        read(folder / name)
    return outcomes


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    warnings.simplefilter("error", RuntimeWarning)
    with tempfile.TemporaryDirectory() as scratch:
        print(fuzz(int(sys.argv[1]), int(sys.argv[2]), Path(scratch)))
