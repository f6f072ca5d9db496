//! The obvious table generator, which every speed is measured against: misère row-NIM to total 60
//! on one thread. It walks the positions in order, and ranks each one's options, smallest heap
//! first, until one loses. The loop neither unranks nor allocates.

use std::time::Instant;

const TOTAL: usize = 60;
/// A power of two, so that `%` stands in for bounds checks.
const SIDE: usize = 64;

struct Solver {
    /// p(r, k).
    blocks: [[u32; SIDE]; SIDE],
    layers: Vec<Vec<u64>>,
}

impl Solver {
    fn new() -> Self {
        let mut blocks = [[0; SIDE]; SIDE];
        blocks[0] = [1; SIDE];
        for r in 1..=TOTAL {
            for k in 1..=TOTAL {
                blocks[r][k] = blocks[r][k - 1] + r.checked_sub(k).map_or(0, |rest| blocks[rest][k]);
            }
        }
        Self { blocks, layers: vec![vec![1]] }
    }

    /// Whether the position of `total` tokens loses. Its largest heaps have used up all but `rest`
    /// tokens and make `rank`; the `pieces` are merged into its `smaller` heaps.
    fn loses(&self, total: usize, (mut rest, mut rank): (usize, u32), smaller: &[usize], pieces: [usize; 2]) -> bool {
        let [mut first, mut second] = pieces;
        let mut add = |heap: usize| {
            rank += self.blocks[rest % SIDE][(heap - 1) % SIDE];
            rest -= heap;
        };
        for &heap in smaller {
            while first > heap {
                add(first);
                (first, second) = (second, 0);
            }
            add(heap);
        }
        [first, second].into_iter().filter(|&piece| piece > 0).for_each(add);
        self.layers[total][rank as usize / 64] >> (rank % 64) & 1 == 0
    }

    fn wins(&self, heaps: &[usize], total: usize) -> bool {
        // Ones add nothing to a rank, so all but the first are left out.
        let heaps = &heaps[..heaps.len().min(heaps.partition_point(|&heap| heap > 1) + 1)];
        let mut distinct = (0..heaps.len()).rev().filter(|&place| heaps.get(place + 1) != Some(&heaps[place]));
        distinct.any(|place| {
            let heap = heaps[place];
            (0..heap).any(|left| {
                let total = total - heap + left;
                let larger = heaps[..place].iter().fold((total, 0), |(rest, rank), &heap| {
                    (rest - heap, rank + self.blocks[rest % SIDE][(heap - 1) % SIDE])
                });
                (0..left / 2 + 1).any(|small| self.loses(total, larger, &heaps[place + 1..], [left - small, small]))
            })
        })
    }

    fn solve(&mut self, total: usize) {
        let positions = self.blocks[total][total] as usize;
        let (mut bits, mut heaps) = (vec![0; positions.div_ceil(64)], vec![1; total]);
        for rank in 0..positions {
            bits[rank / 64] |= u64::from(self.wins(&heaps, total)) << (rank % 64);
            // The next partition: the last heap that can grow does, and ones follow it.
            let mut spare = heaps.pop().unwrap_or(0);
            while heaps.len() > 1 && heaps[heaps.len() - 1] == heaps[heaps.len() - 2] {
                spare += heaps.pop().unwrap_or(0);
            }
            heaps.last_mut().into_iter().for_each(|heap| *heap += 1);
            heaps.resize(heaps.len() + spare - 1, 1);
        }
        self.layers.push(bits);
    }
}

fn main() {
    let (mut solver, started) = (Solver::new(), Instant::now());
    (1..=TOTAL).for_each(|total| solver.solve(total));
    let seconds = started.elapsed().as_secs_f64();
    let positions: u64 = (0..=TOTAL).map(|total| u64::from(solver.blocks[total][total])).sum();
    let wins: u64 = solver.layers.iter().flatten().map(|word| u64::from(word.count_ones())).sum();
    println!(r#"{{"total": {TOTAL}, "positions": {positions}, "losses": {}, "seconds": {seconds}}}"#, positions - wins);
}
