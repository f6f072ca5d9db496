import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command in an empty folder, and gives what it prints."""
    monkeypatch.chdir(tmp_path)
    return lambda line: subprocess.check_output([ROOT / "target/debug/rownim", *line.split()])
