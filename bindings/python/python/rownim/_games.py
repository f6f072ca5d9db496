"""What is asked of games and positions, with no table."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterable
from functools import lru_cache

from . import _arguments as given
from . import _native
from ._arguments import AnyGame, FilePath, NativeGame, Position, Watcher
from ._results import Genus, Move, NamedGame, NimValues, Survey, as_moves, as_winning_moves


def rank(position: Position) -> int:
    """A position's place among those of its total, from 0."""
    return _native.rank(given.heaps(position))


def unrank(total: int, rank: int) -> list[int]:
    """The heaps, largest first, of the position at a rank among those of a total."""
    return _native.unrank(given.whole(total, "a total"), given.whole(rank, "a rank", 64))


def games() -> list[NamedGame]:
    """The games that have names."""
    return [NamedGame(*named) for named in _native.named_games()]


def moves(game: AnyGame, position: Position) -> list[Move]:
    """Every distinct move: largest heap first, then fewest tokens taken."""
    heaps = given.heaps(position)
    return as_moves(_native.moves(given.game_for(game, heaps), heaps))


@lru_cache(maxsize=8)
def _kept_prober(game: NativeGame, normal: bool | None) -> _native.Prober:
    """A loop over positions then works out each nim value once."""
    return _native.Prober(game, normal)


def _prober(game: AnyGame, heaps: str | list[int], normal: bool | None) -> _native.Prober:
    native = given.game_for(game, heaps)
    # A function or a file may give other moves next time.
    may_change = callable(game) or (isinstance(native, str) and os.path.isfile(native))
    return (_native.Prober if may_change else _kept_prober)(native, given.is_normal(normal))


def probe(game: AnyGame, position: Position, normal: bool | None = None) -> bool:
    """Whether the player to move wins. A position that would take long raises `OutsideError`."""
    heaps = given.heaps(position)
    return _prober(game, heaps, normal).wins(heaps)


def winning_moves(game: AnyGame, position: Position, normal: bool | None = None) -> list[Move]:
    """Every move that leaves the opponent a loss. It reaches as far as `probe` does.

    Where they are too many to list, the result is a `SomeMoves`, and there is a warning.
    """
    heaps = given.heaps(position)
    return as_winning_moves(*_prober(game, heaps, normal).winning_moves(heaps))


def depth(game: AnyGame, position: Position, normal: bool | None = None) -> int:
    """The number of moves left when the winner hurries and the loser delays. It is for small positions."""
    heaps = given.heaps(position)
    return _prober(game, heaps, normal).best_play(heaps)[0]


def best_moves(game: AnyGame, position: Position, normal: bool | None = None) -> list[Move]:
    """All the fastest wins, or else all the longest defences. It reaches as far as `depth` does."""
    heaps = given.heaps(position)
    return as_moves(_prober(game, heaps, normal).best_play(heaps)[1])


def nim_values(
    game: AnyGame,
    to: int,
    *,
    misere: bool = False,
    threads: int | None = None,
    memory: int | None = None,
    progress: Watcher | None = None,
) -> NimValues:
    """The nim value of each heap from 0 to `to`, and their period if one shows.

    They are those of normal play, unless `misere` asks for each heap's misère nim value.
    """
    last = given.whole(to, "the last heap")
    run = given.run(progress, threads, memory)
    return NimValues(**_native.nim_values(given.game(game, last), last, bool(misere), run))


def genus(
    game: AnyGame, to: int, *, threads: int | None = None, memory: int | None = None, progress: Watcher | None = None
) -> list[Genus]:
    """The genus of each heap from 0 to `to`."""
    last = given.whole(to, "the last heap")
    found = _native.heap_genera(given.game(game, last), last, given.run(progress, threads, memory))
    return [Genus(*parts) for parts in found]


def survey(
    games: FilePath | Iterable[FilePath],
    *,
    normal: bool = False,
    path: FilePath | None = None,
    part: str | None = None,
    steps: int | None = None,
    memory: int | None = None,
    max_heap: int | None = None,
    time: float | None = None,
    force: bool = False,
    threads: int | None = None,
    progress: Watcher | None = None,
) -> Survey:
    """Runs the exact solver on many games: names, codes, files of them, or patterns such as "0.3?".

    `steps`, `memory`, `max_heap` and `time` are the budget for each game. With a `path`, the results
    are kept in that file as they come, and games that it already has are skipped. A `part` such as
    "2/8" takes one share of the games. A game that has a fault is left out, with a warning.
    """
    listed = [games] if isinstance(games, str | os.PathLike) or not isinstance(games, Iterable) else games
    names = [given.game_name(name) for name in listed]
    options = {
        "normal": bool(given.is_normal(normal)),
        "force": bool(force),
        "path": given.file(path),
        "part": None if part is None else str(part),
        "steps": given.bound(steps, "steps", 64),
        "memory": given.bound(memory, "memory", 64),
        "max_heap": given.bound(max_heap, "max_heap"),
        "time": given.seconds(time),
    }
    lines, summary, page = _native.survey(names, options, given.run(progress, threads))
    surveyed = Survey(map(json.loads, lines))
    surveyed.groups = json.loads(summary)["groups"]
    surveyed.failures = json.loads(summary)["failures"]
    surveyed.html = page
    for failure in surveyed.failures:
        warnings.warn(f"{failure['game']} was not surveyed: {failure['error']}", RuntimeWarning, stacklevel=2)
    return surveyed
