//! Loops whose turns come in an order that is not known, as those over a hash table do.
//!
//! The turns are taken once as they are stored. Then each is taken again, on a state in which every
//! other turn may or may not have come before it. If it makes the same changes there, it makes them
//! in any order. A location that it changes otherwise is unknown.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::branch::{Path, Side};
use super::delta::{Change, Delta, Location};
use super::history::{Mark, Moment};
use super::{Cause, Flow, Frame, Hint, Language, Machine, ObjectId, Signal, Type, Unknown, Value};

/// A loop with so few turns that meet is tried in every order, so that a sum stays known.
const MOST_PERMUTED: usize = 4;
const PERMUTATION_STEPS: u64 = 200_000;

type Take<'a, L> = &'a mut dyn FnMut(&mut Machine<L>, usize) -> Flow;
type Locations = IndexSet<Location, FxBuildHasher>;

/// What one turn did.
#[derive(Default)]
struct Turn {
    delta: Delta,
    goes_on: bool,
    may_leave: bool,
}

impl Turn {
    fn ending(&self) -> Turn {
        Turn { delta: Delta::default(), ..*self }
    }
}

/// What the turns have written to one location.
struct Writes {
    digest: u64,
    adds: bool,
    only_turn: Option<usize>,
    values: Vec<Value>,
}

struct Reordering<'a, L: Language> {
    guard: &'a Rc<Cause>,
    take: Take<'a, L>,
    start: Mark,
    /// As they were taken first.
    turns: Vec<Turn>,
    writes: IndexMap<Location, Writes, FxBuildHasher>,
    /// What depends on the order.
    unknown: Locations,
    /// Whether a turn has used what another left behind.
    is_carried: bool,
}

impl<L: Language> Machine<L> {
    /// Takes each of so many turns, in an order that `guard` decides.
    pub fn in_any_order(&mut self, count: usize, guard: &Rc<Cause>, take: Take<L>) -> Flow {
        if count < 2 {
            return self.in_order(0..count, take);
        }
        let servers = self.seen.servers.len();
        let mut reordering = Reordering {
            guard,
            take,
            start: self.mark(),
            turns: Vec::new(),
            writes: IndexMap::default(),
            unknown: Locations::default(),
            is_carried: false,
        };
        for at in 0..count {
            reordering.take_first(self, at)?;
            // That cannot be done twice.
            if self.serving != reordering.start.serving || self.seen.servers.len() > servers {
                self.doubt_everything(guard);
                return self.in_order(at + 1..count, reordering.take);
            }
        }
        reordering.finish(self)
    }

    /// Runs a part of a turn that cannot be taken again. If it leaves anything behind outside its
    /// own frame, another turn may see that, and then nothing is certain.
    pub fn in_unrepeatable_turn(
        &mut self,
        own: &Rc<Frame>,
        guard: &Rc<Cause>,
        part: Side<L>,
    ) -> Flow {
        let start = self.mark();
        let result = part(self);
        let is_own =
            |at: &Location| matches!(at, Location::Variable(frame, _) if Rc::ptr_eq(&frame.0, own));
        if !self.delta_since(&start, start.moment).keys().all(is_own) {
            self.doubt_everything(guard);
        }
        result
    }

    fn in_order(&mut self, mut order: impl Iterator<Item = usize>, take: Take<L>) -> Flow {
        order.try_for_each(|at| take(self, at).map(drop))?;
        Ok(Value::Undefined)
    }

    /// Follows only the path that goes on. If there is none, nothing is changed.
    fn try_turn(&mut self, origin: Moment, turn: impl FnOnce(&mut Self) -> Flow) -> Flow<Turn> {
        let start = self.mark();
        let waiting = self.waiting.len();
        let failing = self.failing.len();
        let result = turn(self);
        if let Err(signal @ (Signal::Halt(_) | Signal::Suspend(_))) = result {
            return Err(signal);
        }
        let may_leave = self.waiting.len() > waiting || self.failing.len() > failing;
        self.waiting.truncate(waiting);
        self.failing.truncate(failing);
        if result.is_err() {
            self.restore(&start);
            return Ok(Turn { may_leave: true, ..Turn::default() });
        }
        Ok(Turn { delta: self.delta_since(&start, origin), goes_on: true, may_leave })
    }

