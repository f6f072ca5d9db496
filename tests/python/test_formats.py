"""Each export, read back with the tools that people use, and the flat format, read from its page."""

import json
import runpy
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest


def misere_nim(heaps):
    return int(len(heaps) % 2 == 0 if max(heaps, default=0) < 2 else np.bitwise_xor.reduce(heaps) != 0)


def test_every_format_holds_the_same_rows(cli):
    cli("build --total 22 -o t")
    for name in "out.csv", "out.jsonl", "out.parquet", "out.npy":
        cli(f"export t -o {name}")
    csv = pd.read_csv("out.csv", dtype={"heaps": str})
    heaps = [[int(heap) for heap in text.split("+") if heap != "0"] for text in csv.heaps]
    rows = list(zip(csv.total, csv["rank"], heaps, csv.k, strict=True))
    assert len(rows) == 4508 and all(k == misere_nim(heaps) and total == sum(heaps) for total, _, heaps, k in rows)

    for frame in pd.read_json("out.jsonl", lines=True), pd.read_parquet("out.parquet"):
        assert list(zip(frame.total, frame["rank"], map(list, frame.heaps), frame.k, strict=True)) == rows
    for name in "out.parquet", "out.jsonl":
        assert duckdb.sql(f"select total, rank, heaps, k from '{name}'").fetchall() == rows
    assert duckdb.sql("select sum(k) from 'out.csv'").fetchall() == [(csv.k.sum(),)]
    assert np.load("out.npy").tolist() == [[row.count(size) for size in range(1, 23)] + [k] for *_, row, k in rows]

    metadata = pq.read_metadata("out.parquet").metadata
    assert [metadata[key] for key in (b"game", b"play", b"total", b"max_heap")] == [
        b"row-nim",
        b"misere",
        b"22",
        b"null",
    ]
    bits = np.unpackbits(np.frombuffer(cli("export t --format bits --layer 22"), np.uint8), bitorder="little")
    assert bits.tolist() == csv.k[csv.total == 22].tolist() + [0] * 6
    cli("export t -o b.txt")
    assert np.loadtxt("b.txt", dtype=int).tolist() == [[n, sum(csv.k[csv.total == n] == 0)] for n in range(23)]


def test_the_essays_rectangle(cli):
    cli("build --counts 1000,1000 -o t")
    for name in "k.csv", "k.parquet", "k.npy":
        cli(f"export t --counts 1000,1000 -o {name}")
    matrix = np.load("k.npy")
    n, m, k = matrix.T
    assert len(matrix) == 1001**2 and np.array_equal(k == 0, np.where(m == 0, n % 2 == 1, (n % 2 == 0) & (m % 2 == 0)))
    for frame in pd.read_csv("k.csv"), pd.read_parquet("k.parquet"):
        assert list(frame.columns) == ["c1", "c2", "k"] and np.array_equal(frame, matrix)


def test_an_export_with_no_rows_is_a_whole_file(cli):
    cli("build --total 5 -o t")
    for name in "none.parquet", "none.npy":
        cli(f"export t --where false -o {name}")
    assert pq.read_table("none.parquet").num_rows == 0 and np.load("none.npy").shape == (0, 6)


@pytest.mark.parametrize("bounds", ["kayles --total 60", "4.7 --normal --total 90 --max-heap 4", "0.07 --total 0"])
def test_the_numpy_reader_agrees_with_the_binary(cli, root, bounds):
    reader = runpy.run_path(str(root / "scripts/read_table.py"))["FlatTable"]
    info, table = json.loads(cli(f"build {bounds} -o t --json")), reader("t")
    assert (table.code, table.play, table.total) == (info["code"], info["play"], info["total"])
    layers = [np.packbits(table.layer(total), bitorder="little").tobytes() for total in range(table.total + 1)]
    assert b"".join(layers) == cli("export t --format bits") and table.starts[-1] == Path("t").stat().st_size
    for row in map(json.loads, cli("export t --sample 50 --format jsonl").splitlines()):
        assert table.k(row["heaps"]) == row["k"]
    data = bytearray(Path("t").read_bytes())
    data[table.starts[-2]] ^= 1
    Path("damaged").write_bytes(data)
    with pytest.raises(ValueError, match="damaged"):
        reader("damaged").layer(table.total)
