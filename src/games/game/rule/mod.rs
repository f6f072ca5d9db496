//! Games by rule, such as `take square(t) leave 0..2`.
//!
//! A rule is some **clauses**, and a move is any that one of them allows. `parse` reads them, and
//! `trend` sees whether they repeat in t, so that the rule is a code.

mod clause;
mod parse;
mod spans;
mod trend;
mod version_2;

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock};

use super::options::Takes;
use super::{Code, OptionList, Options, Shapes, Take};
use crate::expression::Columns;
use crate::support::bisect::last_that;
use crate::support::control::locked;
use crate::support::error::{Cause, Error, Result};
use crate::support::text::{grouped, joined, quoted};

pub(super) use self::clause::CACHED_HEAPS;
pub(crate) use self::clause::{Clause, Leave};
pub(crate) use self::spans::{TakeSpan, TakeSpans};
pub(super) use self::version_2::respelled as from_version_2;

/// The most values of t that are tried for one heap, and the most pieces that `where` is tried on.
const MAX_TRIED: u64 = 10_000_000;

pub(super) struct MoveRule {
    /// The clauses, in one spelling however they were typed.
    pub text: String,
    pub clauses: Vec<Clause>,
    /// What any clause allows.
    pub all_shapes: Shapes,
    /// Whether t alone decides what a move may leave.
    pub is_uniform: bool,
    /// No move takes more.
    pub most_taken: Option<u32>,
    /// The code of those clauses that repeat in t, unless it is too long.
    pub periodic_part: Option<Code>,
    /// Whether a file of format version 2 can hold its text.
    pub fits_version_2: bool,
    /// The takes of a uniform rule, which serve every heap, and the last t that has been tried.
    uniform_takes: Mutex<(Arc<[Take]>, Option<u32>)>,
    /// The options of the small heaps of any other rule.
    cached: Vec<OnceLock<Result<Options<'static>>>>,
}

impl PartialEq for MoveRule {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for MoveRule {}

impl Hash for MoveRule {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl MoveRule {
    pub fn parse(text: &str) -> Result<Self> {
        let clauses = parse::clauses(text)?;
        if let Some(clause) = clauses.iter().find(|clause| clause.has_no_move()) {
            let error = Error::input(format!("{} allows no move", quoted(&clause.text)));
            return Err(error.advise("a move that takes nothing must split its heap, as in `take 0 leave 2`"));
        }
        let text = joined(clauses.iter().map(|clause| &clause.text), "; ");
        Ok(Self {
            fits_version_2: version_2::can_hold(&text),
            text,
            all_shapes: clauses.iter().map(|clause| clause.leave.shapes()).fold(Shapes::NONE, Shapes::or),
            is_uniform: clauses.iter().all(Clause::is_uniform),
            most_taken: clauses.iter().try_fold(0, |most, clause| Some(clause.most_taken?.max(most))),
            periodic_part: trend::code_of(clauses.iter().filter(|clause| trend::is_periodic(clause))),
            clauses,
            uniform_takes: Mutex::default(),
            cached: (0..=CACHED_HEAPS).map(|_| OnceLock::new()).collect(),
        })
    }

    /// The code that has the same moves, if that can be seen.
    pub fn as_code(&self) -> Option<Code> {
        self.periodic_part.clone().filter(|code| self.clauses.iter().all(trend::is_periodic) && code.has_spelling())
    }

    pub fn options(&self, heap: u32) -> Result<Options<'static>> {
        if self.is_uniform {
            return Ok(Options::new(heap, Takes::These(self.uniform_takes(heap)?), None));
        }
        match self.cached.get(heap as usize) {
            Some(cached) => cached.get_or_init(|| self.work_out(heap)).clone(),
            None => self.work_out(heap),
        }
    }

    fn uniform_takes(&self, heap: u32) -> Result<Arc<[Take]>> {
        let (takes, reach) = &mut *locked(&self.uniform_takes);
        if reach.is_none_or(|reach| reach < heap) {
            // Going further than is asked makes this seldom, but must not fail where `heap` would not.
            let further = heap.saturating_mul(2);
            let (found, last) = match self.takes(further) {
                Ok(found) => (found, further),
                Err(_) => (self.takes(heap)?, heap),
            };
            (*takes, *reach) = (found.into(), Some(last));
        }
        Ok(takes.clone())
    }

    /// What the clauses allow whatever the sizes of the pieces, in order.
    fn takes(&self, heap: u32) -> Result<Vec<Take>> {
        let tries = |heap: u32| self.clauses.iter().map(|clause| clause.tries(heap)).sum::<u64>();
        if tries(heap) > MAX_TRIED {
            return Err(too_much(heap, last_that(|heap| tries(heap) <= MAX_TRIED, heap), "values of t"));
        }
        let mut columns = Columns::default();
        let mut takes = Vec::new();
        for clause in self.clauses.iter().filter(|clause| !clause.looks_at_pieces()) {
            clause.add_takes(heap, &mut columns, &mut takes)?;
        }
        if self.clauses.len() > 1 {
            takes.sort_by_key(|take| take.taken);
            takes.dedup_by(|later, first| {
                let is_same = later.taken == first.taken;
                first.shapes = if is_same { first.shapes.or(later.shapes) } else { first.shapes };
                is_same
            });
        }
        Ok(takes)
    }

    fn work_out(&self, heap: u32) -> Result<Options<'static>> {
        let mut takes = self.takes(heap)?;
        if !self.clauses.iter().any(Clause::looks_at_pieces) {
            return Ok(Options::new(heap, Takes::These(takes.into()), None));
        }
        if self.pairs_to_try(heap)? > MAX_TRIED {
            let fits = |heap: u32| self.pairs_to_try(heap).is_ok_and(|pairs| pairs <= MAX_TRIED);
            return Err(too_much(heap, last_that(fits, heap), "splits"));
        }
        // Clauses may share options, so all those of up to two pieces are listed, and then sorted.
        let mut listed = OptionList::default();
        for take in &mut takes {
            let few = take.shapes.only(Leave::NAMED_PIECES);
            few.for_pieces(heap - take.taken, |pieces| listed.push(pieces));
            take.shapes = take.shapes.without(few);
        }
        let mut columns = Columns::default();
        for clause in self.clauses.iter().filter(|clause| clause.looks_at_pieces()) {
            clause.add_options(heap, &mut columns, &mut listed)?;
        }
        Ok(Options::new(heap, Takes::These(takes.into()), Some(Arc::new(listed.in_order()))))
    }

    /// About how many times its conditions are evaluated for a heap.
    pub fn tries_at(&self, heap: u32) -> Result<u64> {
        if self.clauses.iter().any(Clause::looks_at_pieces) {
            return self.pairs_to_try(heap);
        }
        Ok(if self.is_uniform { 0 } else { self.clauses.iter().map(|clause| clause.tries(heap)).sum() })
    }

    /// About how many options of up to two pieces the clauses have before `where` chooses.
    fn pairs_to_try(&self, heap: u32) -> Result<u64> {
        let mut takes = Vec::new();
        self.clauses.iter().try_for_each(|clause| clause.add_takes(heap, &mut Columns::default(), &mut takes))?;
        Ok(takes.iter().map(|take| take.shapes.only(Leave::NAMED_PIECES).estimate(heap - take.taken)).sum())
    }
}

fn too_much(heap: u32, largest_heap: u32, what: &str) -> Error {
    let reason = format!("has too many options: the limit is to try a rule on {} {what}", grouped(MAX_TRIED));
    Cause::BeyondGame { heap, largest_heap, reason }.into()
}
