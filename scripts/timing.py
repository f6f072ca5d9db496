"""Timing whole processes."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass
class Run:
    seconds: float
    megabytes: float
    processor_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def timed(*command: object, kernel: str = "") -> Run:
    """The time of a process, and its peak resident memory."""
    words, quiet = [str(word) for word in command], subprocess.DEVNULL
    started = time.perf_counter()
    process = subprocess.Popen(words, stdout=quiet, stderr=quiet, env=os.environ | {"ROWNIM_KERNEL": kernel})
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(words)}")
    return Run(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime)


def in_turn(rounds: int, works: Sequence[Callable[[], Run]]) -> list[Run]:
    """The median of each work's runs. They take turns, so that a slow minute falls on them all."""
    runs = [[work() for work in works] for _ in range(rounds)]
    return [
        Run(
            statistics.median(run.seconds for run in same),
            max(run.megabytes for run in same),
            statistics.median(run.processor_seconds for run in same),
        )
        for same in zip(*runs, strict=True)
    ]
