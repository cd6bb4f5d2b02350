//! Takes the turns of a loop in other orders too, and forgets what then comes out otherwise.
//!
//! A sum is the same in each order, and so stays known. A count that a turn has read does not.

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::heap::Undo;
use super::history::{Mark, Moment};
use super::{
    Cause, Flow, Frame, Hint, Key, Kind, Language, Machine, Object, ObjectId, Signal, Str, Type,
    Unknown, Value,
};

/// What lies deeper in the objects that a loop makes is not compared.
const DEEPEST: u32 = 64;

type Take<'a, L> = &'a mut dyn FnMut(&mut Machine<L>, usize) -> Flow;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Location {
    Variable(*const Frame, u32),
    Field(ObjectId, Str),
    Entries(ObjectId),
}

/// What a loop has changed, with a digest of each new value.
#[derive(Default)]
struct Outcome {
    digests: IndexMap<Location, u64, FxBuildHasher>,
    frames: FxHashMap<*const Frame, Rc<Frame>>,
}

impl<L: Language> Machine<L> {
    /// As [`in_any_order`](Self::in_any_order), for code that may carry state from turn to turn.
    pub fn comparing_orders(&mut self, count: usize, guard: &Rc<Cause>, take: Take<L>) -> Flow {
        if count < 2 || self.is_reordering || self.is_calling() {
            return self.in_any_order(0..count, guard, take);
        }
        let start = self.mark();
        let servers = self.seen.servers.len();
        let result = self.in_any_order(0..count, guard, take);
        let has_served = self.serving != start.serving || self.seen.servers.len() > servers;
        if has_served || !goes_on(&result) {
            return result;
        }
        let own = self.outcome_since(&start);
        let end = self.mark();
        let place = self.place;
        let mut others = Vec::new();
        for order in other_orders(count) {
            self.restore(&start);
            others.extend(self.try_order(&order, &start, take)?);
        }
        self.restore(&end);
        self.place = place;
        for other in &others {
            self.unwatched(|m| {
                m.forget_differences(&own, other, guard);
                m.forget_differences(other, &own, guard);
            });
        }
        result
    }

    /// None if the program would fail in this order.
    fn try_order(&mut self, order: &[usize], start: &Mark, take: Take<L>) -> Flow<Option<Outcome>> {
        let waiting = self.waiting.len();
        let failing = self.failing.len();
        let generators = std::mem::take(&mut self.running);
        self.is_reordering = true;
        let result = order.iter().try_fold(Value::Undefined, |_, &at| take(self, at));
        self.is_reordering = false;
        self.running = generators;
        self.waiting.truncate(waiting);
        self.failing.truncate(failing);
        match result {
            Err(halt @ Signal::Halt(_)) => Err(halt),
            result => Ok(goes_on(&result).then(|| self.outcome_since(start))),
        }
    }

    fn outcome_since(&mut self, start: &Mark) -> Outcome {
        let changes = self.changes_since(start);
        self.unwatched(|m| {
            let mut digester = Digester { m, start: start.moment, known: FxHashMap::default() };
            let outcome = digester.outcome(changes);
            let work = digester.known.len();
            m.count_search(work * 8);
            outcome
        })
    }

    fn forget_differences(&mut self, one: &Outcome, other: &Outcome, guard: &Rc<Cause>) {
        let or_unknown = |m: &mut Self, value: Value| {
            m.any_of([value, Unknown::new(guard.clone(), Type::Any).into()], guard)
        };
        let differing = one.digests.iter().filter(|(at, own)| other.digests.get(*at) != Some(own));
        for (location, _) in differing {
            match location {
                Location::Variable(frame, index) => {
                    let frame = &one.frames[frame];
                    let value = or_unknown(self, frame.get(*index));
                    self.heap.store(frame, *index, value);
                }
                Location::Field(id, name) => {
                    let old = self.heap[*id].properties.get(name).map(|field| field.value.clone());
                    let value = match old {
                        Some(old) if old.inner().is(&old) => or_unknown(self, old),
                        old => or_unknown(self, old.unwrap_or_default()).maybe(guard),
                    };
                    self.heap.edit(*id).properties.set(name, value);
                }
                Location::Entries(id) => self.forget(*id, guard),
            }
        }
    }
}

fn goes_on(result: &Flow) -> bool {
    matches!(result, Ok(_) | Err(Signal::Jump(..)))
}

/// Backwards, which turns every pair around, and from the middle on, which moves every turn.
fn other_orders(count: usize) -> Vec<Vec<usize>> {
    let backwards = (0..count).rev().collect();
    let rotated = (count / 2..count).chain(0..count / 2).collect();
    let mut orders: Vec<Vec<usize>> = vec![backwards, rotated];
    orders.dedup();
    orders
}

