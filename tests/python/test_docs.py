"""Runs the pages' examples in order, and compares what they print where the page shows it."""

import os
import re
import subprocess
import sys

import pytest


@pytest.mark.parametrize("page", ["tutorial", "proofs", "recipes", "folded"])
def test_the_examples_run(root, tmp_path, page):
    environment = os.environ | {"PATH": f"{root}/target/debug:{os.environ['PATH']}"}
    blocks = re.findall(r"```(console|python)\n(.*?)```", (root / f"docs/{page}.md").read_text(), re.DOTALL)
    assert blocks
    for language, block in blocks:
        if language == "python":
            subprocess.run([sys.executable, "-c", block], cwd=tmp_path, check=True)
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE):
            ran = subprocess.run(command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True)
            assert ran.returncode == ("# status 1" in command), f"{command}: {ran.stderr}"
            assert not shown or ran.stdout == shown, command
