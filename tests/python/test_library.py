"""Everything that the command does, from Python."""

import multiprocessing
import pickle
import shutil
import threading
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rownim


@pytest.fixture
def table(cli):
    return rownim.build("kayles", 30, path="k.rnt")


def test_the_version_is_the_packages():
    assert rownim.__version__ == version("rownim")


def test_progress_is_told_on_the_calling_thread_and_can_stop_a_build(cli):
    seen = []
    rownim.build(total=85, path="t", progress=lambda progress: seen.append((threading.current_thread(), progress)))
    assert {thread for thread, _ in seen} == {threading.current_thread()}
    assert seen[-1][1].done == seen[-1][1].of == rownim.open("t").info()["positions"]
    with pytest.raises(ZeroDivisionError):
        rownim.build("0.6", 118, path="stopped", progress=lambda _: 1 / 0)
    assert rownim.open("stopped").total < 118


def work_in_parallel(table):
    wins = table.probe_many(table.positions(30))
    return int(wins.sum()), table.check("win || loss").holds, table.verify(deep=True), len(table.layer(30))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_table_works_in_another_process(table, method):
    expected = work_in_parallel(table)
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(work_in_parallel, [table] * 2).get(timeout=60) == [expected] * 2


def test_a_table_pickles_as_its_path(table, monkeypatch):
    pickled = pickle.dumps(table)
    monkeypatch.chdir("/")
    assert len(pickled) < 500 and pickle.loads(pickled).probe([20]) is False
    with pytest.raises(TypeError, match="no file"):
        pickle.dumps(rownim.solve("kayles"))


def test_check_lists_counterexamples_and_proves(table):
    verdict = table.check("heaps != 1 || win")
    assert not verdict and not verdict.holds and verdict.counterexamples == [[1], [4], [9], [12], [20]]
    assert not table.check("c2 != 1 || win", max_heap=2).proved
    assert table.check("c2 != 1 || win", max_heap=2, prove=True).proved
    with pytest.raises(rownim.InputError, match="max_heap=") as error:
        table.check("win || loss", prove=True)
    assert "--" not in str(error.value)


def test_verify_is_false_for_a_damaged_table(table):
    assert table.verify() is True and table.verify(deep=True) is True
    data = bytearray(Path("k.rnt").read_bytes())
    data[-200] ^= 1
    Path("damaged").write_bytes(data)
    assert rownim.open("damaged").verify() is False
    with pytest.raises(rownim.DamagedError, match="layer 30"):
        rownim.open("damaged").verify(strict=True)


def test_exports_and_conversions_are_the_commands(table, cli):
    assert table.export("k.csv", total=10).rows == 139
    assert Path("k.csv").read_bytes() == cli("export k.rnt --total 10")
    folded = table.convert("k.rnf", to="folded")
    cli("build kayles --total 30 --folded -o built")
    assert folded.kind == "folded" and Path("k.rnf").read_bytes() == Path("built").read_bytes()
    with pytest.raises(rownim.ConflictError, match="force=True"):
        table.convert("built", to="flat")


@pytest.mark.parametrize(("name", "read"), [("s.csv", pd.read_csv), ("s.parquet", pd.read_parquet)])
def test_a_balanced_sample_with_chosen_columns(table, name, read):
    table.export(name, sample=200, seed=3, balanced=True, columns=["k", "total", "rank"])
    frame = read(name)
    assert list(frame.columns) == ["k", "total", "rank"] and frame.k.sum() == 100
    assert len(frame.drop_duplicates()) == 200
    assert all(table.probe(rownim.unrank(total, rank)) == k for k, total, rank in frame.itertuples(index=False))


def test_batches_take_positions_of_any_length(table):
    positions = [[], [20], [5, 4, 3], "K(3,2)", (1, 1)]
    assert table.probe_many(positions).tolist() == [table.probe(position) for position in positions]
    assert table.winning_moves_many(positions) == [table.winning_moves(position) for position in positions]
    assert table.probe_many([]).tolist() == [] and table.probe_many([[]]).tolist() == [True]
    assert table.positions(4).tolist() == [[1, 1, 1, 1], [2, 1, 1, 0], [2, 2, 0, 0], [3, 1, 0, 0], [4, 0, 0, 0]]
    assert table.positions(0).shape == (1, 0)
    assert np.array_equal(table.probe_many(table.positions(25)), table.layer(25))


