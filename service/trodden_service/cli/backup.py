"""`trodden backup`"""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import Annotated

import typer

from trodden import Conflict
from trodden_service.cli.options import Db, Json, Url, open_world, report
from trodden_service.core.state import State
from trodden_service.store import archive, fold
from trodden_service.store.maps import Store

Copy = tuple[str, str, State]  # a map's name, spec and arrays


def run(
    destination: Annotated[str, typer.Argument(help="A new SQLite file or an empty PostgreSQL.")],
    url: Url = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Copy every map into another database, while a server goes on using them.

    To restore, serve the copy or copy it back. This also moves maps from SQLite to PostgreSQL.
    """
    copies = _from_database(db) if db and not url else _from_server(url, db)
    first = list(islice(copies, 1))  # fail on the source before the destination is made
    with closing(Store(destination)) as store:
        if store.heads():
            raise Conflict(f"{store.database.name} has maps already: name a new database")
        for name, spec, state in chain(first, copies):
            store.create(name, spec, state)
            fold.fold(store.database, store.head(name).id)
        names = [head.name for head in store.heads()]
    report({"destination": store.database.name, "maps": names}, as_json)


def _from_database(db: str) -> Iterator[Copy]:
    with closing(Store(db, read_only=True)) as store:
        for listed in store.heads():
            head, state = store.load(listed.name)
            yield head.name, head.spec, state


def _from_server(url: str | None, db: str | None) -> Iterator[Copy]:
    with open_world(url, db) as world:
        for listed in world.maps():
            yield listed.name, *archive.unpack(world.map(listed.name).archive())
