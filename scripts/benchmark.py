"""Prints every speed in docs/benchmarks.md, beside the baseline from the same run.

    python3 scripts/benchmark.py [flat] [rules] [folded] [tools] [memory]

All groups take about ten minutes and 14 GB of disk. Run nothing else meanwhile. The batch probes
from Python are measured if scripts/test.sh has made its environment.
"""

import json
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from common import ROOT, TARGET, binary, report, scratch

XOR_RULE = "max < 2 || loss == (xor == 0)"
BATCH = """
import sys, time, numpy, rownim
table, rows = rownim.open(sys.argv[1]), numpy.load(sys.argv[2])[:, :-1]
rows = numpy.random.default_rng(1).permutation(rows)
heaps = numpy.zeros((len(rows), rows.sum(axis=1).max()), numpy.uint8)
for row, counts in zip(heaps, rows):
    row[: counts.sum()] = numpy.repeat(numpy.arange(1, len(counts) + 1), counts)[::-1]
for matrix, counts in (heaps, False), (rows, True):
    table.probe_many(matrix, counts=counts)
    started = time.perf_counter()
    table.probe_many(matrix, counts=counts)
    print(len(rows) / (time.perf_counter() - started))
"""


@dataclass
class Run:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def run(*arguments: object, kernel: str = "") -> Run:
    """Times a whole process, and takes its peak resident memory."""
    command, started = [str(binary()), *map(str, arguments)], time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, stdout=quiet, stderr=quiet, env=os.environ | {"ROWNIM_KERNEL": kernel})
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return Run(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6)


def bench(name: str, table: Path | None = None) -> str:
    environment = os.environ | ({"ROWNIM_BENCH_TABLE": str(table)} if table else {})
    command = ["cargo", "bench", "--quiet", "--no-default-features", "--bench", name]
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=True).stdout


def show(work: str, *results: object) -> None:
    print(f"| {work} | {'; '.join(map(str, results))} |", flush=True)