def test_games_need_no_table(table):
    assert rownim.nim_values("kayles", 6).values.tolist() == [0, 1, 2, 3, 1, 4, 3]
    assert rownim.nim_values("kayles", 200).period == 12
    assert rownim.moves("kayles", [3, 3]) == [rownim.Move(3, leaves) for leaves in [(2,), (1, 1), (1,)]]
    assert rownim.probe("kayles", [1], normal=True) is True and rownim.probe("kayles", [1]) is False
    assert rownim.winning_moves("kayles", [9, 4, 3]) == table.winning_moves([9, 4, 3])
    assert [(entry["code"], entry["status"]) for entry in rownim.survey(["0.3", "kayles"])] == [
        ("0.3", "solved"),
        ("0.77", "solved"),
    ]
    tree = rownim.tree("grundy", [7], normal=True)
    assert (tree.wins, tree.nodes) == (False, 24) and "<svg" in tree._repr_svg_()
    assert rownim.graph([("a", "b"), ("a", "c"), ("b", "c")]).positions["a"]["nim_value"] == 2


def test_a_pattern_says_where_it_fails(cli):
    table = rownim.build("officers", 24, path="t")
    patterns = table.patterns(time=600)

    assert all((pattern.status == "refuted") == (pattern.fails_at is not None) for pattern in patterns)
    assert [16, 16] in [pattern.fails_at for pattern in pickle.loads(pickle.dumps(patterns))]
    assert "refuted" in patterns._repr_html_() and "officers" in table._repr_html_()


def test_a_file_that_changes_raises(table):
    rownim.build("kayles", 30, normal=True, path="normal")
    shutil.copyfile("normal", "k.rnt")
    with pytest.raises(rownim.ConflictError, match="changed"):
        table.probe([1])
    cut = rownim.open("normal")
    Path("normal").write_bytes(b"")
    with pytest.raises(rownim.ConflictError, match="changed"):
        cut.layer(30)


def test_arguments_that_would_be_misread_are_refused(table):
    for call in (
        lambda: rownim.probe("kayles", [1], "misere"),
        lambda: rownim.build("kayles", 5, normal="misere"),
        lambda: table.probe({2: 2}),
        lambda: table.probe_many([{2: 2}]),
        lambda: rownim.graph(["ab"]),
    ):
        with pytest.raises((TypeError, rownim.InputError)):
            call()
    assert list(rownim.graph({"ab": ["cd"], "cd": []}).positions) == ["ab", "cd"]