fn digest(parts: impl Hash) -> u64 {
    FxBuildHasher.hash_one(parts)
}

/// The order of entries is left out, since the front ends keep track of that.
fn digest_of_bag(parts: impl Iterator<Item = u64>) -> u64 {
    let mut parts: Vec<u64> = parts.collect();
    parts.sort_unstable();
    digest(parts)
}

/// Digests what the loop has made by its contents, and what is older by its identity.
struct Digester<'a, L: Language> {
    m: &'a Machine<L>,
    start: Moment,
    known: FxHashMap<ObjectId, u64>,
}

impl<L: Language> Digester<'_, L> {
    fn outcome(&mut self, changes: Vec<Undo<L>>) -> Outcome {
        let mut outcome = Outcome::default();
        let mut note = |location, old: Option<u64>, new: u64| {
            outcome.digests.extend((old != Some(new)).then_some((location, new)));
        };
        let m = self.m;
        for change in changes {
            match change {
                Undo::Slot(frame, index, old) => {
                    let location = Location::Variable(Rc::as_ptr(&frame), index);
                    note(location, Some(self.value(&old, 0)), self.value(&frame.get(index), 0));
                    outcome.frames.insert(Rc::as_ptr(&frame), frame);
                }
                Undo::Object(id, old) => {
                    let new = &m.heap[id];
                    note(Location::Entries(id), Some(self.entries(&old, 0)), self.entries(new, 0));
                    for field in new.properties.iter() {
                        let old = old.properties.get(&field.key).map(|it| self.value(&it.value, 0));
                        let location = Location::Field(id, field.key.clone());
                        note(location, old, self.value(&field.value, 0));
                    }
                }
            }
        }
        outcome
    }

    fn value(&mut self, value: &Value, depth: u32) -> u64 {
        match value {
            _ if depth > DEEPEST => 0,
            Value::Object(id) if !self.m.heap.predates(*id, self.start) => self.made(*id, depth),
            Value::Maybe(maybe) => digest(("maybe", self.value(&maybe.value, depth + 1))),
            Value::Unknown(unknown) => {
                let objects = value.objects().map(|id| self.value(&id.into(), depth + 1));
                let objects = digest_of_bag(objects);
                match &unknown.hint {
                    Hint::Serialized(inner) => digest(("of", self.value(inner, depth + 1))),
                    _ => digest((unknown.sketch(), objects)),
                }
            }
            _ => digest(Key::of(value)),
        }
    }

    /// Leaves out the entries that stand for any number of others, since their count means nothing.
    fn entries(&mut self, object: &Object<L>, depth: u32) -> u64 {
        let is_vague =
            |item: &Value| matches!(item, Value::Maybe(it) if it.value.doubt().is_some());
        match &object.kind {
            Kind::List(items) => {
                let definite = items.iter().filter(|item| !is_vague(item));
                let definite = digest_of_bag(definite.map(|item| self.value(item, depth + 1)));
                digest((definite, items.iter().any(is_vague)))
            }
            Kind::Map(map) => {
                let definite = map.values().filter(|(key, _)| key.doubt().is_none());
                let definite = digest_of_bag(definite.map(|(key, value)| {
                    digest((self.value(key, depth + 1), self.value(value, depth + 1)))
                }));
                digest((definite, map.values().any(|(key, _)| key.doubt().is_some())))
            }
            _ => 0,
        }
    }

    fn made(&mut self, id: ObjectId, depth: u32) -> u64 {
        if let Some(known) = self.known.get(&id) {
            return *known;
        }
        // Ends a cycle.
        self.known.insert(id, 0);
        let heap = &self.m.heap;
        let object = &heap[id];
        let mut held = Vec::new();
        let (code, captured) = match &object.kind {
            Kind::Closure(function, frame) => (Some(Rc::as_ptr(function)), Some(frame)),
            Kind::Special(special) => (None, L::captured(special)),
            _ => (None, None),
        };
        if let Some(frame) = captured {
            let own = frame.chain().take_while(|it| !heap.frame_predates(it, self.start));
            held.extend(own.flat_map(|frame| frame.slots.borrow().clone()));
        } else if let Kind::Special(special) = &object.kind {
            L::references(special, &mut held);
        }
        let held: Vec<u64> = held.iter().map(|value| self.value(value, depth + 1)).collect();
        let fields = object.properties.iter();
        let fields = fields.map(|field| digest((&field.key, self.value(&field.value, depth + 1))));
        let fields = digest_of_bag(fields);
        let whole = digest((object.parent, code, held, fields, self.entries(object, depth)));
        self.known.insert(id, whole);
        whole
    }
}