    /// Runs code again, whose items and assumptions are known already.
    fn repeating<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let generators = std::mem::take(&mut self.running);
        let assumed = self.seen.assumed.len();
        let result = run(self);
        self.seen.assumed.truncate(assumed);
        self.running = generators;
        result
    }
}

impl<L: Language> Reordering<'_, L> {
    fn take_first(&mut self, m: &mut Machine<L>, at: usize) -> Flow<()> {
        let turn = m.try_turn(self.start.moment, |m| (self.take)(m, at))?;
        for (location, change) in &turn.delta {
            let is_old = match location {
                Location::Variable(frame, _) => m.heap.frame_predates(&frame.0, self.start.moment),
                Location::Field(id, _) | Location::Entry(id, _) | Location::Entries(id) => {
                    m.heap.predates(*id, self.start.moment)
                }
            };
            let writes = self.writes.entry(location.clone()).or_insert_with(|| Writes {
                digest: change.digest,
                adds: change.adds,
                only_turn: Some(at),
                values: change.old.iter().cloned().collect(),
            });
            writes.only_turn.take_if(|turn| *turn != at);
            writes.values.extend(change.new.clone());
            let agrees =
                change.adds == writes.adds && (change.adds || change.digest == writes.digest);
            if !is_old || !agrees {
                self.unknown.insert(whole(location));
            }
        }
        self.turns.push(turn);
        Ok(())
    }

    fn finish(mut self, m: &mut Machine<L>) -> Flow {
        let changes_nothing = self.turns.iter().all(|turn| turn.delta.is_empty());
        let end = m.mark();
        let place = m.place;
        let skipped_code = m.seen.skipped_code.clone();
        let (midway, again) = match changes_nothing {
            true => (end.clone(), self.turns.iter().map(Turn::ending).collect()),
            false => m.repeating(|m| self.take_again(m, &end))?,
        };
        let leavers: Vec<usize> = (0..again.len()).filter(|at| again[*at].may_leave).collect();
        let last = again.iter().position(|turn| !turn.goes_on);
        for &at in leavers.iter().filter(|at| Some(**at) != last) {
            self.come_to(m, &midway, at);
            let mut leave = |m: &mut Machine<L>| (self.take)(m, at).and(Err(Signal::Dropped));
            m.repeating(|m| m.perhaps(self.guard, &mut leave))?;
        }
        if let Some(at) = last {
            self.come_to(m, &midway, at);
            return (self.take)(m, at);
        }
        m.restore(&end);
        if self.is_carried && again.len() <= MOST_PERMUTED && self.try_all_orders(m, &end)? {
            m.seen.skipped_code = skipped_code;
        }
        m.place = place;
        self.forget(m);
        Ok(Value::Undefined)
    }

    /// Gives a state that stands for any point in the loop, and what each turn does there.
    fn take_again(&mut self, m: &mut Machine<L>, end: &Mark) -> Flow<(Mark, Vec<Turn>)> {
        loop {
            m.restore(end);
            let start = Path {
                value: Value::Undefined,
                state: self.start.clone(),
                guard: self.guard.clone(),
                parted: self.start.moment,
            };
            m.merge_path(&start, &Value::Undefined);
            self.forget(m);
            let midway = m.mark();
            let mut turns = Vec::new();
            let mut is_settled = true;
            for at in 0..self.turns.len() {
                self.come_to(m, &midway, at);
                let turn = m.try_turn(self.start.moment, |m| (self.take)(m, at))?;
                is_settled &= self.compare(m, at, &turn.delta, end);
                turns.push(turn);
            }
            if is_settled {
                return Ok((midway, turns));
            }
        }
    }

    /// No turn comes before itself, so what it alone writes is as it was, and what it adds is absent.
    fn come_to(&self, m: &mut Machine<L>, midway: &Mark, at: usize) {
        m.restore(midway);
        for (location, change) in &self.turns[at].delta {
            let is_own = self.writes[location].only_turn == Some(at);
            match (self.unknown.contains(&whole(location)), change.items.is_empty()) {
                (false, false) => m.unwatched(|m| take_out(m, location, &change.items)),
                (false, true) if is_own => m.unwatched(|m| undo(m, location, change)),
                _ => {}
            }
        }
    }

    /// False if more has turned out to depend on the order.
    fn compare(&mut self, m: &Machine<L>, at: usize, again: &Delta, end: &Mark) -> bool {
        let first = &self.turns[at].delta;
        let mut is_settled = true;
        for location in first.keys().chain(again.keys()) {
            let [first, again] = [first, again].map(|delta| delta.get(location).map(summary));
            if first == again || !is_lasting(m, location, end) {
                continue;
            }
            match self.writes.get_mut(location) {
                // The value was there already when the turn was first taken.
                Some(writes) if first.is_none() && again == Some((writes.digest, false)) => {
                    is_settled &= writes.only_turn.take().is_none();
                }
                _ if first.is_none() && self.unknown.contains(location) => {}
                _ => {
                    self.is_carried = true;
                    is_settled &= !self.unknown.insert(whole(location));
                }
            }
        }
        is_settled
    }

    /// Narrows what is unknown to what really differs. False if that could not be done.
    fn try_all_orders(&mut self, m: &mut Machine<L>, end: &Mark) -> Flow<bool> {
        let own = m.delta_since(&self.start, self.start.moment);
        let mut differing = Locations::default();
        let mut is_whole = self.turns.iter().all(|turn| turn.goes_on);
        let mut try_all = |m: &mut Machine<L>| {
            for order in permutations(self.turns.len()).into_iter().skip(1) {
                m.restore(&self.start);
                let other =
                    m.try_turn(self.start.moment, |m| m.in_order(order.into_iter(), self.take))?;
                is_whole &= other.goes_on;
                let differs =
                    |at: &&Location| own.get(*at).map(summary) != other.delta.get(*at).map(summary);
                differing.extend(own.keys().chain(other.delta.keys()).filter(differs).map(whole));
            }
            Ok(Value::Undefined)
        };
        let result = m.repeating(|m| m.try_within(PERMUTATION_STEPS, &mut try_all)).transpose()?;
        m.restore(end);
        // Digests of whole outcomes may differ by chance, and then the turns' own are finer.
        is_whole &= result.is_some() && differing.is_subset(&self.unknown);
        if is_whole {
            self.unknown = differing;
        }
        Ok(is_whole)
    }

    fn forget(&self, m: &mut Machine<L>) {
        m.unwatched(|m| {
            self.shared_collections(m)
                .into_iter()
                .for_each(|id| L::note_unordered(m, id, self.guard));
            self.unknown.iter().for_each(|location| self.forget_one(m, location));
        });
    }

    /// The lists and maps that more than one turn adds to.
    fn shared_collections(&self, m: &Machine<L>) -> Vec<ObjectId> {
        let mut adders: IndexMap<ObjectId, usize, FxBuildHasher> = IndexMap::default();
        for turn in &self.turns {
            let grown = turn.delta.iter().flat_map(|(location, change)| {
                let map = match location {
                    Location::Entry(id, _) if change.old.is_none() => Some(*id),
                    Location::Entries(id) if change.adds => Some(*id),
                    _ => None,
                };
                let lists = change.adds.then(|| lists_at(m, location));
                lists.into_iter().flatten().chain(map)
            });
            for id in grown.collect::<IndexSet<_, FxBuildHasher>>() {
                *adders.entry(id).or_default() += 1;
            }
        }
        adders.into_iter().filter(|(_, turns)| *turns > 1).map(|(id, _)| id).collect()
    }

    fn forget_one(&self, m: &mut Machine<L>, location: &Location) {
        let written = self.writes.get(location).map_or(&[][..], |writes| &writes.values);
        match location {
            Location::Variable(frame, index) => {
                let value = self.any_or_other(written, &frame.0.get(*index));
                m.heap.store(&frame.0, *index, value);
            }
            Location::Field(id, name) => {
                let held = m.heap[*id].properties.get(name).map(|field| field.value.clone());
                let is_there = held.as_ref().is_some_and(|held| held.inner().is(held));
                let value = self.any_or_other(written, &held.unwrap_or_default());
                let value = if is_there { value } else { value.maybe(self.guard) };
                m.heap.edit(*id).properties.set(name, value);
            }
            Location::Entry(id, _) | Location::Entries(id) => m.forget(*id, self.guard),
        }
    }

    /// Unlike `any_of`, it lets no object escape: most such variables are never read again.
    fn any_or_other(&self, written: &[Value], held: &Value) -> Value {
        let other = Unknown::new(self.guard.clone(), Type::Any);
        let mut objects: Vec<_> = written.iter().chain([held]).flat_map(Value::objects).collect();
        if objects.is_empty() {
            return other.into();
        }
        objects.sort_unstable();
        objects.dedup();
        let all = objects.into_iter().map(Value::from).chain([other.clone().into()]);
        Unknown { hint: Hint::OneOf(all.collect()), ..other }.into()
    }
}

