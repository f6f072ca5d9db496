"""Outcome tables for row-NIM, Grundy's game and the octal games.

A position is a list of heap sizes in any order, or text such as "5+4+3" or "K(3,2)".
An outcome is the bit K: True when the player to move wins.
"""

from __future__ import annotations

import json
import operator
import os
from collections.abc import Iterable
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

__all__ = [
    "ConflictError",
    "DamagedError",
    "Error",
    "FileError",
    "FormatError",
    "InputError",
    "LimitError",
    "Move",
    "OutsideError",
    "Pattern",
    "Table",
    "build",
    "open",
    "rank",
    "solve",
    "unrank",
]


class Error(Exception):
    """Any failure of rownim's. The message names the cause and, where there is one, the remedy."""


class InputError(Error, ValueError):
    """A game, position or bound is malformed, or passes a limit."""


class OutsideError(Error, LookupError):
    """The position is not in the table."""


class FileError(Error, OSError):
    """The system refused a read or a write."""


class FormatError(Error):
    """The file is not a table, or has a newer format."""


class DamagedError(Error):
    """The file is a table, but fails a check."""


class ConflictError(Error):
    """The file holds something else, or another process is writing it."""


class LimitError(Error):
    """The work does not fit the disk or the memory."""


class Move(NamedTuple):
    """One heap, and the heaps that replace it, largest first."""

    heap: int
    leaves: tuple[int, ...]


class Pattern(NamedTuple):
    """A rule that a table's outcomes follow. Its status is "observed" or "proved"."""

    kind: str
    statement: str
    claim: str | None
    max_heap: int | None
    status: str
    support: int


def _whole(number: int, what: str, bits: int = 32) -> int:
    number = operator.index(number)
    if not 0 <= number < 1 << bits:
        raise InputError(f"{what} must be from 0 to 2^{bits} - 1, not {number}")
    return number


def _bound(number: int | None, what: str, bits: int = 32) -> int | None:
    return None if number is None else _whole(number, what, bits)


def _heaps(position: str | Iterable[int]) -> str | list[int]:
    return position if isinstance(position, str) else [_whole(heap, "a heap") for heap in position]


def _job(
    game: str, normal: bool, max_heap: int | None, path: str | os.PathLike[str] | None, memory: int | None, force: bool
) -> tuple[str, bool, int | None, str | None, int | None, bool]:
    if not isinstance(game, str):
        raise TypeError(f'a game is text, such as "0.77", not {type(game).__name__}')
    file = None if path is None else os.fspath(path)
    return game, bool(normal), _bound(max_heap, "max_heap"), file, _bound(memory, "memory", 64), bool(force)


class Table:
    """A flat table, a folded table, or exact rules; made by `open`, `build` and `solve`.

    `total` is None for rules, which hold for any number of heaps. `max_heap` is None where only the
    total bounds it. Threads can share a table.
    """

    def __init__(self, native: _native.Table) -> None:
        self._native = native
        self.game, self.code, self.play, self.kind, self.path, self.total, self.max_heap = native.describe()

    def __repr__(self) -> str:
        return f"<rownim.Table {self.game}, {self.play}, {self.kind}, total={self.total}, max_heap={self.max_heap}>"

    def info(self) -> dict[str, Any]:
        """What `rownim info --json` prints. For rules it has the period and the quotients."""
        info: dict[str, Any] = json.loads(self._native.info())
        return info

    def probe(self, position: str | Iterable[int]) -> bool:
        """Whether the player to move wins."""
        return self._native.wins(_heaps(position))

    def winning_moves(self, position: str | Iterable[int]) -> list[Move]:
        """Every move that leaves the opponent a loss: largest heap first, then fewest tokens taken."""
        return [Move(heap, tuple(leaves)) for heap, leaves in self._native.winning_moves(_heaps(position))]

    def probe_many(self, rows: ArrayLike, *, counts: bool = False) -> NDArray[np.bool_]:
        """K for each row of a matrix of integers, with the GIL released. A large one uses every core.

        A row holds heap sizes, padded with zeros; or with `counts`, the numbers of heaps of size
        1, 2, 3, ..., as in an exported npy file without its last column.
        """
        matrix = np.asarray(rows)
        if matrix.ndim != 2 or (matrix.dtype.kind not in "iu" and matrix.size > 0):
            raise InputError(f"the rows must be a matrix of integers, not {matrix.dtype} of shape {matrix.shape}")
        taken = matrix.dtype if matrix.dtype in (np.uint8, np.uint32) else np.dtype(np.int64)
        return self._native.probe_many(np.require(matrix, taken, ["C", "A"]), counts)

    def layer(self, total: int, *, packed: bool = False) -> NDArray[Any]:
        """K for each position of one total, by rank. `packed` gives eight to a byte, lowest bit first."""
        positions, data = self._native.layer(_whole(total, "a total"))
        return data if packed else np.unpackbits(data, count=positions, bitorder="little").view(np.bool_)

    def rank(self, position: str | Iterable[int]) -> int:
        """The same as `rownim.rank`: a rank does not depend on the table."""
        return rank(position)

    def unrank(self, total: int, rank: int) -> list[int]:
        """The same as `rownim.unrank`."""
        return unrank(total, rank)

    def patterns(self) -> list[Pattern]:
        """The rules that the outcomes follow, simplest first."""
        return [Pattern(*fields) for fields in self._native.patterns()]


def open(path: str | os.PathLike[str], *, game: str | None = None, normal: bool | None = None) -> Table:
    """Opens a table or a rules file. If `game` or `normal` is given, the file must agree with it."""
    return Table(_native.open(os.fspath(path), game, normal))


def build(
    game: str = "row-nim",
    total: int = 100,
    *,
    max_heap: int | None = None,
    normal: bool = False,
    folded: bool = False,
    path: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    memory: int | None = None,
    force: bool = False,
) -> Table:
    """Solves every position up to a total into a file, as `rownim build` does. `memory` is in bytes."""
    job = _job(game, normal, max_heap, path, memory, force)
    return Table(_native.build(job, _whole(total, "a total"), bool(folded), _bound(threads, "threads")))


def solve(
    game: str,
    *,
    max_heap: int | None = None,
    normal: bool = False,
    time: float | None = None,
    path: str | os.PathLike[str] | None = None,
    memory: int | None = None,
    force: bool = False,
) -> Table:
    """Finds exact rules for any number of heaps, as `rownim solve` does. `time` is in seconds.

    The result's `max_heap` says how far the proof goes, and is None for a solved game.
    """
    if time is not None and not 0 <= time < 1e12:
        raise InputError(f"the time must be a number of seconds, not {time}")
    job = _job(game, normal, max_heap, path, memory, force)
    return Table(_native.solve(job, None if time is None else timedelta(seconds=float(time))))


def rank(position: str | Iterable[int]) -> int:
    """A position's place in its layer, from 0."""
    return _native.rank(_heaps(position))


def unrank(total: int, rank: int) -> list[int]:
    """The heaps, largest first, of the position at a rank in a layer."""
    return _native.unrank(_whole(total, "a total"), _whole(rank, "a rank", 64))
