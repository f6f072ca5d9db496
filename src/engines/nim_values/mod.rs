//! Nim values, which solve normal play.
//!
//! A heap's value is the **mex** of its options' values: the least number that is not among them.
//! The value of several heaps is the xor of theirs, and a position loses exactly when that is 0
//! (Sprague and Grundy). In Kayles a heap of 3 can become 2, 1+1 or 1, of values 2, 0 and 1. So its
//! own value is 3.

pub(super) mod further;
pub(super) mod period;
mod plain;
mod repeat;
mod saltus;
mod sparse;
mod window;

pub use repeat::Repeat;

use num_integer::Integer;

use self::further::goal;
use self::plain::Plain;
use self::sparse::Sparse;
use self::window::Window;
use crate::engines::theorem::Theorem;
use crate::games::{Game, Play, Position};
use crate::support::bisect::last_that;
use crate::support::control::{Budget, Control, Stop};
use crate::support::error::{Error, Result};
use crate::support::text::grouped;

/// The largest heap whose value is computed or listed.
pub(crate) const MAX_HEAP: u32 = 100_000_000;

/// The normal-play value of each heap. A position is a loss in normal play exactly when the values
/// of its heaps xor to 0.
///
/// ```
/// # use rownim::Control;
/// # use rownim::answers::NimValues;
/// let kayles = NimValues::new(&"kayles".parse()?, 200, &Control::default())?;
/// assert!(kayles.values().take(7).eq([0, 1, 2, 3, 1, 4, 3]));
/// let repeat = kayles.repeat().unwrap();
/// assert!(repeat.period == 12 && repeat.proved);
/// assert_eq!(kayles.value(1_000_000), Some(1));
/// # Ok::<(), rownim::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct NimValues {
    game: Game,
    play: Play,
    /// From heap 0, as far as asked or until the period was proved.
    computed: Vec<u32>,
    repeat: Option<Repeat>,
    /// The heaps that were asked for.
    first: u32,
    last: u32,
}

impl NimValues {
    /// The values of the heaps up to `last`, and of all heaps if a period is proved by then. A period that is only
    /// observed is tried at least three times as far, and is dropped if it fails.
    ///
    /// # Errors
    /// `last` is above 10^8, a rule fails or has too many options, the memory bound is passed, or the work is cancelled.
    pub fn new(game: &Game, last: u32, control: &Control) -> Result<Self> {
        let mut calculator = Calculator::up_to(game, last, control)?;
        let values = &calculator.values;
        let repeat = match values.repeat {
            None => period::observed(game, &values.computed)
                .map_or(Ok(None), |seen| calculator.try_further(seen, control))?,
            proved => proved,
        };
        Ok(Self { repeat, last, ..calculator.values })
    }

    /// The same, with no period but a proved one.
    pub(crate) fn up_to(game: &Game, last: u32, control: &Control) -> Result<Self> {
        Ok(Self { last, ..Calculator::up_to(game, last, control)?.values })
    }

    /// The values that have been `computed` from heap 0.
    pub(super) fn of(game: &Game, play: Play, computed: Vec<u32>, repeat: Option<Repeat>) -> Self {
        Self { game: game.clone(), play, first: 0, last: computed.len() as u32 - 1, computed, repeat }
    }

    /// The play that the values are for.
    pub fn play(&self) -> Play {
        self.play
    }

    /// The game.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Lists the values from this heap on. The period is still that of them all.
    ///
    /// # Errors
    /// It is past the last heap.
    pub fn starting_at(self, first: u32) -> Result<Self> {
        if first > self.last {
            return Err(Error::input(format!("the first heap, {first}, is past the last, {}", self.last)));
        }
        Ok(Self { first, ..self })
    }

    /// The first heap that is listed: 0, unless [`NimValues::starting_at`] has changed it.
    pub fn first(&self) -> u32 {
        self.first
    }

    /// The last heap that was asked for.
    pub fn last(&self) -> u32 {
        self.last
    }

