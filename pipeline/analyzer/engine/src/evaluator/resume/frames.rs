//! Frames that several machines share.
//!
//! A frame is known by its address, so the copy of a machine has the very same frames. Each machine
//! keeps its own values for the variables that it has written, and puts them in while it runs.

use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use super::super::footprint::Location;
use super::super::{Frame, Value};

#[derive(Default)]
pub struct SharedFrames {
    /// Frames with a lower number may be shared.
    pub count: u32,
    /// What each variable does not hold now: the common value while this machine runs, else its own.
    others: FxHashMap<Location, (Rc<Frame>, u32, Value)>,
    is_parked: bool,
}

impl SharedFrames {
    #[cold]
    pub fn note_write(&mut self, frame: &Rc<Frame>, index: u32, old: &Value) {
        let entry = self.others.entry(Location::variable(frame, index));
        entry.or_insert_with(|| (frame.clone(), index, old.clone()));
    }

    /// Takes this machine's values out of the frames, or puts them back.
    pub fn set_parked(&mut self, is_parked: bool) {
        if std::mem::replace(&mut self.is_parked, is_parked) != is_parked {
            self.others.values_mut().for_each(|(frame, index, value)| frame.swap(*index, value));
        }
    }

    /// Gives a frame that an earlier run made the values of a new one.
    fn refill(&mut self, frame: &Rc<Frame>, values: Vec<Value>) {
        for (index, mut value) in (0..).zip(values) {
            frame.swap(index, &mut value);
            self.note_write(frame, index, &value);
        }
    }
}

/// A copy is parked.
impl Clone for SharedFrames {
    fn clone(&self) -> Self {
        let mut others = self.others.clone();
        if !self.is_parked {
            others.values_mut().for_each(|(frame, index, value)| *value = frame.get(*index));
        }
        SharedFrames { count: self.count, others, is_parked: true }
    }
}

impl Drop for SharedFrames {
    fn drop(&mut self) {
        self.set_parked(true);
    }
}

/// The frames that a start-up makes. The calls that lead to a waypoint hold some of them, so a
/// later run that makes those calls again must be given the same ones.
#[derive(Default)]
pub struct Births {
    /// With their numbers, oldest first.
    made: Vec<(u32, Weak<Frame>)>,
    /// Those to be given again, oldest last.
    expected: Vec<Rc<Frame>>,
}

impl Births {
    /// The frame to use for one that has just been made.
    pub fn admit(&mut self, new: Frame, shared: &mut SharedFrames) -> Rc<Frame> {
        let frame = match self.expected.pop_if(|old| old.is_made_like(&new)) {
            Some(old) => {
                shared.refill(&old, new.slots.into_inner());
                old
            }
            None => Rc::new(new),
        };
        // Most frames end in the reverse order of their making.
        while self.made.pop_if(|(_, last)| last.strong_count() == 0).is_some() {}
        self.made.push((frame.number, Rc::downgrade(&frame)));
        frame
    }

    /// Those with numbers from `first` and below `end` that are still in use.
    pub fn alive(&self, first: u32, end: u32) -> Vec<Rc<Frame>> {
        let position = |wanted| self.made.partition_point(|(number, _)| *number < wanted);
        let made = &self.made[position(first)..position(end)];
        made.iter().filter_map(|(_, frame)| frame.upgrade()).collect()
    }

    pub fn expect(&mut self, frames: &[Rc<Frame>]) {
        self.expected = frames.iter().rev().cloned().collect();
    }

    pub fn has_given_all(&self) -> bool {
        self.expected.is_empty()
    }
}
