"""The benchmarks check their own answers, so a small run of them tests every way in."""

import numpy as np

from benchmarks import chores, steps
from benchmarks.specimens import Specimen
from benchmarks.ways import WAYS, each_way


def test_every_way_in_takes_every_call_and_gives_the_same_answers(monkeypatch):
    monkeypatch.setattr(steps, "race", lambda runners, rounds: dict.fromkeys(runners, 1))
    specimen = Specimen(dim=2, nodes=300)
    with specimen.copies(2) as files, each_way(*files) as worlds:
        maps = {way: world.map("field") for way, world in worlds.items()}
        paths = [specimen.rover(seed=1).walk(100)] * len(WAYS)
        assert len(list(steps.navigating("", maps, paths))) == 5
        positions = maps["Embedded"].picture().positions
        for world in worlds.values():
            for _, chore in chores.chores(world, "twin"):
                chore()
            assert [listing.name for listing in world.maps()] == ["field"]
            np.testing.assert_allclose(
                world.map("field").picture().positions[:300], positions[:300], atol=0.5
            )
