//! Which engine will fill a flat table sooner? Both are timed on small totals of the same game.
//!
//! Bit sets take a steady time for each position. A diagram's time grows as a power of the number of
//! positions: about the square root for Dawson's Kayles, and nearly in proportion for Officers. Two
//! small diagrams give that power. The trial goes on to larger ones only while the choice is in
//! doubt, and for a small share of the time that the better engine will take.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::Job;
use crate::engines::flat::Pilot;
use crate::engines::folded;
use crate::engines::folded::Means;
use crate::sets::index::Index;
use crate::support::control::Stop;
use crate::support::error::{ErrorKind, Result};

/// Bit sets solve so few positions in less time than a trial would take.
pub(super) const LEAST_POSITIONS: u64 = 1 << 26;
/// The most positions that bit sets solve in the trial.
const PILOT_POSITIONS: u64 = 1 << 27;
const FIRST_POSITIONS: u64 = 1 << 16;
/// Each diagram of the trial has this many times the positions of the last.
const STEP: u64 = 4;
/// The trial's share of the time.
const SHARE: f64 = 0.08;
/// It may take this long in any case, since the smallest diagrams foresee poorly.
const LEAST_SECONDS: f64 = 0.06;
/// An engine that is foreseen to be this many times quicker needs no more trial.
const DIAGRAM_LEAD: f64 = 4.0;
const BITS_LEAD: f64 = 10.0;
/// A diagram with fewer nodes is too small to time.
const LEAST_NODES: u64 = 20_000;
/// Both engines slow down as they outgrow the processor's caches, by about these powers of their work.
const BITS_SLOWING: f64 = 0.03;
const DIAGRAM_SLOWING: f64 = 0.45;
/// More threads than this gain little on a diagram.
const MOST_DIAGRAM_THREADS: f64 = 4.0;
/// A pilot of so many positions runs at half the pace of a large table, since its runs are short.
const HALF_PACE_POSITIONS: f64 = 3e6;
/// About the seconds in which one thread unfolds a position.
const UNFOLDING_PACE: f64 = 1e-10;

/// What the trial foresees.
#[derive(Clone, Copy, Debug)]
pub(in crate::build) struct Forecast {
    /// The seconds in which one thread of bit sets solves a position.
    pub bits_pace: f64,
    /// The seconds in which all threads of bit sets solve the layers wanted.
    pub bits_seconds: f64,
    pub diagram_is_quicker: bool,
}

/// One diagram, timed on one thread.
#[derive(Clone, Copy)]
struct Sample {
    positions: f64,
    nodes: f64,
    seconds: f64,
}

impl Sample {
    /// The seconds for a diagram of so many positions, if it grows as it has since an `earlier` one.
    fn foresee(self, earlier: Self, positions: f64) -> f64 {
        let power = (self.nodes / earlier.nodes).ln() / (self.positions / earlier.positions).ln();
        self.seconds * (positions / self.positions).powf(power.max(0.0) * (1.0 + DIAGRAM_SLOWING))
    }
}

impl Job<'_> {
    /// The forecast for the layers of `index` from `first`. Where the diagram `is_known`, only bit
    /// sets are timed.
    pub fn trial(&self, index: &Index, first: u32, memory: u64, is_known: bool) -> Result<Forecast> {
        let started = Instant::now();
        let threads = rayon::current_num_threads() as f64;
        let all = index.positions(index.total());
        let wanted = (first..=index.total()).map(|layer| index.layer(layer)).sum::<u64>() as f64;
        let pilot_index = Index::new(index.total_within(PILOT_POSITIONS.min(memory)), self.header.max_heap)?;
        let mut pilot = Pilot::new(self.header, &pilot_index, self.kernel, self.tuning)?;
        let mut samples = Vec::<Sample>::new();
        let mut positions = FIRST_POSITIONS;
        loop {
            let diagram_time = samples.iter().map(|sample| sample.seconds).sum::<f64>();
            pilot.run(Duration::from_secs_f64(0.002 + diagram_time / 3.0), self.control)?;
            let (timed, pace) = pilot.pace();
            let handicap = 1.0 + (HALF_PACE_POSITIONS / timed as f64).powf(0.6);
            let bits_pace = pace / handicap * (all as f64 / timed as f64).powf(BITS_SLOWING);
            let bits_seconds = bits_pace * wanted / threads;
            let forecast = |diagram_is_quicker| Ok(Forecast { bits_pace, bits_seconds, diagram_is_quicker });
            if is_known || positions >= all {
                return forecast(true);
            }
            let mut allowed = LEAST_SECONDS + SHARE * bits_seconds;
            if let [.., earlier, _, last] = samples[..] {
                let diagram_seconds = last.foresee(earlier, all as f64) / threads.min(MOST_DIAGRAM_THREADS)
                    + UNFOLDING_PACE * wanted / threads;
                allowed = LEAST_SECONDS + SHARE * bits_seconds.min(diagram_seconds);
                let has_lead =
                    DIAGRAM_LEAD * diagram_seconds < bits_seconds || BITS_LEAD * bits_seconds < diagram_seconds;
                let is_clear = last.nodes > LEAST_NODES as f64 && has_lead;
                let after_next = started.elapsed().as_secs_f64() + last.foresee(earlier, positions as f64);
                if is_clear || after_next > allowed {
                    return forecast(diagram_seconds < bits_seconds);
                }
            }
            let deadline = started + Duration::from_secs_f64(2.0 * allowed);
            match self.time_diagram(index.total_within(positions), memory, deadline)? {
                Some(sample) => samples.push(sample),
                None => return forecast(false),
            }
            positions = positions.saturating_mul(STEP);
        }
    }

    /// `None` if it passes the memory or the deadline.
    fn time_diagram(&self, total: u32, memory: u64, deadline: Instant) -> Result<Option<Sample>> {
        let index = Index::new(total, self.header.max_heap)?;
        let most_nodes = AtomicU64::new(1);
        let watcher = |nodes, _| {
            most_nodes.fetch_max(nodes, Relaxed);
            self.control.check_stop()?;
            if Instant::now() > deadline { Err(Stop::Time) } else { Ok(()) }
        };
        let started = Instant::now();
        match folded::solve(&self.header.folded(), &index, Means { memory, threads: 1, watcher: &watcher }) {
            Err(error) if error.kind() == ErrorKind::Exhausted => return Ok(None),
            solved => solved?,
        };
        let seconds = started.elapsed().as_secs_f64();
        Ok(Some(Sample { positions: index.positions(total) as f64, nodes: most_nodes.into_inner() as f64, seconds }))
    }
}
