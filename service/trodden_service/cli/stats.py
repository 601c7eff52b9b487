"""`trodden stats`"""

from trodden_service.cli.options import Db, Json, MapName, Url, open_world, report


def run(name: MapName, url: Url = None, db: Db = None, as_json: Json = False) -> None:
    """Show a map's statistics."""
    with open_world(url, db, create=False) as world:
        report(world.map(name).stats(), as_json)