    /// The values from the first heap to the last.
    pub fn values(&self) -> impl Iterator<Item = u32> + '_ {
        (self.first..=self.last).map(|heap| self.get(heap))
    }

    /// The value of a heap, if it was computed or a proved period gives it.
    #[inline]
    pub fn value(&self, heap: u64) -> Option<u64> {
        if heap < self.computed.len() as u64 {
            return Some(self.computed[heap as usize].into());
        }
        let Repeat { preperiod, period, saltus, .. } = self.repeat.filter(|repeat| repeat.proved)?;
        let (periods, place) = (heap - u64::from(preperiod)).div_rem(&period.into());
        periods.checked_mul(saltus.into())?.checked_add(self.computed[preperiod as usize + place as usize].into())
    }

    /// How the values repeat, if that is proved or there is good evidence for it.
    pub fn repeat(&self) -> Option<Repeat> {
        self.repeat
    }

    pub(crate) fn covers(&self, heap: u32) -> bool {
        self.value(heap.into()).is_some_and(|value| value <= u32::MAX.into())
    }

    /// The value of a heap that is covered.
    #[inline]
    pub(crate) fn get(&self, heap: u32) -> u32 {
        self.value(heap.into()).expect("the heap is covered") as u32
    }

    /// The theorem on which a heap's value rests, unless it was computed.
    pub(crate) fn theorem_for(&self, heap: u64) -> Option<Theorem> {
        self.repeat.filter(|_| heap >= self.computed.len() as u64)?.theorem
    }

    /// The heaps that have this value, under a proved period. With no saltus, only those up to the end
    /// of the first period.
    pub(crate) fn first_heaps_of(&self, value: u64) -> impl Iterator<Item = u64> + '_ {
        self.repeat.into_iter().flat_map(move |Repeat { preperiod, period, saltus, .. }| {
            (0..preperiod + period).filter_map(move |heap| match value.checked_sub(self.get(heap).into())? {
                0 => Some(heap.into()),
                rise if heap >= preperiod && rise.is_multiple_of(saltus.into()) => {
                    (rise / u64::from(saltus)).checked_mul(period.into())?.checked_add(heap.into())
                }
                _ => None,
            })
        })
    }

    /// The xor of the values of a position's heaps.
    pub(crate) fn sum(&self, position: &Position) -> u32 {
        position.groups().filter(|group| group.count % 2 == 1).fold(0, |sum, group| sum ^ self.get(group.size))
    }
}

/// The way from the values so far to the next.
enum Method {
    Window(Window),
    /// For as long as the values are small.
    Sparse(Sparse),
    Plain(Plain),
}

impl Method {
    fn new(game: &Game) -> Result<Self> {
        if let Some(spans) = game.take_spans() {
            return Ok(Self::Window(Window::new(spans)));
        }
        Ok(Sparse::new(game)?.map_or_else(|| Self::Plain(Plain::new(game)), Self::Sparse))
    }

    fn next(&mut self, game: &Game, values: &[u32]) -> Result<u32> {
        match self {
            Self::Window(window) => window.next(values),
            Self::Plain(plain) => plain.next(game, values),
            Self::Sparse(sparse) => sparse.next().map_or_else(
                || {
                    *self = Self::Plain(Plain::new(game));
                    self.next(game, values)
                },
                Ok,
            ),
        }
    }
}

/// Nim values that can be taken further without starting again.
pub(crate) struct Calculator {
    pub values: NimValues,
    method: Method,
    /// The heap at which a proof of a period is next looked for.
    next_look: u32,
}

impl Calculator {
    pub fn new(game: &Game) -> Result<Self> {
        // By Bouton's rule each heap's value is its size.
        let repeat = game.extends_nim(false).then(|| Repeat::observed(0, 1, 1).proved_by(Theorem::Bouton));
        if repeat.is_some() {
            game.check_for_faults(u32::MAX)?;
        }
        let values = NimValues::of(game, Play::Normal, vec![0], repeat);
        Ok(Self { values, method: Method::new(game)?, next_look: 0 })
    }

    fn up_to(game: &Game, last: u32, control: &Control) -> Result<Self> {
        if last > MAX_HEAP {
            return Err(Error::input(format!("nim values are computed to heap {} at most", grouped(MAX_HEAP.into()))));
        }
        let mut calculator = Self::new(game)?;
        calculator.extend(last, &budget(control))?;
        calculator.look_for_proof();
        Ok(calculator)
    }

