import itertools

import pytest

import trodden


@pytest.fixture(scope="package")
def new_map(tmp_path_factory):
    """Make a navigation map, by default in the plane and of radius 1."""
    numbers = itertools.count()
    with trodden.connect(tmp_path_factory.mktemp("navigation") / "maps.db") as world:

        def make(**spec):
            spec = {"kind": "navigation", "dim": 2, "radius": 1.0} | spec
            return world.create_map(f"map-{next(numbers)}", **spec)

        yield make
