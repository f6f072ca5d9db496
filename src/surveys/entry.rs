//! What a survey finds out about one game.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::engines::nim_values::{NimValues, Repeat};
use crate::engines::{folded, quotient, slices};
use crate::games::{Game, Play, Position};
use crate::patterns::plays_like_nim;
use crate::sets::diagram::mix;
use crate::sets::slice::MAX_FREE;
use crate::support::control::{Budget, Control};
use crate::support::error::{Result, Stop};
use crate::support::json;
use crate::support::storage::memory;
use crate::tables::quotient::{Change, Quotient};
use crate::tables::{Extent, Table};

/// Games are compared on every position up to this total.
pub(crate) const TABLE_TOTAL: u32 = 40;
/// The most losing heaps that are listed, and how far they are looked for in a solved game.
const MOST_LOSING_HEAPS: usize = 24;
const LAST_LOSING_HEAP: u32 = 1000;
/// Nim values go as far as about this many options allow, up to this heap.
const NIM_OPTIONS: u64 = 1 << 30;
const LAST_NIM_HEAP: u32 = 1 << 14;

/// The limits on each game of a survey. All but the time give the same result on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SurveyBudget {
    /// Steps of the exact solver.
    pub steps: u64,
    /// Its memory, in bytes.
    pub memory: u64,
    /// The largest heap.
    pub max_heap: u32,
    /// The time.
    pub seconds: Option<f64>,
}

impl SurveyBudget {
    /// Whether it allows more than `old` in any way.
    pub(super) fn passes(&self, old: &Self) -> bool {
        self.steps > old.steps
            || self.memory > old.memory
            || self.max_heap > old.max_heap
            || self.seconds.unwrap_or(f64::MAX) > old.seconds.unwrap_or(f64::MAX)
    }
}

/// What a survey found out about one game. The fields are the keys of its JSON line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SurveyEntry {
    /// The game's name, or its code if it has none.
    pub game: String,
    /// Its code.
    pub code: String,
    /// The play.
    pub play: Play,
    /// Whether the outcome of every position is known.
    pub status: Extent,
    /// The [limit](crate::error::Stop) that ended the search. It is text, since a later release may have others.
    pub stopped_by: Option<String>,
    /// The last heap that the search reached.
    pub proved_to_heap: u32,
    /// The period of the heaps' images in a solved game.
    pub period: Option<u32>,
    /// The heap from which that holds.
    pub preperiod: Option<u32>,
    /// The number of elements of the quotient.
    pub order: usize,
    /// The number of them that lose.
    pub p_size: usize,
    /// The same at each heap where the quotient grows.
    pub quotients: Vec<Change>,
    /// Whether it is solved, and passed the checker.
    pub verified: bool,
    /// Why the quotient is infinite, if that is proved: the [reason](crate::tables::Infinite::reason).
    #[serde(default)]
    pub infinite: Option<String>,
    /// The period of the nim values, sought to heap 16,384 at most.
    pub normal_period: Option<u32>,
    /// The heap from which that holds.
    pub normal_preperiod: Option<u32>,
    /// What the values gain in each period.
    pub normal_saltus: Option<u32>,
    /// Whether that period is proved, and not only observed.
    pub normal_proved: bool,
    /// If it is only observed, the heap to which it was tried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub normal_tried_to: Option<u32>,
    /// Up to 24 single heaps that lose.
    pub losing_heaps: Vec<u32>,
    /// How far they were looked for.
    pub losing_heaps_to: u32,
    /// In misère play, whether nim values give the outcomes as in misère Nim. False is proved, and
    /// true holds to `proved_to_heap`.
    pub plays_like_nim: Option<bool>,
    /// A hash of the outcomes to total 40, for the heaps that the game has.
    pub table_fingerprint: String,
    /// A hash of a solved game's rules.
    pub rules_fingerprint: Option<String>,
    /// The limits that it had.
    pub budget: SurveyBudget,
    /// The format version of `code`, where version 2 would read it as another game or as none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
    /// Keys that a user or a later release has added to the line, which must not be lost.
    #[serde(flatten)]
    other: Map<String, Value>,
}

impl SurveyEntry {
    /// Whether the outcome of every position is known.
    pub fn is_solved(&self) -> bool {
        self.status == Extent::Solved
    }

    /// The entry as a line of JSON, with its line feed.
    pub fn line(&self) -> String {
        json::line(self)
    }

    /// The entry with its game in today's spelling, if it is from a file of format version 2.
    pub(super) fn respelled(self) -> Self {
        let stored = self.version.is_none().then(|| Game::from_stored(&self.code, 2).ok()).flatten();
        match stored.map(|game| game.code()).filter(|code| *code != self.code) {
            Some(code) => Self { game: code.clone(), code, version: Some(3), ..self },
            None => self,
        }
    }