class Benchmarks:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        found = json.loads(bench("baseline"))
        layers = report("build", "--total", found["total"], "-o", folder / "small.rnt")
        if found["losses"] != layers["losses"]:
            sys.exit("the baseline and rownim disagree")
        self.baseline: float = found["positions"] / found["seconds"]
        show("baseline", f"{self.baseline / 1e6:.2f} M positions/s")
        self.hundred = folder / "hundred.rnt"
        show("row-nim to total 100", run("build", "--total", 100, "--threads", 2, "-o", self.hundred))

    def rate(self, per_second: float) -> str:
        return f"{per_second / 1e6:,.1f} M/s, {per_second / self.baseline:,.1f}× the baseline"

    def build(self, work: str, against: float = 0, kernel: str = "", keep: str = "") -> float:
        table = self.folder / (keep or "table.rnt")
        threads = [] if "--threads" in work else ["--threads", "2"]
        timed = run("build", *work.split(), *threads, "-o", table, kernel=kernel)
        rate: float = report("info", table)["positions"] / timed.seconds
        share = f"{rate / against:.2f} of it" if against else self.rate(rate)
        show(
            f"{work} {kernel}".strip(),
            timed,
            f"file {table.stat().st_size / 1e6:,.0f} MB",
            f"{rate / 1e9:.2f} G/s",
            share,
        )
        if not keep:
            table.unlink()
        return rate

    def probes(self, work: str, table: Path) -> float:
        number, prefix = re.findall(r"([\d.]+) (\w?)item/s", bench("probes", table))[2]
        rate = float(number) * {"": 1, "K": 1e3, "M": 1e6, "G": 1e9}[prefix]
        show(work, self.rate(rate))
        return rate

    def flat(self) -> None:
        rate = self.build("row-nim --total 120")
        for game in "0.07", "kayles", "grundy":
            self.build(f"{game} --total 110", rate)
        self.build("row-nim --total 300 --max-heap 6", rate)
        self.build("row-nim --total 100000 --max-heap 2", rate)
        self.build("row-nim --total 105", rate, "portable")
        self.build("row-nim --total 110", self.build("row-nim --total 110 --threads 1"))

    def rules(self) -> None:
        for work in "solve 0.07 --max-heap 33", "solve kayles", "solve row-nim --max-heap 100":
            show(work, run(*work.split()))
        show("patterns, total 100", run("patterns", self.hundred))
        timed = run("check", self.hundred, XOR_RULE)
        show("check of the xor rule, total 100", timed, self.rate(1_642_992_568 / timed.seconds))
        timed = run("check", self.hundred, "c1 * c2 <= total * total", "--total", 90)
        show("check of a claim that is not periodic, total 90", timed, self.rate(465_672_549 / timed.seconds))
        for game in "0.6", "grundy":
            show(f"nim-values {game} --to 1048576", run("nim-values", game, "--to", 1 << 20))

    def folded(self) -> None:
        for game, total in ("row-nim", 200), ("kayles", 200), ("0.07", 170), ("grundy", 160):
            table = self.folder / f"{game}.rnf"
            timed = run("build", game, "--total", total, "--folded", "--threads", 2, "-o", table)
            show(f"{game} --total {total} --folded", timed, f"file {table.stat().st_size / 1e6:.1f} MB")
        self.probes("random probes of folded kayles, total 200", self.folder / "kayles.rnf")
        flat = self.folder / "unfolded.rnt"
        timed = run("convert", self.folder / "row-nim.rnf", "--to", "flat", "--total", 120, "-o", flat)
        size, block = flat.stat().st_size, os.urandom(1 << 20)
        flat.unlink()
        started = time.perf_counter()
        with flat.open("wb", buffering=0) as file:
            for _ in range(size >> 20):
                file.write(block)
            os.fsync(file.fileno())
        disk = time.perf_counter() - started
        flat.unlink()
        show(
            "unfolding row-nim to total 120",
            timed,
            f"{disk / timed.seconds:.2f} of the disk's {size / disk / 1e6:.0f} MB/s",
        )

    def tools(self) -> None:
        rate, python = self.probes("random probes, total 100", self.hundred), TARGET / "venv" / "bin" / "python"
        if python.exists():
            sample = self.folder / "sample.npy"
            run("export", self.hundred, "--sample", 200_000, "-o", sample)
            rates = subprocess.check_output([python, "-c", BATCH, self.hundred, sample]).split()
            for rows, batch in zip(("heaps", "counts"), map(float, rates), strict=True):
                show(f"the same from Python, as rows of {rows}", self.rate(batch), f"{batch / rate:.2f} of the library")
        for name in "out.csv", "out.parquet":
            file = self.folder / name
            timed = run("export", self.hundred, "--total", 70, "-o", file)
            show(
                f"export to total 70, {name}",
                timed,
                f"file {file.stat().st_size / 1e6:,.0f} MB",
                self.rate(30_053_954 / timed.seconds),
            )
            file.unlink()
        timed = run("export", self.hundred, "--total", 70)
        show("the same CSV to standard output, discarded", timed, self.rate(30_053_954 / timed.seconds))
        graph = self.folder / "moves.csv"
        graph.write_text("".join(f"p{at},p{at + step}\n" for at in range(250_000) for step in (1, 3, 4, 70)))
        show("tree --graph, a million moves", run("tree", "--graph", graph))

    def memory(self) -> None:
        rate = self.build("row-nim --total 130", keep="free.rnt")
        self.build("row-nim --total 130 --memory 1G", rate, keep="bounded.rnt")
        subprocess.run(["cmp", "free.rnt", "bounded.rnt"], cwd=self.folder, check=True)
        for command, *rest in ["verify"], ["check", XOR_RULE], ["export", "--format", "bits"]:
            show(f"{command}, total 130", run(command, self.folder / "bounded.rnt", *rest, "--memory", "1G"))


def main() -> None:
    groups = ["flat", "rules", "folded", "tools", "memory"]
    if not set(sys.argv[1:]) <= set(groups):
        sys.exit(f"the groups are: {' '.join(groups)}")
    with scratch() as folder:
        benchmarks = Benchmarks(folder)
        for group in sys.argv[1:] or groups:
            getattr(benchmarks, group)()


if __name__ == "__main__":
    main()
