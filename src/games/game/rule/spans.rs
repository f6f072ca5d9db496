//! The takes of one heap after another, as ranges, without trying every t.
//!
//! A range of t is settled at once if bounds on the condition show that it is true throughout, or false.
//! Any other range is halved. The places where the truth changes move little from one heap to the next, so
//! the range is first cut where they were.

use std::ops::Range;

use super::clause::{Clause, Variable};
use crate::expression::{Between, Bounder, Columns, keeps_order};
use crate::games::game::Shapes;
use crate::support::error::Result;

/// A range that bounds do not settle is tried t by t, once it is this short.
const TRIED_AT_ONCE: usize = 128;
/// More old cuts than this save nothing.
const MOST_CUTS: usize = 32;
/// Where the moves do not depend on the heap, ranges pay only if they are this long on average.
const LEAST_LENGTH: u64 = 8;

/// The moves that take any number of tokens in a range, and leave the rest in one of the `shapes`.
pub(crate) struct TakeSpan {
    pub takes: Range<u32>,
    pub shapes: Shapes,
}

pub(crate) struct TakeSpans {
    clauses: Vec<Followed>,
    bounder: Bounder,
    columns: Columns,
}

/// A clause, and its takes at the last heap, in ascending order.
struct Followed {
    clause: Clause,
    takes: Vec<Range<u32>>,
    cuts: Vec<u32>,
}

fn has_long_ranges(clauses: &[Clause]) -> bool {
    let mut steps = clauses.iter().flat_map(|clause| clause.condition.iter().flatten());
    let ranges: usize = clauses.iter().map(|clause| clause.ranges.len()).sum();
    let tries: u64 = clauses.iter().map(|clause| clause.tries(u32::MAX - 1)).sum();
    steps.all(keeps_order) && tries >= LEAST_LENGTH * ranges as u64
}

impl TakeSpans {
    /// `None` if a list of the options of each heap is the better way, or the only one.
    pub(in crate::games::game) fn new(clauses: &[Clause]) -> Option<Self> {
        let leave_at_most = |pieces| clauses.iter().all(|clause| clause.leave.most.is_some_and(|most| most <= pieces));
        let is_possible = leave_at_most(3) && !clauses.iter().any(Clause::looks_at_pieces);
        let pays = !clauses.iter().all(Clause::is_uniform) || (leave_at_most(1) && has_long_ranges(clauses));
        let follow = |clause: &Clause| Followed { clause: clause.clone(), takes: Vec::new(), cuts: Vec::new() };
        (is_possible && pays).then(|| Self {
            clauses: clauses.iter().map(follow).collect(),
            bounder: Bounder::default(),
            columns: Columns::default(),
        })
    }

    /// The takes of a heap, clause by clause. Clauses may share some.
    pub fn at(&mut self, heap: u32) -> Result<impl Iterator<Item = TakeSpan>> {
        for Followed { clause, takes, cuts } in &mut self.clauses {
            cuts.clear();
            let edges = takes.iter().flat_map(|range| [range.start, range.end]).take(MOST_CUTS);
            // An edge that has moved up by one falls between two cuts.
            cuts.extend(edges.flat_map(|edge| [edge, edge + 1]));
            takes.clear();
            let mut finder = Finder { clause, heap, takes, bounder: &mut self.bounder, columns: &mut self.columns };
            for range in clause.ranges_at(heap) {
                let (mut start, end) = (*range.start(), range.end() + 1);
                for &cut in cuts.iter().filter(|&&cut| cut < end).chain([&end]) {
                    finder.settle(start..cut)?;
                    start = start.max(cut);
                }
            }
        }
        Ok(self.clauses.iter().flat_map(|Followed { clause, takes, .. }| {
            takes.iter().map(|takes| TakeSpan { takes: takes.clone(), shapes: clause.shapes(takes.start) })
        }))
    }
}

struct Finder<'a> {
    clause: &'a Clause,
    heap: u32,
    takes: &'a mut Vec<Range<u32>>,
    bounder: &'a mut Bounder,
    columns: &'a mut Columns,
}

impl Finder<'_> {
    fn settle(&mut self, range: Range<u32>) -> Result<()> {
        if range.is_empty() {
            return Ok(());
        }
        let range_of = |variable| match variable {
            Variable::Taken => Between(range.start.into(), (range.end - 1).into()),
            _ => Between::just(self.heap.into()),
        };
        let condition = self.clause.condition.as_ref();
        match condition.map_or(Some(Between::TRUE), |steps| self.bounder.evaluate(steps, range_of)) {
            Some(Between::FALSE) => {}
            Some(Between::TRUE) => add(self.takes, range),
            _ if range.len() <= TRIED_AT_ONCE => {
                let add_one = |taken| add(self.takes, taken..taken + 1);
                self.clause.try_takes(self.heap, range.start..=range.end - 1, self.columns, add_one)?;
            }
            _ => {
                let middle = range.start.midpoint(range.end);
                self.settle(range.start..middle)?;
                self.settle(middle..range.end)?;
            }
        }
        Ok(())
    }
}

/// A take of 0 has shapes of its own, so it stays apart.
#[inline]
fn add(takes: &mut Vec<Range<u32>>, range: Range<u32>) {
    match takes.last_mut() {
        Some(last) if last.end == range.start && last.start > 0 => last.end = range.end,
        _ if range.start == 0 && range.end > 1 => takes.extend([0..1, 1..range.end]),
        _ => takes.push(range),
    }
}
