//! The obvious table generator, which every speed is measured against: misère row-NIM to total 60
//! on one thread. It walks the positions in order, and ranks each one's options, smallest heap
//! first, until one loses. The loop neither unranks nor allocates.

use std::time::Instant;

const TOTAL: usize = 60;

struct Solver {
    /// p(r, k).
    blocks: [[u64; TOTAL + 1]; TOTAL + 1],
    layers: Vec<Vec<u64>>,
}

impl Solver {
    fn new() -> Self {
        let mut blocks = [[0; TOTAL + 1]; TOTAL + 1];
        blocks[0] = [1; TOTAL + 1];
        for r in 1..=TOTAL {
            for k in 1..=TOTAL {
                blocks[r][k] = blocks[r][k - 1] + r.checked_sub(k).map_or(0, |rest| blocks[rest][k]);
            }
        }
        Self { blocks, layers: vec![vec![1]] }
    }

    /// Whether `heaps` loses once the heap at `place` has become `pieces`, which leaves `total`.
    fn loses(&self, heaps: &[usize], place: usize, mut pieces: [usize; 2], total: usize) -> bool {
        let (mut rest, mut rank) = (total, 0);
        let mut add = |heap: usize| {
            rank += self.blocks[rest][heap - 1];
            rest -= heap;
        };
        heaps[..place].iter().for_each(|&heap| add(heap));
        for &heap in &heaps[place + 1..] {
            while pieces[0] > heap {
                add(pieces[0]);
                pieces = [pieces[1], 0];
            }
            add(heap);
        }
        pieces.into_iter().filter(|&piece| piece > 0).for_each(add);
        self.layers[total][rank as usize / 64] >> (rank % 64) & 1 == 0
    }

    fn wins(&self, heaps: &[usize], total: usize) -> bool {
        let mut distinct = (0..heaps.len()).rev().filter(|&place| heaps.get(place + 1) != Some(&heaps[place]));
        distinct.any(|place| {
            let heap = heaps[place];
            (0..heap).any(|left| (0..=left / 2).any(|small| self.loses(heaps, place, [left - small, small], total - heap + left)))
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
    let positions: u64 = (0..=TOTAL).map(|total| solver.blocks[total][total]).sum();
    let wins: u64 = solver.layers.iter().flatten().map(|word| u64::from(word.count_ones())).sum();
    println!(r#"{{"total": {TOTAL}, "positions": {positions}, "losses": {}, "seconds": {seconds}}}"#, positions - wins);
}
