"""Create the first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "maps",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("spec", sa.Text, nullable=False),
        sa.Column("version", sa.BigInteger, nullable=False),
        sqlite_autoincrement=True,
    )
    _table_of_maps(
        "journal",
        sa.Column("version", sa.BigInteger, primary_key=True),
        sa.Column("changes", sa.LargeBinary, nullable=False),
    )
    _table_of_maps("folds", sa.Column("version", sa.BigInteger, nullable=False))
    _table_of_maps(
        "chunks",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("first_row", sa.BigInteger, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    _table_of_maps(
        "nodes",
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(axis, sa.Double) for axis in "xyz"),
        sa.Column("further_axes", sa.LargeBinary),
        sa.Column("visits", sa.BigInteger, nullable=False),
        rowid=False,
    )
    _table_of_maps(
        "edges",
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(end, sa.Integer, nullable=False) for end in ("source", "target")),
        sa.Column("length", sa.Double),
        *(sa.Column(flag, sa.Boolean, nullable=False) for flag in ("long", "one_way")),
        rowid=False,
    )


def _table_of_maps(name: str, *columns: sa.schema.SchemaItem, rowid: bool = True) -> None:
    map_id = sa.Column("map_id", sa.Integer, primary_key=True, autoincrement=False)
    op.create_table(name, map_id, *columns, sqlite_with_rowid=rowid)
