"""Tables: making them, and what is asked of them."""

from __future__ import annotations

import json
import math
import os
import warnings
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _arguments as given
from . import _games, _native, _rows
from ._arguments import AnyGame, FilePath, Layers, Position, Positions, Watcher
from ._errors import InputError
from ._game import Game
from ._results import (
    Comparison,
    Exported,
    Genus,
    Move,
    Pattern,
    Patterns,
    Progress,
    Verdict,
    as_moves,
    as_winning_moves,
)


class Table:
    """A flat table, a folded table, or exact rules; made by `open`, `build` and `solve`.

    `total` is None for rules, which hold for any number of heaps. `max_heap` is None where only the
    total bounds it. Threads can share a table, and it pickles as the path of its file.

    `patterns`, `check` and `export` can be kept to a range, by any of these together: `total`, the
    most tokens; `layer`, one total or a (first, last) pair; `max_heap`, the largest heap;
    `max_rows`, the most heaps; and `counts`, the most heaps of size 1, 2, ...
    """

    def __init__(self, native: _native.Table) -> None:
        if not isinstance(native, _native.Table):
            raise TypeError("to open a file, call rownim.open(path)")
        self._native = native
        described = native.describe()
        self.game: str = described["game"]
        self.code: str = described["code"]
        self.play: str = described["play"]
        self.kind: str = described["kind"]
        self.path: Path | None = described["path"]
        self.total: int | None = described["total"]
        self.max_heap: int | None = described["max_heap"]
        # The current folder may change, or be another in the process that unpickles it.
        self._absolute_path = None if self.path is None else os.fspath(self.path.absolute())

    def __repr__(self) -> str:
        return f"<rownim.Table {self.game}, {self.play}, {self.kind}, total={self.total}, max_heap={self.max_heap}>"

    def _repr_html_(self) -> str:
        title, _, details = self._native.text().partition("\n")
        return f'<b>{escape(title)}</b><pre style="white-space: pre-wrap">{escape(details)}</pre>'

    def __getstate__(self) -> tuple[str, str, bool]:
        if self._absolute_path is None:
            raise TypeError("a table pickles as its path, and these rules have no file; give `solve` a path")
        return self._absolute_path, self.code, self.play == "normal"

    def __setstate__(self, state: tuple[str, str, bool]) -> None:
        path, code, normal = state
        # The code of listed moves is only a fingerprint, and changes as their table grows.
        Table.__init__(self, _native.open(path, None if code.startswith("moves-") else code, normal))

    def info(self) -> dict[str, Any]:
        """The bounds, and the positions and losses of each layer. For rules: the period and the quotients."""
        info: dict[str, Any] = json.loads(self._native.info())
        return info

    def probe(self, position: Position) -> bool:
        """Whether the player to move wins."""
        return self._native.wins(given.heaps(position))

    def winning_moves(self, position: Position) -> list[Move]:
        """Every move that leaves the opponent a loss: largest heap first, then fewest tokens taken.

        Where they are too many to list, the result is a `SomeMoves`, and there is a warning.
        """
        return as_winning_moves(*self._native.winning_moves(given.heaps(position)))

    def probe_many(self, rows: Positions, *, counts: bool | None = None) -> NDArray[np.bool_]:
        """`probe` for each of many positions. A large batch uses every core.

        They are a list of positions, or a matrix of heap sizes padded with zeros, which is far
        quicker. With `counts`, a row holds the numbers of heaps of size 1, 2, 3, ..., as in an
        exported npy file without its last column. A data frame's columns say what they hold:
        `heaps`; h1, h2, ...; c1, c2, ...; or `total` and `rank`. With other names, give `counts`.
        """
        return self._native.probe_many(_rows.rows(rows, counts))

    def winning_moves_many(self, rows: Positions, *, counts: bool | None = None) -> list[list[Move]]:
        """`winning_moves` for each of many positions, which are given as to `probe_many`."""
        return self._native.winning_moves_many(_rows.rows(rows, counts), Move)

    def layer(self, total: int, *, packed: bool = False) -> NDArray[Any]:
        """The outcome of each position of one total, by rank. `packed` gives eight to a byte, lowest bit first."""
        positions, data = self._native.layer(given.whole(total, "a total"))
        return data if packed else np.unpackbits(data, count=positions, bitorder="little").view(np.bool_)

    def depth(self, position: Position) -> int:
        """The number of moves left under best play. This and the next three need a table built with `depth`."""
        return self._native.depth(given.heaps(position))

    def best_moves(self, position: Position) -> list[Move]:
        """All the fastest wins, or else all the longest defences."""
        return as_moves(self._native.best_moves(given.heaps(position)))

    def best_moves_many(self, rows: Positions, *, counts: bool | None = None) -> list[list[Move]]:
        """`best_moves` for each of many positions, which are given as to `probe_many`."""
        return self._native.best_moves_many(_rows.rows(rows, counts), Move)

    def depth_many(self, rows: Positions, *, counts: bool | None = None) -> NDArray[np.uint32]:
        """`depth` for each of many positions, which are given as to `probe_many`."""
        return self._native.depth_many(_rows.rows(rows, counts))

    def depths(self, total: int) -> NDArray[np.unsignedinteger[Any]]:
        """The depth of each position of one total, by rank, in the smallest type that holds them."""
        return self._native.depths(given.whole(total, "a total"))

    def genus(self, position: Position) -> Genus:
        """The genus of a position. This and the next need a table built with `genus`."""
        return Genus(*self._native.genus(given.heaps(position)))

    def misere_value_many(self, rows: Positions, *, twos: int = 0, counts: bool | None = None) -> NDArray[np.uint32]:
        """The misère nim value of each of many positions, beside so many Nim heaps of two."""
        return self._native.misere_value_many(_rows.rows(rows, counts), given.whole(twos, "twos"))

    def positions(self, total: int) -> NDArray[np.uint16]:
        """The positions of one total, by rank: a row each, largest heap first, padded with zeros."""
        total = given.whole(total, "a total")
        rows, heaps = self._native.positions(total)
        return heaps.reshape(rows, total)

    def rank(self, position: Position) -> int:
        """The same as `rownim.rank`: a rank does not depend on the table."""
        return _games.rank(position)

    def unrank(self, total: int, rank: int) -> list[int]:
        """The same as `rownim.unrank`."""
        return _games.unrank(total, rank)

    def patterns(
        self,
        *,
        time: float | None = None,
        total: int | None = None,
        layer: Layers | None = None,
        max_heap: int | None = None,
        max_rows: int | None = None,
        counts: Iterable[int] | None = None,
        threads: int | None = None,
        progress: Watcher | None = None,
    ) -> Patterns:
        """The rules that the outcomes follow, simplest first. Proofs get `time` seconds, by default 3."""
        bounds = given.bounds(total, layer, max_heap, max_rows, counts)
        found = self._native.patterns(bounds, given.seconds(time), given.run(progress, threads))
        return Patterns(Pattern(**fields) for fields in found)

    def check(
        self,
        claim: str,
        *,
        prove: bool = False,
        time: float | None = None,
        counterexamples: int = 10,
        total: int | None = None,
        layer: Layers | None = None,
        max_heap: int | None = None,
        max_rows: int | None = None,
        counts: Iterable[int] | None = None,
        threads: int | None = None,
        progress: Watcher | None = None,
    ) -> Verdict:
        """Tests a claim, such as "max < 2 || loss == (xor == 0)", on every position in range.

        With `prove`, it is decided for any number of heaps up to `max_heap`, within about `time`
        seconds, by default 60. Up to so many `counterexamples` are listed, from the million positions that start
        with the first.
        """
        bounds = given.bounds(total, layer, max_heap, max_rows, counts)
        proof = bool(prove), given.seconds(time)
        most = given.whole(counterexamples, "counterexamples")
        found = self._native.check(claim, bounds, proof, most, given.run(progress, threads))
        if found.pop("tested_infinitely"):
            found["tested"] = math.inf
        return Verdict(**found)

    def compare(
        self,
        other: Table,
        *,
        total: int | None = None,
        max_heap: int | None = None,
        threads: int | None = None,
        progress: Watcher | None = None,
    ) -> Comparison:
        """Whether another table, of any kind, game or play, has the same outcomes where both reach."""
        if not isinstance(other, Table):
            raise InputError(f"a table is compared with another table, not {other!r}; see rownim.open")
        bounds = given.bound(total, "a total"), given.bound(max_heap, "max_heap")
        report, text = self._native.compare(other._native, *bounds, given.run(progress, threads))
        found = json.loads(report)
        differences = [int(layer["differences"]) for layer in found["layers"]]
        return Comparison(found["first_difference"], differences, found["at_every_total"], text)

    def verify(
        self,
        deep: bool = False,
        *,
        seed: int | None = None,
        strict: bool = False,
        threads: int | None = None,
        progress: Watcher | None = None,
    ) -> bool:
        """Whether the table is sound: every checksum passes, or rules pass their proof.

        `deep` also derives outcomes again from the rules of the game: all of a small table, and a
        seeded sample of a large one. With `strict`, a fault is raised as an exception that says
        what it is, and a table whose build was stopped short is a fault too.
        """
        if seed is not None and not deep:
            raise InputError("only a deep check has a seed; ask for one with deep=True")
        seed = given.whole(seed or 0, "the seed", 64)
        return self._native.verify(bool(deep), seed, bool(strict), given.run(progress, threads))

    def export(
        self,
        path: FilePath,
        *,
        format: str | None = None,
        columns: str | Iterable[str] = (),
        only: Literal["wins", "losses"] | None = None,
        where: str | None = None,
        sample: int | None = None,
        seed: int | None = None,
        balanced: bool = False,
        sequence: Literal["losses", "heaps"] | None = None,
        from_: int | None = None,
        force: bool = False,
        total: int | None = None,
        layer: Layers | None = None,
        max_heap: int | None = None,
        max_rows: int | None = None,
        counts: Iterable[int] | None = None,
        threads: int | None = None,
        progress: Watcher | None = None,
    ) -> Exported:
        """Writes outcomes for other tools, as csv, jsonl, parquet, npy, bits, bfile or bytes.

        The file's extension names the format, unless `format` does. `only` and the claim `where`
        pick positions, and `sample` draws so many of those, with equal wins and losses if it is
        `balanced`. `sequence` and `from_` say what a b-file lists. Only `force` replaces a table
        or another result of rownim's.
        """
        options = {
            "format": format,
            "columns": columns.split(",") if isinstance(columns, str) else list(columns),
            "only_wins": None if only is None else given.one_of(only, "only", "wins", "losses") == "wins",
            "claim": where,
            "sample": given.bound(sample, "the sample", 64),
            "force": bool(force),
            "seed": given.bound(seed, "the seed", 64),
            "balanced": bool(balanced),
            "sequence": sequence,
            "first_index": given.bound(from_, "from_"),
        }
        bounds = given.bounds(total, layer, max_heap, max_rows, counts)
        rows, size, shortfall = self._native.export(os.fspath(path), bounds, options, given.run(progress, threads))
        if shortfall is not None:
            warnings.warn(shortfall, RuntimeWarning, stacklevel=2)
        return Exported(Path(path), rows, size)

    def convert(
        self,
        path: FilePath,
        to: Literal["flat", "folded"],
        *,
        total: int | None = None,
        force: bool = False,
        threads: int | None = None,
        memory: int | None = None,
        progress: Watcher | None = None,
    ) -> Table:
        """Writes the table again as a flat or a folded one, up to `total`, and opens that."""
        folded = given.one_of(to, "to", "flat", "folded") == "folded"
        run = given.run(progress, threads, memory)
        return Table(self._native.convert(os.fspath(path), folded, given.bound(total, "a total"), bool(force), run))


