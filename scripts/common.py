"""What the scripts share: the release binary, a folder for big files, and data/."""

import csv
import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "data"
TARGET = ROOT / "target"


@cache
def binary() -> Path:
    subprocess.run(["cargo", "build", "--release", "--quiet", "--target-dir", TARGET], cwd=ROOT, check=True)
    return TARGET / "release" / "rownim"


def output(*arguments: object) -> bytes:
    """What a rownim command prints. A failure ends the script."""
    return subprocess.run([binary(), *map(str, arguments)], stdout=subprocess.PIPE, check=True).stdout


def report(*arguments: object) -> Any:
    return json.loads(output(*arguments, "--json"))


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder on the project's disk, removed afterwards. The system's may be in memory."""
    TARGET.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=TARGET) as folder:
        yield Path(folder)


def rows(name: str) -> list[dict[str, str]]:
    with (DATA / name).open(newline="") as file:
        return list(csv.DictReader(file))