    /// Goes on until the heap `last` is covered, or the budget's time is up.
    pub fn extend(&mut self, last: u32, budget: &Budget) -> Result<()> {
        // A period may be proved before the game's limit is met.
        if !self.values.covers(last) && self.values.game.periodicity().is_none() {
            self.values.game.check_reach(last)?;
        }
        if self.values.covers(last) {
            return Ok(());
        }
        on_threads(last, &budget.control, || self.push_to(last, budget))
    }

    fn push_to(&mut self, last: u32, budget: &Budget) -> Result<()> {
        while !self.values.covers(last) {
            budget.control.check()?;
            self.push_next()?;
            let heap = self.values.last;
            if heap >= self.next_look {
                self.look_for_proof();
            }
            if heap.is_multiple_of(64) {
                budget.hold(bytes_for(heap))?;
                budget.control.report(heap.into(), last.into(), format_args!("heap {heap}"));
                if budget.look_around() == Err(Stop::Time) {
                    break;
                }
            }
        }
        Ok(())
    }

    fn push_next(&mut self) -> Result<()> {
        let NimValues { game, computed, last, .. } = &mut self.values;
        computed.push(self.method.next(game, computed)?);
        *last += 1;
        Ok(())
    }

    /// A look reads all the values, so looks are spaced by a quarter of their number.
    pub fn look_for_proof(&mut self) {
        let NimValues { game, computed, repeat, last, .. } = &mut self.values;
        *repeat = repeat.or_else(|| period::proved(game, computed));
        self.next_look = *last + *last / 4;
    }
}

/// The values are small beside any machine's memory, so only a bound that was asked for applies.
fn budget(control: &Control) -> Budget {
    Budget::new(control, control.memory.unwrap_or(u64::MAX))
}

/// The most that the work up to a heap holds, with the search for a period.
fn bytes_for(heap: u32) -> usize {
    (8 << 20) + 36 * heap as usize
}

/// Runs work up to the heap `last` within the pool of `control`, unless it is too little to share.
fn on_threads<T: Send>(last: u32, control: &Control, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    // From within the pool, handing out a block needs no thread to be woken.
    if (last as usize) < sparse::FIRST_SHARED_HEAP { work() } else { control.run(|| rayon::scope(|_| work())) }
}

impl Calculator {
    /// The period, if it holds as far as it is tried.
    fn try_further(&mut self, repeat: Repeat, control: &Control) -> Result<Option<Repeat>> {
        let budget = budget(control);
        let fitting = last_that(|heap| budget.hold(bytes_for(heap)).is_ok(), u32::MAX);
        let goal = goal(&self.values.game, self.values.last, 1).min(fitting);
        on_threads(goal, control, || self.try_to(goal, repeat, control))
    }