    pub(super) fn new(game: &Game, play: Play, budget: &SurveyBudget, control: &Control) -> Result<Self> {
        // `ulimit -v` may allow less. The entry then says so, and a later run tries the game again.
        let memory = memory::allowance(Some(budget.memory));
        let time = budget.seconds.map(Duration::from_secs_f64);
        let limits = || Budget::new(control, memory).steps(budget.steps).time(time);
        let mut quotient = quotient::search(game, play, budget.max_heap, limits())?;
        if quotient.period.is_none() && play == Play::Misere {
            quotient.slices = slices::prove_infinite(game, play, MAX_FREE, &limits()).unwrap_or_default();
        }
        control.check()?;
        let is_solved = quotient.period.is_some();
        if is_solved {
            quotient.check(game.code().as_ref(), control)?;
        }
        let table = small_table(game, play, control)?;
        let (losing_heaps, losing_heaps_to) = losing_heaps(&quotient, &table)?;
        let repeat = normal_repeat(game, control)?;
        Ok(Self {
            game: game.to_string(),
            code: game.code(),
            play,
            status: quotient.status(),
            stopped_by: quotient.stopped_by.map(|stop| stop.to_string()),
            proved_to_heap: quotient.proved_to_heap(),
            period: quotient.period.map(|period| period.period),
            preperiod: quotient.period.map(|period| period.preperiod),
            order: quotient.monoid.order(),
            p_size: quotient.monoid.p_size(),
            quotients: quotient.changes.clone(),
            verified: is_solved,
            infinite: quotient.infinite().map(|infinite| infinite.reason()),
            normal_period: repeat.map(|repeat| repeat.period),
            normal_preperiod: repeat.map(|repeat| repeat.preperiod),
            normal_saltus: repeat.map(|repeat| repeat.saltus),
            normal_proved: repeat.is_some_and(|repeat| repeat.proved),
            normal_tried_to: repeat.and_then(|repeat| repeat.tried_to),
            losing_heaps,
            losing_heaps_to,
            plays_like_nim: (play == Play::Misere).then(|| plays_like_nim(&quotient, control)).transpose()?,
            table_fingerprint: table_fingerprint(&table)?,
            rules_fingerprint: rules_fingerprint(&quotient),
            budget: SurveyBudget { memory, ..*budget },
            version: game.code().parse().ok().map(|typed: Game| typed.format_version()).filter(|&version| version > 2),
            other: Map::new(),
        })
    }
}

fn small_table(game: &Game, play: Play, control: &Control) -> Result<Table> {
    let max_heap = game.last_heap().unwrap_or(TABLE_TOTAL).min(TABLE_TOTAL);
    // The other threads have games of their own.
    let budget = Budget::new(&control.clone().threads(1), memory::allowance(Some(1 << 28)));
    folded::within_budget(game, play, TABLE_TOTAL, max_heap, &budget)?.ok_or(Stop::Memory.into())
}

/// The first single heaps that lose, and the last heap that was looked at.
fn losing_heaps(quotient: &Quotient, table: &Table) -> Result<(Vec<u32>, u32)> {
    let last = quotient.max_heap().unwrap_or(LAST_LOSING_HEAP).max(table.max_heap().unwrap_or(TABLE_TOTAL));
    let mut losing = Vec::new();
    for heap in 1..=last {
        let single = Position::from_groups([(heap, 1)]);
        let wins = if quotient.covers(heap) { quotient.k(&single) } else { table.outcome(&single)?.is_win() };
        if !wins {
            losing.push(heap);
        }
        if losing.len() == MOST_LOSING_HEAPS {
            return Ok((losing, heap));
        }
    }
    Ok((losing, last))
}

fn normal_repeat(game: &Game, control: &Control) -> Result<Option<Repeat>> {
    let mut last = LAST_NIM_HEAP.min(game.last_heap().unwrap_or(u32::MAX));
    let is_quick = |last: u32| {
        game.options(last).is_ok_and(|options| u64::from(last) * options.estimate(NIM_OPTIONS) <= NIM_OPTIONS)
    };
    while last > 0 && !is_quick(last) {
        last /= 2;
    }
    // The other threads have games of their own.
    Ok(NimValues::new(game, last, &control.clone().threads(1))?.repeat())
}

fn fingerprint(numbers: impl IntoIterator<Item = u64>) -> String {
    format!("{:016x}", numbers.into_iter().fold(0, |hash, number| mix(hash ^ number)))
}

fn table_fingerprint(table: &Table) -> Result<String> {
    let layers = (0..=TABLE_TOTAL).map(|total| Ok(table.layer(total)?.1)).collect::<Result<Vec<_>>>()?;
    Ok(fingerprint(layers.concat().into_iter().map(u64::from)))
}

/// Equal for solved games with the same outcomes: their elements are numbered in the same way.
fn rules_fingerprint(quotient: &Quotient) -> Option<String> {
    let period = quotient.period?;
    let products = quotient.monoid.generators.iter().flat_map(|generator| &generator.times);
    let images = &quotient.images[..(period.preperiod + period.period) as usize];
    let elements = products.chain(images).map(|&element| u64::from(element));
    let losing = quotient.monoid.losing.iter().map(|&losing| u64::from(losing));
    Some(fingerprint(elements.chain(losing).chain([period.period.into()])))
}
