//! Sorts with comparisons that may be unknown, may fail or may contradict one another.

use std::cmp::Ordering;
use std::ops::Range;

use super::{Flow, Language, Machine, Value, cause};

/// Compares the entries at two positions. None when their order is not known.
pub type Compare<'a, L> =
    &'a mut dyn FnMut(&mut Machine<L>, usize, usize) -> Flow<Option<Ordering>>;

impl<L: Language> Machine<L> {
    /// The positions of so many entries after a stable sort. None when that order is not known.
    pub fn sort(&mut self, count: usize, compare: Compare<L>) -> Flow<Option<Vec<usize>>> {
        let start = self.mark();
        let order = self.merge_sort(0..count, compare)?;
        if self.changes_since(&start).is_empty() {
            return Ok(order);
        }
        // The real sort makes other comparisons, and these leave traces.
        let guard = self.cause(cause::ORDER, "depends on the comparisons that a sort makes");
        self.restore(&start);
        self.repeat(&guard, &mut |m| {
            for (left, right) in (0..count).flat_map(|a| (0..count).map(move |b| (a, b))) {
                m.perhaps(&guard, &mut |m| compare(m, left, right).map(|_| Value::Undefined))?;
            }
            Ok(Value::Undefined)
        })?;
        Ok(None)
    }

    fn merge_sort(&mut self, range: Range<usize>, compare: Compare<L>) -> Flow<Option<Vec<usize>>> {
        if range.len() < 2 {
            return Ok(Some(range.collect()));
        }
        self.spend(range.len())?;
        let middle = range.start + range.len() / 2;
        let left = self.merge_sort(range.start..middle, compare)?;
        let right = self.merge_sort(middle..range.end, compare)?;
        let Some((left, right)) = left.zip(right) else { return Ok(None) };
        let mut merged = Vec::with_capacity(range.len());
        let mut left = &left[..];
        let mut right = &right[..];
        while let ([a, ..], [b, ..]) = (left, right) {
            // The later entry is asked about first, as the runtimes do.
            let Some(order) = compare(self, *b, *a)? else { return Ok(None) };
            let side = if order.is_lt() { &mut right } else { &mut left };
            merged.extend(side.split_off_first());
        }
        merged.extend(left.iter().chain(right));
        Ok(Some(merged))
    }
}
