//! Nim values where a heap can become any heap in some ranges, as in `take 2*t <= h`.
//!
//! Those ranges are the **window**. It slides little from one heap to the next, so the values in it are
//! counted once, as they come in and go out:
//!
//! ```text
//! heap   can become   comes in   goes out
//! 6      3, 4, 5
//! 7      4, 5, 6      6          3
//! 8      4, 5, 6, 7   7
//! ```

use std::collections::BTreeSet;

use crate::games::game::{Shapes, TakeSpan, TakeSpans};
use crate::support::error::Result;

pub(super) struct Window {
    spans: TakeSpans,
    /// The edges of the window: at each heap, by how much the number of ranges that hold it rises.
    edges: Vec<(u32, i32)>,
    /// The same for the change from the last window to this one.
    changes: Vec<(u32, i32)>,
    /// For each value, how often it is in the window.
    counts: Vec<u32>,
    /// The values whose count is 0.
    absent: BTreeSet<u32>,
    /// For each value, the last heap that had it among the options that are not in the window.
    stamps: Vec<u32>,
}

impl Window {
    pub fn new(spans: TakeSpans) -> Self {
        let (edges, changes) = (Vec::new(), Vec::new());
        Self { spans, edges, changes, counts: vec![0], absent: [0].into(), stamps: vec![0] }
    }

    /// The value of the heap after those in `values`. It must be asked for each heap in turn.
    pub fn next(&mut self, values: &[u32]) -> Result<u32> {
        let heap = values.len() as u32;
        self.changes.clear();
        let spans = self.spans.at(heap)?;
        self.changes.extend(self.edges.drain(..).map(|(edge, rise)| (edge, -rise)));
        for TakeSpan { takes, shapes } in spans {
            // To leave nothing is to leave a heap of 0, whose value is 0.
            let least_left = (heap + 1 - takes.end).max(u32::from(!shapes.allows(&[])));
            let end = (heap + 1 - takes.start).min(if shapes.allows(&[1]) { heap } else { 1 });
            if least_left < end {
                self.edges.extend([(end, -1), (least_left, 1)]);
            }
            let splits = shapes.without(Shapes::UNSPLIT);
            for taken in takes.take_while(|_| !splits.is_empty()) {
                splits.for_pieces(heap - taken, |pieces| {
                    self.stamps[pieces.iter().fold(0, |sum, &piece| sum ^ values[piece as usize]) as usize] = heap;
                });
            }
        }
        self.slide(values);

        let mut outside_window = self.absent.iter().copied().chain(self.counts.len() as u32..);
        let is_missing = |&value: &u32| self.stamps.get(value as usize) != Some(&heap);
        let value = outside_window.find(is_missing).expect("the stamps come to an end");
        self.make_room(value);
        Ok(value)
    }

    fn slide(&mut self, values: &[u32]) {
        self.changes.extend(&self.edges);
        // The old edges and the new are each nearly in descending order, which this sort is quick on.
        self.changes.sort_by_key(|&(edge, _)| std::cmp::Reverse(edge));
        let mut change = 0;
        for pair in self.changes.windows(2) {
            let [(end, rise), (start, _)] = [pair[0], pair[1]];
            change -= rise;
            if change == 0 {
                continue;
            }
            for &value in &values[start as usize..end as usize] {
                let count = &mut self.counts[value as usize];
                let was_absent = *count == 0;
                *count = count.wrapping_add_signed(change);
                if was_absent {
                    self.absent.remove(&value);
                } else if *count == 0 {
                    self.absent.insert(value);
                }
            }
        }
    }

    /// Counts reach the largest value. Stamps reach a power of two above it, and so above every xor.
    fn make_room(&mut self, value: u32) {
        if value as usize >= self.counts.len() {
            self.absent.extend(self.counts.len() as u32..=value);
            self.counts.resize(value as usize + 1, 0);
            self.stamps.resize(self.counts.len().next_power_of_two(), 0);
        }
    }
}
