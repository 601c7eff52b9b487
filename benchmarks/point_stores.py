"""What users would build instead: "find the nearest point, and insert if it is farther than 1"."""

import math
import sqlite3
from pathlib import Path

import numpy as np
import psycopg

_OBSERVE = """
CREATE FUNCTION observe(xs float8[], ys float8[]) RETURNS int[] LANGUAGE plpgsql AS $$
DECLARE here point; node int; distance float8; found_nodes int[];
BEGIN
    FOR i IN 1 .. cardinality(xs) LOOP
        here := point(xs[i], ys[i]);
        SELECT id, place <-> here INTO node, distance FROM nodes ORDER BY place <-> here LIMIT 1;
        IF distance > 1 THEN
            INSERT INTO nodes (place) VALUES (here) RETURNING id INTO node;
        END IF;
        found_nodes[i] := node;
    END LOOP;
    RETURN found_nodes;
END $$
"""


class Gist:
    """One connection to PostgreSQL. A batch is one call of a stored function, and one commit."""

    def __init__(self, url: str) -> None:
        self._db = psycopg.connect(url, autocommit=True, prepare_threshold=0)
        self._cursor = self._db.cursor(binary=True)

    def load(self, nodes: np.ndarray) -> None:
        self._db.execute(
            "CREATE TABLE nodes (id int GENERATED ALWAYS AS IDENTITY (MINVALUE 0), place point)"
        )
        with self._db.cursor().copy("COPY nodes (place) FROM STDIN") as copy:
            copy.write("".join(f"({x!r},{y!r})\n" for x, y in nodes.tolist()))
        for statement in ("CREATE INDEX ON nodes USING gist (place)", "ANALYZE", _OBSERVE):
            self._db.execute(statement)

    def observe(self, positions: np.ndarray) -> list[int]:
        axes = np.atleast_2d(positions).T.tolist()
        return self._cursor.execute("SELECT observe(%b, %b)", axes).fetchall()[0][0]

    def nearest(self, position: np.ndarray) -> int:
        query = "SELECT id FROM nodes ORDER BY place <-> point(%b, %b) LIMIT 1"
        return self._cursor.execute(query, position.tolist()).fetchall()[0][0]

    def close(self) -> None:
        self._db.close()


class RTree:
    """SQLite in this process, as durable as Trodden. A batch is one commit."""

    def __init__(self, path: Path, nodes: np.ndarray) -> None:
        self._db = sqlite3.connect(path)
        self._db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -100000;"
            "CREATE VIRTUAL TABLE nodes USING rtree(id, x0, x1, y0, y1, +x, +y)"
        )
        self._count = 0
        with self._db:
            for x, y in nodes.tolist():
                self._insert(x, y)

    def observe(self, positions: np.ndarray) -> list[int]:
        with self._db:
            return [self._observe(x, y) for x, y in positions.tolist()]

    def close(self) -> None:
        self._db.close()

    def _observe(self, x: float, y: float) -> int:
        near = "SELECT id, x, y FROM nodes WHERE x1 >= ? AND x0 <= ? AND y1 >= ? AND y0 <= ?"
        rows = self._db.execute(near, (x - 1, x + 1, y - 1, y + 1))
        found = [(math.hypot(node_x - x, node_y - y), node) for node, node_x, node_y in rows]
        distance, node = min(found, default=(math.inf, -1))
        return node if distance <= 1 else self._insert(x, y)

    def _insert(self, x: float, y: float) -> int:
        row = self._count, x, x, y, y, x, y
        self._db.execute("INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        self._count += 1
        return self._count - 1
