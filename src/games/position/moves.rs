//! The moves of a position.

use std::fmt;
use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::{Group, Position, narrow};
use crate::games::game::{Game, MAX_TAKEN, Options, spelled};
use crate::support::error::{Error, ErrorKind, Result};
use crate::support::text::grouped;

/// The most moves that are searched for winning ones.
const MAX_MOVES: u64 = 20_000_000;

/// A heap or a ring: what one move is made in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Component {
    pub is_ring: bool,
    pub size: u64,
}

/// The heaps that a move leaves, largest first. Two need no allocation.
type Pieces = SmallVec<[u64; 2]>;

impl Component {
    pub fn heap(size: u64) -> Self {
        Self { is_ring: false, size }
    }

    /// Options that stand for its own, and what the first piece of each lacks. Where moves take boundedly
    /// much and never split, a small heap can stand for any larger one.
    fn options(self, game: &Game) -> Result<(Options<'_>, u64)> {
        let size = match game.least_unsplit_stand_in() {
            Some(stand_in) => stand_in.min(narrow(self.size)),
            None if self.size > MAX_TAKEN.into() => return Err(too_many_moves()),
            None => self.size as u32,
        };
        let options = if self.is_ring { game.ring_options(size) } else { game.options(size) };
        Ok((options?, self.size - u64::from(size)))
    }

    /// Visits the pieces of each option, in the order of moves, until `visit` breaks.
    #[inline]
    pub fn try_options<B>(self, game: &Game, mut visit: impl FnMut(&[u64]) -> ControlFlow<B>) -> Result<Option<B>> {
        let (options, lacking) = self.options(game)?;
        let mut pieces = SmallVec::<[u64; 4]>::new();
        let ended = options.try_each(|option| {
            pieces.clear();
            option.iter().for_each(|&piece| pieces.push(u64::from(piece) + lacking));
            visit(&pieces)
        });
        Ok(ended.break_value())
    }

    #[inline]
    pub fn for_options(self, game: &Game, mut visit: impl FnMut(&[u64])) -> Result<()> {
        let visited = self.try_options(game, |pieces| {
            visit(pieces);
            ControlFlow::<()>::Continue(())
        });
        visited.map(drop)
    }

    pub fn moves(self, game: &Game) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        self.for_options(game, |pieces| moves.push(Move::new(self, pieces)))?;
        Ok(moves)
    }

    /// The number of its options, or a little more. Counting stops once it passes `enough`.
    pub fn move_estimate(self, game: &Game, enough: u64) -> Result<u64> {
        match self.options(game) {
            Err(error) if error.kind() == ErrorKind::Exhausted => Ok(u64::MAX),
            options => Ok(options?.0.estimate(enough)),
        }
    }

    /// Whether one move can turn it into these pieces, largest first.
    pub fn allows(self, game: &Game, pieces: &[u64]) -> bool {
        match *pieces {
            _ if !self.is_ring => game.allows(self.size, pieces),
            [] => game.opens_ring(narrow(self.size), 0),
            [row] => game.opens_ring(narrow(self.size), narrow(row)),
            _ => false,
        }
    }

    fn can_move(self, game: &Game) -> bool {
        let like = if self.is_ring { self } else { Self::heap(game.with_like_ending(self.size)) };
        like.options(game).map_or(true, |(options, _)| !options.is_empty())
    }
}

pub(crate) fn too_many_moves() -> Error {
    Error::exhausted(format!("the position has more than {} moves, too many to list", grouped(MAX_MOVES)))
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_ring { write!(f, "ring({})", self.size) } else { write!(f, "{}", self.size) }
    }
}

/// A move: one heap or ring, and the heaps that replace it.
///
/// Lists of moves have those in rings first. They are ordered by heap, largest first; then by tokens
/// taken, fewest first; then by heaps left, fewest first; then by those heaps, largest first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub(crate) component: Component,
    leaves: Pieces,
}

impl Move {
    #[inline]
    pub(crate) fn new(component: Component, pieces: &[u64]) -> Self {
        Self { component, leaves: Pieces::from_slice(pieces) }
    }

    /// A move in a heap of a table.
    pub(crate) fn in_heap(heap: u32, pieces: &[u32]) -> Self {
        Self { component: Component::heap(heap.into()), leaves: pieces.iter().map(|&piece| u64::from(piece)).collect() }
    }

    /// The size of the heap or ring moved in.
    pub fn heap(&self) -> u64 {
        self.component.size
    }

    /// Whether the move opens a ring.
    pub fn is_in_ring(&self) -> bool {
        self.component.is_ring
    }

    /// The heaps left in its place, largest first. An octal or hexadecimal code leaves at most three.
    pub fn leaves(&self) -> &[u64] {
        &self.leaves
    }