def test_a_function_is_a_game_and_is_called_once_for_each_heap(tmp_path):
    calls = []

    def kayles(heap):
        calls.append(heap)
        return ((left, heap - taken - left) for taken in (1, 2) for left in range(heap - taken + 1))

    table = rownim.build(kayles, total=30, path=tmp_path / "listed.rnt")
    assert calls == list(range(1, 31))
    assert (table.layer(30) == rownim.build("kayles", total=30, path=tmp_path / "code.rnt").layer(30)).all()
    assert pickle.loads(pickle.dumps(table)).verify(deep=True)
    assert rownim.build(kayles, total=35, path=tmp_path / "listed.rnt").total == 35
    assert rownim.winning_moves(rownim.Game(kayles, 9), [9, 4]) == rownim.winning_moves("kayles", [9, 4])
    with pytest.raises(rownim.InputError, match="heap 1 has the option `1`"):
        rownim.nim_values(lambda heap: [heap], 5)
    with pytest.raises(ZeroDivisionError):
        rownim.probe(lambda heap: [1 // (heap - 3) * 0], [5])


def test_large_heaps_and_rings_need_no_table():
    assert rownim.winning_moves("nim", [10**9, 7]) == [rownim.Move(10**9, (7,))]
    with pytest.warns(RuntimeWarning, match="only some"):
        assert isinstance(rownim.winning_moves("kayles", [10**9], normal=True), rownim.SomeMoves)
    assert rownim.winning_moves("kayles", "ring(3)")[0].ring


def test_depths_come_as_arrays(tmp_path):
    table = rownim.build("kayles", total=20, normal=True, depth=True, path=tmp_path / "d.rnd")
    depths = table.depths(20)
    assert depths.dtype == np.uint8
    assert (depths == table.depth_many(table.positions(20))).all()
    assert (depths % 2 == table.layer(20)).all()
    assert table.depth([7]) == rownim.depth("kayles", [7], normal=True) == rownim.tree("kayles", [7], True).depth == 5
    assert table.best_moves([7]) == rownim.best_moves("kayles", [7], normal=True)
    table.export(tmp_path / "d.parquet", layer=20)
    assert (pd.read_parquet(tmp_path / "d.parquet").depth == depths).all()
    rows = table.positions(12)
    assert table.best_moves_many(rows) == [table.best_moves(row) for row in rows]
    assert rownim.build("0.3", total=300, max_heap=1, depth=True, path=tmp_path / "w").depths(300).tolist() == [300]
    with pytest.raises(rownim.InputError, match="depth=True"):
        rownim.build("kayles", total=5, path=tmp_path / "k.rnt").depth([3])


def test_genera_reach_python_and_parquet(tmp_path):
    table = rownim.build("kayles", total=12, genus=True, path=tmp_path / "g.rng")
    assert table.genus([5]) == rownim.genus("kayles", 5)[5] == ("4^146", 4, [1, 4], False)
    assert table.misere_value_many([[5], [9]], twos=2).tolist() == [6, 6]
    assert rownim.nim_values("kayles", 5, misere=True).values.tolist() == [1, 0, 2, 3, 0, 1]
    table.export(tmp_path / "g.parquet", layer=5, columns="genus,misere_values,gamma1")
    last = pd.read_parquet(tmp_path / "g.parquet").iloc[-1]
    assert (last.genus, list(last.misere_values), last.gamma1) == ("4^146", [1, 4], 4)


def test_heaps_reach_ten_to_the_eighteen():
    assert rownim.winning_moves("nim", [10**18, 300]) == [rownim.Move(10**18, (300,))]
    rules = rownim.solve("S(1,2)", normal=True)
    assert rules.probe_many([[10**18, 0], [10**18, 1]]).tolist() == [True, False]
    assert rules.winning_moves([10**18]) == [rownim.Move(10**18, (10**18 - 1,))]
    with pytest.raises(rownim.InputError, match=r"10\*\*18"):
        rownim.probe("nim", [10**18 + 1])


def test_a_frame_loses_no_ring_and_gains_no_index(table):
    with pytest.raises(rownim.InputError, match="ring"):
        table.probe_many({"heaps": [[3], [2]], "rings": [[], [5]]})
    assert table.probe_many({"heaps": [[2, 2]], "rings": [None]}).tolist() == [table.probe([2, 2])]
    frame = {"Unnamed: 0": [0, 1], "n": [2, 2], "m": [2, 2]}
    assert table.probe_many(frame, counts=False).tolist() == [table.probe([2, 2])] * 2


def test_parquet_has_the_heaps_of_csv_over_many_pages_and_at_any_size(tmp_path):
    cases = [
        (rownim.build("kayles", total=50, path=tmp_path / "a.rnt"), {}),
        (rownim.build("kayles", total=300, max_heap=2, path=tmp_path / "b.rnt"), {}),
        (rownim.solve("kayles"), {"max_rows": 2, "max_heap": 255}),
        (rownim.solve("kayles"), {"max_rows": 2, "max_heap": 256}),
    ]
    for table, bounds in cases:
        table.export(tmp_path / "out.csv", columns="heaps,k", **bounds)
        table.export(tmp_path / "out.parquet", columns="heaps,k", **bounds)
        expected = pd.read_csv(tmp_path / "out.csv", dtype={"heaps": str})
        written = pd.read_parquet(tmp_path / "out.parquet")
        assert ["+".join(map(str, heaps)) or "0" for heaps in written["heaps"]] == expected.heaps.tolist()
        assert written["k"].tolist() == expected.k.tolist()