    fn try_to(&mut self, goal: u32, repeat: Repeat, control: &Control) -> Result<Option<Repeat>> {
        // The game may end sooner: at the end of its list, at a limit, or at a fault in its rule.
        while self.values.last < goal && self.push_next().is_ok() {
            control.check()?;
            if !repeat.holds_at_end(&self.values.computed) {
                return Ok(None);
            }
            if self.values.last.is_multiple_of(64) {
                control.report(self.values.last.into(), goal.into(), format_args!("trying period {}", repeat.period));
            }
        }
        Ok(Some(Repeat { tried_to: Some(self.values.last), ..repeat }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::reference::Reference;
    use crate::games::reference::testing::random_game_of_any_sort;

    #[test]
    fn a_proved_period_of_a_repeating_code_holds_far_beyond_its_proof() {
        let mut rng = fastrand::Rng::with_seed(7);
        let mut proofs = [0; 2];
        for _ in 0..1500 {
            let lengths = (rng.usize(..4), rng.usize(1..4));
            let mut digits = |count| -> String {
                (0..count).map(|_| rng.choice(["0", "1", "2", "3", "3", "3", "6", "7", "7!", "4"]).unwrap()).collect()
            };
            let (fixed, cycle) = (digits(lengths.0), digits(lengths.1));
            let game: Game = format!("{}.{fixed}[{cycle}]", rng.choice(["0", "4", "4!"]).unwrap()).parse().unwrap();
            let found = NimValues::up_to(&game, 90, &Control::default()).unwrap();
            if let Some(repeat) = found.repeat().filter(|repeat| repeat.proved) {
                proofs[usize::from(repeat.theorem == Some(Theorem::Saltus))] += 1;
                let (mut plain, mut values) = (Plain::new(&game), vec![0]);
                for heap in 1..600 {
                    values.push(plain.next(&game, &values).unwrap());
                    assert_eq!(found.get(heap), values[heap as usize], "{game}, heap {heap}");
                }
            }
        }
        assert!(proofs.iter().all(|&count| count > 100), "{proofs:?}");
    }

    #[test]
    fn blocks_of_heaps_on_many_threads_agree_with_the_plain_method() {
        for code in ["0.6", "grundy", "0.16", "0.127", "0.007", "4.04", "take 1, 300 leave 0..2"] {
            let game: Game = code.parse().unwrap();
            let last = sparse::FIRST_SHARED_HEAP as u32 + 1500;
            let found = NimValues::up_to(&game, last, &Control::default().threads(9)).unwrap();
            let (mut plain, mut values) = (Plain::new(&game), vec![0]);
            for heap in 1..=last {
                values.push(plain.next(&game, &values).unwrap());
                assert_eq!(found.get(heap), values[heap as usize], "{game}, heap {heap}");
            }
        }
    }

    #[test]
    fn a_sliding_window_agrees_with_the_plain_method() {
        let mut rng = fastrand::Rng::with_seed(8);
        let sides =
            ["t", "2*t", "t*t", "h - t", "h/2", "h/t", "2**t", "t/3", "h % 7", "t % 5", "h", "300", "3*h/4 - 5"];
        let comparisons = ["<", "<=", "==", "!=", ">", ">="];
        let mut slid = 0;
        for _ in 0..300 {
            let mut pick = |words: &[&'static str]| rng.choice(words).unwrap().to_string();
            let mut part = || format!("{} {} {}", pick(&sides), pick(&comparisons), pick(&sides));
            let (first, second, third) = (part(), part(), part());
            let (joint, leave) =
                (pick(&["&&", "||", "&& prime(t) ||"]), pick(&["0..1", "0..1", "1", "0", "0..2 equal"]));
            let rule = format!(
                "take {first} {joint} {second} leave {leave}; take 0..9 leave 1..2 equal where t > 0 && {third}"
            );
            // A clause that allows no move is refused.
            let Ok(game) = rule.parse::<Game>() else { continue };
            let Method::Window(mut window) = Method::new(&game).unwrap() else { continue };
            let (mut plain, mut values) = (Plain::new(&game), vec![0]);
            // A rule that fails must do so at the same heap.
            while values.len() < 700 {
                let expected = plain.next(&game, &values).ok();
                assert_eq!(window.next(&values).ok(), expected, "{rule}, heap {}", values.len());
                let Some(value) = expected else { break };
                values.push(value);
            }
            slid += usize::from(values.len() == 700);
        }
        assert!(slid > 200, "{slid}");
    }

    #[test]
    fn values_agree_with_the_definition() {
        let mut rng = fastrand::Rng::with_seed(6);
        let sparse = ["0.6", "grundy", "0.16", "0.127", "0.56", "0.106", "4!.4!", "0.644"]
            .map(|code| (code.parse().unwrap(), 2500));
        for (game, last) in (0..200).map(|_| (random_game_of_any_sort(&mut rng), 30)).chain(sparse) {
            let (found, rules, mut values) = (
                NimValues::up_to(&game, last, &Control::default()).unwrap(),
                Reference::new(&game, Play::Normal),
                vec![0],
            );
            for heap in 1..=last {
                let options: std::collections::HashSet<u32> = rules
                    .options(heap)
                    .iter()
                    .map(|option| option.iter().fold(0, |sum, &piece| sum ^ values[piece as usize]))
                    .collect();
                values.push((0..).find(|value| !options.contains(value)).unwrap());
                assert_eq!(found.get(heap), values[heap as usize], "{game}, heap {heap}");
            }
        }
    }
}
