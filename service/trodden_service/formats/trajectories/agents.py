"""Untangle a log in which several agents take turns, without holding it in memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile

import numpy as np

from trodden_service.core.arrays import Ints
from trodden_service.formats.trajectories.table import Block

BLOCK_BYTES = 2**20


def one_agent_after_another(blocks: Iterable[Block], column: int) -> Iterator[Block]:
    """Agents come in the order they first appear, and each one's rows keep their order."""
    pieces: dict[float, list[tuple[int, int]]] = defaultdict(list)  # offsets and sizes on disk
    with TemporaryFile() as spool:
        for block in blocks:
            rows = np.column_stack([block.lines, block.values])
            for group in _groups(block, column):
                agent = float(block.values[group[0], column])
                pieces[agent].append((spool.tell(), spool.write(rows[group].data)))
        gathered = bytearray()
        in_order = [piece for agents_pieces in pieces.values() for piece in agents_pieces]
        for count, (offset, size) in enumerate(in_order, start=1):
            spool.seek(offset)
            gathered += spool.read(size)
            if len(gathered) >= BLOCK_BYTES or count == len(in_order):
                rows = np.frombuffer(gathered).reshape(-1, rows.shape[1])
                yield Block(rows[:, 0].astype(np.int64), rows[:, 1:])
                gathered = bytearray()


def _groups(block: Block, column: int) -> list[Ints]:
    """The rows of each agent in a block."""
    order = np.argsort(block.values[:, column], kind="stable")
    agents = block.values[order, column]
    groups = np.split(order, np.flatnonzero(agents[1:] != agents[:-1]) + 1)
    return sorted((group for group in groups if len(group)), key=lambda group: group[0])
