//! The splits within small blocks, as lists of ranks.
//!
//! A walk costs far more than it saves on a few positions. So for those, each position's splits are written
//! out once. In Lasker's Nim, for the blocks of 4 tokens:
//!
//! ```text
//! rank       0         1       2     3       4
//! position   1+1+1+1   2+1+1   2+2   3+1     4
//! splits to            0       1     1       3, 2
//! ```
//!
//! B(r, k) is the start of B(r, k + 1), so one list serves every heap bound.

use std::sync::OnceLock;

use crate::engines::flat::in_place::Block;
use crate::engines::flat::tile::Engine;
use crate::sets::index::Ranker;
use crate::sets::kernels::Lane;
use crate::tables::flat::Worths;

/// A list ends early at this length, in a game with very many splits.
const MOST_GROUPS: usize = 1 << 15;
/// In place of a split: a rank that no position has, whose worth stays 0.
const NO_SPLIT: u16 = u16::MAX;

/// Some splits of one position. Every group is the same work, so the loop over them has no branch to foresee.
struct Group {
    rank: u16,
    options: [u16; 4],
}

#[derive(Default)]
struct List {
    /// Each position has at least one.
    groups: Vec<Group>,
    /// For each position, where its groups end.
    ends: Vec<u32>,
}

/// By the tokens of a block. Each is made when first needed.
pub(super) struct SplitLists(Vec<OnceLock<List>>);

impl SplitLists {
    pub fn new(engine: &Engine<'_>) -> Self {
        let index = engine.walker.index;
        let can_be_listed = |&r: &u32| index.max_heap() > 2 && index.block(r, 3) <= most_positions(engine);
        Self((0..=index.total()).take_while(can_be_listed).map(|_| OnceLock::new()).collect())
    }

    /// Turns the best worths so far in a block into its own worths, if it is small or has only ones and twos.
    #[inline]
    pub fn try_complete<T: Lane>(
        &self,
        engine: &Engine<'_>,
        worths: Worths,
        block: Block,
        lanes: &mut [T],
        finished: &mut Vec<T>,
    ) -> bool {
        let own = |best: T| T::from_signed(worths.before(best.signed()));
        if block.k <= 2 {
            // A rank is the number of twos.
            let twos_split = engine.options.get(2).is_some_and(|options| options.any_taking(0..=0));
            let mut fewer_twos = T::default();
            for lane in lanes {
                *lane = own(if twos_split { fewer_twos.max(*lane) } else { *lane });
                fewer_twos = *lane;
            }
            return true;
        }
        let Some(list) = self.0.get(block.r as usize) else { return false };
        let List { ends, groups } = list.get_or_init(|| List::new(engine, block.r));
        let Some(&end) = ends.get(lanes.len() - 1) else { return false };
        // A lane for every 16-bit rank, so that reading one needs no bounds check.
        finished.resize(1 << u16::BITS, T::default());
        let finished: &mut [T; 1 << u16::BITS] = finished.first_chunk_mut().expect("it has just got that length");
        for Group { rank, options } in &groups[..end as usize] {
            let best = &mut lanes[usize::from(*rank)];
            *best = options.iter().fold(*best, |best, &option| best.max(finished[usize::from(option)]));
            finished[usize::from(*rank)] = own(*best);
        }
        lanes.copy_from_slice(&finished[..lanes.len()]);
        true
    }
}

fn most_positions(engine: &Engine<'_>) -> u64 {
    engine.walker.tuning.memo_bits.min(NO_SPLIT.into())
}

impl List {
    #[cold]
    fn new(engine: &Engine<'_>, r: u32) -> Self {
        let index = engine.walker.index;
        let positions = index.row(r).iter().copied().filter(|&size| size <= most_positions(engine)).max().unwrap_or(0);
        let mut list = Self::default();
        let mut options = Vec::new();
        for rank in 0..positions {
            let position = index.unrank(r, rank);
            let ranker = Ranker::new(index, &position);
            options.clear();
            for heap in position.groups().map(|group| group.size) {
                let mut add = |pieces: &[u32]| options.push(ranker.after(heap, pieces).1 as u16);
                engine.options[heap as usize].for_taking(0..=0, &mut add);
            }
            options.resize(options.len().max(1).next_multiple_of(4), NO_SPLIT);
            list.groups.extend(options.as_chunks().0.iter().map(|&options| Group { rank: rank as u16, options }));
            list.ends.push(list.groups.len() as u32);
            if list.groups.len() > MOST_GROUPS {
                break;
            }
        }
        list
    }
}
