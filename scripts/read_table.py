"""Reads a flat table with NumPy alone. It is written from docs/formats.md, and a test holds it to the binary.

python scripts/read_table.py TABLE [HEAP...]
"""

import struct
import sys
import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

PAGE = 4096
CHUNK = 65536


class FlatTable:
    def __init__(self, path: str) -> None:
        self.data = np.memmap(path, np.uint8, "r")
        header, slot_a, slot_b = (self.data[at : at + PAGE].tobytes() for at in (0, PAGE, 2 * PAGE))
        self.seed = header[-4:]
        if len(slot_b) < PAGE or header[:8] != b"\x89ROWNIM\n" or not sealed(header, b""):
            raise ValueError("not a rownim table, or its header is damaged")
        version, kind, play, max_heap, length = struct.unpack_from("<5I", header, 8)
        if (version, kind) != (1, 1):
            raise ValueError("not a flat table of version 1")
        slots = [slot for slot in (slot_a, slot_b) if sealed(slot, self.seed)]
        if not slots:
            raise ValueError("both commit slots are damaged")
        self.code = header[28 : 28 + length].decode()
        self.play = "normal" if play else "misere"
        self.total: int = struct.unpack_from("<I", slots[0], 4)[0]
        self.max_heap: int = min(max_heap or self.total, self.total)

        # p[r][k] counts the partitions of r into heaps of at most k.
        self.p = [[1] * (self.max_heap + 1)]
        for r in range(1, self.total + 1):
            row = [0]
            for k in range(1, self.max_heap + 1):
                row.append(row[-1] + (self.p[r - k][k] if k <= r else 0))
            self.p.append(row)
        self.starts = [3 * PAGE]
        for row in self.p:
            size = 8 * -(-row[-1] // 64)
            self.starts.append(self.starts[-1] + size + 8 * -(-(12 + 4 * -(-size // CHUNK)) // 8))

    def chunk(self, total: int, number: int) -> NDArray[np.uint8]:
        """One chunk of a layer's bytes, checked."""
        start, size = self.starts[total], 8 * -(-self.p[total][-1] // 64)
        data = self.data[start + number * CHUNK : start + min(size, (number + 1) * CHUNK)]
        stored = self.data[start + size + 12 + 4 * number :][:4].tobytes()
        if struct.pack("<I", zlib.crc32(self.seed + struct.pack("<IQ", total, number) + data.tobytes())) != stored:
            raise ValueError(f"layer {total} is damaged")
        return data

    def layer(self, total: int) -> NDArray[np.uint8]:
        """K for each position of a layer, by rank."""
        positions = self.p[total][-1]
        chunks = [self.chunk(total, number) for number in range(-(-positions // (8 * CHUNK)))]
        return np.unpackbits(np.concatenate(chunks), count=positions, bitorder="little")

    def k(self, heaps: Iterable[int]) -> int:
        total = rank = 0
        for heap in sorted(heap for heap in heaps if heap != 0):
            total += heap
            if total > self.total or not 0 < heap <= self.max_heap:
                raise ValueError("the position is outside the table")
            rank += self.p[total][heap - 1]
        return int(self.chunk(total, rank // (8 * CHUNK))[rank // 8 % CHUNK]) >> rank % 8 & 1


def sealed(page: bytes, seed: bytes) -> bool:
    return struct.pack("<I", zlib.crc32(seed + page[:-4])) == page[-4:]


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit("usage: read_table.py TABLE [HEAP...]")
    try:
        table = FlatTable(sys.argv[1])
        print(f"{table.code}, {table.play} play, to total {table.total}")
        if sys.argv[2:]:
            print("K =", table.k(int(heap) for heap in sys.argv[2:]))
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