fn summary(change: &Change) -> (u64, bool) {
    (change.digest, change.adds)
}

/// A collection's entries are forgotten together.
fn whole(location: &Location) -> Location {
    match location {
        Location::Entry(id, _) => Location::Entries(*id),
        other => other.clone(),
    }
}

/// False in a copy that merging has made, which the location that holds it stands for.
fn is_lasting<L: Language>(m: &Machine<L>, location: &Location, end: &Mark) -> bool {
    match location {
        Location::Variable(..) => true,
        Location::Field(id, _) | Location::Entry(id, _) | Location::Entries(id) => {
            m.heap.predates(*id, end.moment)
        }
    }
}

fn lists_at<L: Language>(m: &Machine<L>, location: &Location) -> Vec<ObjectId> {
    let held = match location {
        Location::Variable(frame, index) => Some(frame.0.get(*index)),
        Location::Field(id, name) => m.heap[*id].properties.get(name).map(|it| it.value.clone()),
        Location::Entry(id, key) => m.heap[*id].map().and_then(|map| Some(map.get(key)?.1.clone())),
        Location::Entries(id) => Some((*id).into()),
    };
    held.iter().flat_map(Value::objects).filter(|id| m.heap[*id].list().is_some()).collect()
}

fn take_out<L: Language>(m: &mut Machine<L>, location: &Location, added: &[Value]) {
    for id in lists_at(m, location) {
        let Some(items) = m.heap.edit(id).list_mut() else { continue };
        for own in added {
            let is_own = |item: &Value| !item.inner().is(item) && item.inner().is(own.inner());
            items.iter().rposition(is_own).map(|at| items.remove(at));
        }
    }
}

