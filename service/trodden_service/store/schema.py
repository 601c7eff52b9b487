"""The tables. A map is its `chunks` with its `journal` applied on top, in order of version.

`nodes` and `edges` are for users to query. The fold keeps them in step with the chunks.
"""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

REVISION = "0001"  # the newest migration
VERSION_TABLE = "trodden_version"

metadata = MetaData()

maps = Table(
    "maps",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("spec", Text, nullable=False),
    Column("version", BigInteger, nullable=False),
    sqlite_autoincrement=True,  # no id is used twice, so a late commit cannot reach a new map
)

journal = Table(
    "journal",
    metadata,
    Column("map_id", Integer, primary_key=True),
    Column("version", BigInteger, primary_key=True),
    Column("changes", LargeBinary, nullable=False),
)

# The version up to which each map has been folded, or is being.
folds = Table(
    "folds",
    metadata,
    Column("map_id", Integer, primary_key=True, autoincrement=False),
    Column("version", BigInteger, nullable=False),
)

chunks = Table(
    "chunks",
    metadata,
    Column("map_id", Integer, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("first_row", BigInteger, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

nodes = Table(
    "nodes",
    metadata,
    Column("map_id", Integer, primary_key=True),
    Column("id", Integer, primary_key=True),
    Column("x", Double),
    Column("y", Double),
    Column("z", Double),
    Column("further_axes", LargeBinary),  # little-endian float64
    Column("visits", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

edges = Table(
    "edges",
    metadata,
    Column("map_id", Integer, primary_key=True),
    Column("id", Integer, primary_key=True),
    Column("source", Integer, nullable=False),
    Column("target", Integer, nullable=False),
    Column("length", Double),
    Column("long", Boolean, nullable=False),
    Column("one_way", Boolean, nullable=False),
    sqlite_with_rowid=False,
)
