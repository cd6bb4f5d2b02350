//! Loops whose turns come in an order that is not known, as those over a hash map do.

use std::ops::Range;
use std::rc::Rc;

use super::{Cause, Flow, Language, Machine, Signal, Value};

/// A loop rarely keeps more assignments than this from one turn to the next.
const MOST_WATCHED: usize = 64;

/// Finds the locations that keep the value of whichever turn is last.
pub struct LastWrites<Location> {
    turn: usize,
    /// Each location, its latest value and that value's turn.
    written: Vec<(Location, Value, usize)>,
    pub contested: Vec<Location>,
}

impl<Location> Default for LastWrites<Location> {
    fn default() -> Self {
        LastWrites { turn: 0, written: Vec::new(), contested: Vec::new() }
    }
}

impl<Location: Clone + PartialEq> LastWrites<Location> {
    pub fn begin_turn(&mut self) {
        self.turn += 1;
    }

    pub fn note(&mut self, location: &Location, old: &Value, new: &Value) {
        if let Some(at) = self.written.iter().position(|(earlier, ..)| earlier == location) {
            let (_, value, turn) = self.written.remove(at);
            let is_overwritten = turn != self.turn && value.is(old) && !old.is(new);
            if is_overwritten && !self.contested.contains(location) {
                self.contested.push(location.clone());
            }
        }
        self.written.push((location.clone(), new.clone(), self.turn));
        self.written.drain(..self.written.len().saturating_sub(MOST_WATCHED));
    }
}

impl<L: Language> Machine<L> {
    /// Takes each turn. Where one leaves the loop, a later one that would too may have come first.
    pub fn in_any_order(
        &mut self,
        turns: Range<usize>,
        guard: &Rc<Cause>,
        take: &mut dyn FnMut(&mut Self, usize) -> Flow,
    ) -> Flow {
        for at in turns.clone() {
            match take(self, at) {
                Ok(_) => {}
                Err(Signal::Jump(label, value)) => {
                    for rival in at + 1..turns.end {
                        // Only a turn that leaves the loop outlasts this.
                        let mut instead = |m: &mut Self| take(m, rival).and(Err(Signal::Dropped));
                        self.perhaps(guard, &mut instead)?;
                    }
                    return Err(Signal::Jump(label, value));
                }
                ended => return ended,
            }
        }
        Ok(Value::Undefined)
    }
}