def open(path: FilePath, *, game: FilePath | Game | None = None, normal: bool | None = None) -> Table:
    """Opens a table or a rules file. If `game` or `normal` is given, the file must agree with it."""
    return Table(
        _native.open(os.fspath(path), None if game is None else given.game(game, None), given.is_normal(normal))
    )


def build(
    game: AnyGame = "row-nim",
    total: int | None = None,
    *,
    max_heap: int | None = None,
    normal: bool | None = None,
    folded: bool = False,
    depth: bool = False,
    genus: bool = False,
    engine: Literal["auto", "bits", "diagram"] = "auto",
    path: FilePath | None = None,
    threads: int | None = None,
    memory: int | None = None,
    force: bool = False,
    progress: Watcher | None = None,
) -> Table:
    """Solves every position of up to `total` tokens into a file, or resumes or extends one.

    With `depth` it stores how long each game lasts, and with `genus` the genus of each position.
    The file is named after the game, unless `path` is given. `memory` is in bytes. Every
    `engine` gives the same table. The last call of `progress` has `done` equal to `of`.
    """
    if total is None:
        raise InputError("say how far to build, with total=...")
    if depth and (folded or genus):
        raise InputError("a table of depths is neither folded nor one of genera")
    kind = "depth" if depth else "genus" if genus else "folded" if folded else "flat"
    total = given.whole(total, "a total")
    largest_heap = max(1, min(total, given.bound(max_heap, "max_heap") or total))
    job = given.job(given.game(game, largest_heap), normal, max_heap, path, force)
    run = given.run(progress, threads, memory)
    table = Table(_native.build(job, total, kind, engine, run))
    if progress is not None:
        positions = int(table.info()["positions"])
        progress(Progress(positions, positions, "finished"))
    return table


def solve(
    game: AnyGame = "row-nim",
    *,
    max_heap: int | None = None,
    normal: bool | None = None,
    time: float | None = None,
    path: FilePath | None = None,
    memory: int | None = None,
    force: bool = False,
    progress: Watcher | None = None,
) -> Table:
    """Finds exact rules for any number of heaps. It stops at `max_heap`, or after `time` seconds.

    The result's `max_heap` says how far the proof goes, and is None for a solved game.
    """
    job = given.job(given.game(game, given.bound(max_heap, "max_heap")), normal, max_heap, path, force)
    return Table(_native.solve(job, given.seconds(time), given.run(progress, memory=memory)))