fn undo<L: Language>(m: &mut Machine<L>, location: &Location, change: &Change) {
    match (location, change.old.clone()) {
        (Location::Variable(frame, index), old) => {
            m.heap.store(&frame.0, *index, old.unwrap_or_default());
        }
        (Location::Field(id, name), Some(old)) => m.heap.edit(*id).properties.set(name, old),
        (Location::Field(id, name), None) => {
            m.heap.edit(*id).properties.remove(name);
        }
        (Location::Entry(id, key), old) => {
            let object = m.heap.edit(*id);
            match (object.map_mut(), old) {
                (Some(map), None) => {
                    map.shift_remove(key);
                }
                (Some(map), Some(old)) => {
                    map.entry(key.clone()).and_modify(|(_, value)| *value = old);
                }
                (None, _) => {}
            }
        }
        (Location::Entries(_), _) => {}
    }
}

/// The first is the order in which the turns are stored.
fn permutations(count: usize) -> Vec<Vec<usize>> {
    let Some(last) = count.checked_sub(1) else { return vec![Vec::new()] };
    let with_last = |order: Vec<usize>| {
        (0..count).rev().map(move |at| [&order[..at], &[last], &order[at..]].concat())
    };
    permutations(last).into_iter().flat_map(with_last).collect()
}