    pub(crate) fn taken(&self) -> u64 {
        self.heap() - self.leaves().iter().sum::<u64>()
    }

    /// Puts moves in their documented order.
    pub(crate) fn sort(moves: &mut [Self]) {
        let key = |step: &Self| (std::cmp::Reverse(step.component), step.taken(), step.leaves().len());
        moves.sort_by(|a, b| key(a).cmp(&key(b)).then_with(|| b.leaves().cmp(a.leaves())));
    }
}

/// `6 -> 3+2`, `6 -> 0` when nothing is left, or `ring(6) -> 5`.
impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{} -> {}", self.component, spelled(self.leaves())))
    }
}

impl Position {
    /// Each distinct ring and heap, in the order of moves.
    pub(crate) fn components(&self) -> impl Iterator<Item = Component> + '_ {
        let rings = self.rings.chunk_by(|a, b| a == b).map(|same| Component { is_ring: true, size: same[0].into() });
        rings.chain(self.groups.iter().map(|group| Component::heap(group.size)))
    }

    /// The same with repeats.
    pub(crate) fn each(&self) -> impl Iterator<Item = Component> + '_ {
        let rings = self.rings.iter().map(|&size| Component { is_ring: true, size: size.into() });
        rings.chain(self.heaps().map(Component::heap))
    }

    /// The position after `step`, or `None` if there is no heap or ring of its size.
    pub fn after(&self, step: &Move) -> Option<Self> {
        self.components()
            .any(|component| component == step.component)
            .then(|| self.replacing(step.component, step.leaves()))
    }

    /// The position with `pieces` in place of one of its parts.
    pub(crate) fn replacing(&self, component: Component, pieces: &[u64]) -> Self {
        let mut next = Self::default();
        next.assign_replacing(self, component, pieces);
        next
    }

    /// Becomes that position, reusing the allocation.
    pub(crate) fn assign_replacing(&mut self, before: &Self, component: Component, pieces: &[u64]) {
        self.rings.clone_from(&before.rings);
        if let Some(place) = self.rings.iter().position(|&ring| component.is_ring && component.size == u64::from(ring))
        {
            self.rings.remove(place);
        }
        let less = |group: &Group<u64>| Group {
            count: group.count - u32::from(Component::heap(group.size) == component),
            ..*group
        };
        self.groups.clear();
        self.groups.extend(before.groups.iter().map(less).filter(|group| group.count > 0));
        self.total = before.total - u128::from(component.size);
        pieces.iter().for_each(|&size| self.add_wide(size, 1));
    }

    /// The moves that lead to a position for which `is_wanted` holds.
    pub(crate) fn moves_to(&self, game: &Game, mut is_wanted: impl FnMut(&Self) -> Result<bool>) -> Result<Vec<Move>> {
        self.check_move_count(game)?;
        let mut moves = Vec::new();
        let mut next = Self::default();
        for component in self.components() {
            let failure = component.try_options(game, |pieces| {
                next.assign_replacing(self, component, pieces);
                match is_wanted(&next) {
                    Ok(true) => moves.push(Move::new(component, pieces)),
                    Ok(false) => {}
                    Err(error) => return ControlFlow::Break(error),
                }
                ControlFlow::Continue(())
            })?;
            failure.map_or(Ok(()), Err)?;
        }
        Ok(moves)
    }

    /// The number of moves, or a little more. Counting stops once it passes `enough`.
    pub(crate) fn move_estimate(&self, game: &Game, enough: u64) -> Result<u64> {
        let mut moves = 0u64;
        for component in self.components() {
            moves = moves.saturating_add(component.move_estimate(game, enough)?);
            if moves > enough {
                break;
            }
        }
        Ok(moves)
    }

    /// Refuses a position with too many moves to go through.
    pub(crate) fn check_move_count(&self, game: &Game) -> Result<()> {
        if self.move_estimate(game, MAX_MOVES)? > MAX_MOVES { Err(too_many_moves()) } else { Ok(()) }
    }

    /// Every move, in the order given at [`Move`]. No two lead to the same position.
    ///
    /// # Errors
    /// More than 20 million moves are an error of kind [`Exhausted`](crate::ErrorKind::Exhausted).
    /// A rule may fail at one of the heaps, and most games refuse a ring.
    pub fn moves(&self, game: &Game) -> Result<Vec<Move>> {
        self.check_move_count(game)?;
        let mut moves = Vec::new();
        for component in self.components() {
            component.for_options(game, |pieces| moves.push(Move::new(component, pieces)))?;
        }
        Ok(moves)
    }

    /// Whether any move is left. A position can have tokens and no move. Where [`Position::moves`]
    /// would fail, this is true.
    pub fn can_move(&self, game: &Game) -> bool {
        self.components().any(|component| component.can_move(game))
    }
}
