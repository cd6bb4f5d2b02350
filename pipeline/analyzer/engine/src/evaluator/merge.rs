//! What is known after two paths meet: whatever both agree on.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::branch::Path;
use super::heap::Undo;
use super::history::Moment;
use super::properties::{Properties, Property};
use super::{Cause, Kind, Language, Machine, Map, Object, ObjectId, Type, Unknown, Value, limits};

/// Data is compared this deep before it counts as different.
const DEPTH: u32 = 6;
/// The search for references to new objects gives up after so many of them.
const MOST_SEARCHED: usize = 2_000;

/// One meeting of paths.
///
/// Two objects become one, merged entry by entry, only if nothing can tell: each was made on its
/// own side and has one reference to it. Others stay apart, as alternatives.
struct Meeting<'a, L: Language> {
    guard: &'a Rc<Cause>,
    /// Where the paths parted, if that is known.
    parted: Option<Moment>,
    /// All that may refer to a new object: the paths' results, and what either has changed.
    results: [&'a Value; 2],
    changes: &'a [Undo<L>],
    /// How many references each new object has. Counted when first needed.
    references: Option<FxHashMap<ObjectId, u32>>,
}

impl<'a, L: Language> Meeting<'a, L> {
    fn of_strangers(guard: &'a Rc<Cause>, results: [&'a Value; 2]) -> Self {
        Meeting { guard, parted: None, results, changes: &[], references: None }
    }

    fn is_unshared(&mut self, m: &mut Machine<L>, id: ObjectId) -> bool {
        let Some(parted) = self.parted.filter(|parted| !m.heap.predates(id, *parted)) else {
            return false;
        };
        if self.references.is_none() {
            self.references = Some(self.count_references(m, parted));
        }
        self.references.as_ref().is_some_and(|counts| counts.get(&id) == Some(&1))
    }

    fn count_references(&self, m: &mut Machine<L>, parted: Moment) -> FxHashMap<ObjectId, u32> {
        let mut pending: Vec<Value> = self.results.map(Value::clone).into();
        for change in self.changes {
            match change {
                Undo::Object(id, old) => {
                    pending.extend(old.values().chain(m.heap[*id].values()).cloned());
                }
                Undo::Slot(frame, index, old) => pending.extend([old.clone(), frame.get(*index)]),
            }
        }
        let mut counts = FxHashMap::default();
        let mut frames = FxHashSet::default();
        let mut work = 0;
        while let Some(value) = pending.pop() {
            work += 1;
            for id in value.objects().filter(|id| id.0 >= parted.objects) {
                let count = counts.entry(id).or_insert(0);
                *count += 1;
                if *count > 1 {
                    continue;
                }
                let object = &m.heap[id];
                let parent = object.parent.filter(|_| L::PARENTS_ARE_OBJECTS);
                pending.extend(object.values().cloned().chain(parent.map(Value::from)));
                match &object.kind {
                    Kind::Closure(_, frame) => {
                        let new = frame.chain().take_while(|frame| frame.born >= parted.epoch);
                        for frame in new.take_while(|frame| frames.insert(Rc::as_ptr(frame))) {
                            pending.extend(frame.slots.borrow().iter().cloned());
                        }
                    }
                    Kind::Special(special) => L::references(special, &mut pending),
                    _ => {}
                }
            }
            if counts.len() > MOST_SEARCHED {
                counts.clear();
                break;
            }
        }
        m.count_search(work);
        counts
    }
}

impl<L: Language> Machine<L> {
    /// One value or the other.
    pub fn merge_values(&mut self, a: &Value, b: &Value, guard: &Rc<Cause>) -> Value {
        self.merge_at(a, b, &mut Meeting::of_strangers(guard, [a, b]), 0)
    }

    /// Merges another path into the current one, and gives their results merged.
    pub(super) fn merge_path(&mut self, other: &Path, result: &Value) -> Value {
        self.across_tasks(&[&other.state.unordered], true, |m| m.merge_state(other, result))
    }

    fn merge_state(&mut self, other: &Path, result: &Value) -> Value {
        let changes = self.changes_since(&other.state);
        self.unwatched(|m| {
            let mut meeting = Meeting {
                guard: &other.guard,
                parted: Some(other.parted),
                results: [&other.value, result],
                changes: &changes,
                references: None,
            };
            m.merge_changes(&changes, &mut meeting);
            m.merge_at(&other.value, result, &mut meeting, 0)
        })
    }

    /// Makes the current state the merge of these paths, and gives their values merged. It reads
    /// the log once: a location that is not written between two paths is the same on both.
    pub(super) fn gather(&mut self, mut paths: Vec<Path>) -> Value {
        paths.sort_by_key(|path| path.state.log);
        let mut changes = Vec::new();
        for pair in paths.windows(2) {
            changes.extend(self.changes_between(&pair[0].state, pair[1].state.log));
        }
        self.restore(&paths[paths.len() - 1].state);
        let unordered: Vec<_> = paths.iter().map(|path| &path.state.unordered).collect();
        let guard = &paths[0].guard;
        let mut meeting = Meeting::of_strangers(guard, [&Value::Undefined; 2]);
        // From late to early, so that a list's entries come to be in doubt one after another.
        changes.reverse();
        self.across_tasks(&unordered, true, |m| {
            m.unwatched(|m| m.merge_changes(&changes, &mut meeting))
        });
        self.any_of(paths.iter().map(|path| path.value.clone()), guard)
    }

    fn merge_changes(&mut self, changes: &[Undo<L>], meeting: &mut Meeting<L>) {
        self.heap.undone += u32::from(!changes.is_empty());
        for change in changes {
            match change {
                Undo::Object(id, old) => {
                    let current = self.heap[*id].clone();
                    let merged = self.merge_objects(old, current, meeting, 0);
                    self.heap.replace(*id, merged);
                }
                Undo::Slot(frame, index, old) => {
                    let merged = self.merge_at(old, &frame.get(*index), meeting, 0);
                    self.heap.store(frame, *index, merged);
                }
            }
        }
    }

    /// A new object with what the alternatives agree on, for a reader that keeps no reference.
    pub fn common_view(&mut self, value: &Value) -> Option<ObjectId> {
        let guard = value.doubt()?.clone();
        let parts = super::alternatives::Parts::of(value);
        let (&first, others) = parts.objects.split_first().filter(|_| parts.rest.is_none())?;
        if !others.iter().all(|&other| self.are_alike(first, other)) {
            return None;
        }
        let mut view = self.heap[first].clone();
        for &other in others {
            let other = self.heap[other].clone();
            view =
                self.merge_objects(&view, other, &mut Meeting::of_strangers(&guard, [value; 2]), 0);
        }
        Some(self.adopt(view))
    }

    pub(super) fn are_alike(&self, x: ObjectId, y: ObjectId) -> bool {
        self.heap[x].parent == self.heap[y].parent && L::is_data(self, x) && L::is_data(self, y)
    }

    fn adopt(&mut self, object: Object<L>) -> ObjectId {
        let id = self.allocate(None, Kind::Plain);
        self.heap.replace(id, object);
        id
    }

    fn merge_at(&mut self, a: &Value, b: &Value, meeting: &mut Meeting<L>, depth: u32) -> Value {
        self.heap.copied += 1;
        match (a, b) {
            _ if a.is(b) => a.clone(),
            (Value::Maybe(maybe), other) | (other, Value::Maybe(maybe)) => {
                self.merge_at(&maybe.value, other.inner(), meeting, depth).maybe(&maybe.guard)
            }
            (&Value::Object(x), &Value::Object(y))
                if depth < DEPTH
                    && self.heap.len() < limits::HEAP_OBJECTS
                    && self.are_alike(x, y)
                    && (L::is_value(self, x) && L::is_value(self, y)
                        || meeting.is_unshared(self, x) && meeting.is_unshared(self, y)) =>
            {
                let first = self.heap[x].clone();
                let second = self.heap[y].clone();
                let merged = self.merge_objects(&first, second, meeting, depth + 1);
                let merged = self.adopt(merged);
                L::note_merged(self, merged, [x, y]);
                merged.into()
            }
            _ => self.any_of([a.clone(), b.clone()], meeting.guard),
        }
    }

    fn merge_objects(
        &mut self,
        a: &Object<L>,
        mut b: Object<L>,
        meeting: &mut Meeting<L>,
        depth: u32,
    ) -> Object<L> {
        let guard = meeting.guard;
        self.merge_fields(&a.properties, &mut b.properties, meeting, depth);
        b.open = b.open.or_else(|| a.open.clone());
        if let Some(strays) = &a.strays {
            self.add_strays(&mut b, strays, guard);
        }
        match (&a.kind, &mut b.kind) {
            (Kind::List(x), Kind::List(y)) => *y = self.merge_lists(x, y, meeting, depth),
            (Kind::Map(x), Kind::Map(y)) => **y = self.merge_maps(x, y, meeting, depth),
            _ => {}
        }
        b
    }

    fn merge_fields(
        &mut self,
        a: &Properties,
        b: &mut Properties,
        meeting: &mut Meeting<L>,
        depth: u32,
    ) {
        let is_alike = |(x, y): (&Property, &Property)| x.key == y.key && x.flags == y.flags;
        if a.len() == b.len() && a.iter().zip(b.iter()).all(is_alike) {
            for (x, y) in a.iter().zip(b.iter_mut()).filter(|(x, y)| !x.value.is(&y.value)) {
                y.value = self.merge_at(&x.value, &y.value, meeting, depth);
            }
            return;
        }
        let guard = meeting.guard;
        let b_fields = std::mem::replace(b, Properties::with_capacity(a.len().max(b.len())));
        for field in a.iter() {
            let value = match b_fields.get(&field.key) {
                Some(other) if other.flags.accessor == field.flags.accessor => {
                    self.merge_at(&field.value, &other.value, meeting, depth)
                }
                // A lazy field that one path has filled in.
                Some(other) => {
                    let filled = if field.flags.accessor { other } else { field };
                    b.define(&field.key, filled.value.clone(), filled.flags);
                    continue;
                }
                None => field.value.clone().maybe(guard),
            };
            b.define(&field.key, value, field.flags);
        }
        for field in b_fields.iter().filter(|field| a.get(&field.key).is_none()) {
            b.define(&field.key, field.value.clone().maybe(guard), field.flags);
        }
    }

    /// The items of one list or of another.
    pub(super) fn either_list(
        &mut self,
        a: &[Value],
        b: &[Value],
        guard: &Rc<Cause>,
    ) -> Vec<Value> {
        self.merge_lists(a, b, &mut Meeting::of_strangers(guard, [&Value::Undefined; 2]), 0)
    }

    fn merge_lists(
        &mut self,
        a: &[Value],
        b: &[Value],
        meeting: &mut Meeting<L>,
        depth: u32,
    ) -> Vec<Value> {
        let guard = meeting.guard;
        // Two objects at one position are kept as entries, since each may be a tool.
        let line_up = |(x, y): (&Value, &Value)| match (x, y) {
            (Value::Maybe(_), _) | (_, Value::Maybe(_)) | (Value::Object(_), Value::Object(_)) => {
                x.is(y)
            }
            _ => true,
        };
        if a.len() == b.len() && a.iter().zip(b).all(line_up) {
            return a.iter().zip(b).map(|(x, y)| self.merge_at(x, y, meeting, depth)).collect();
        }
        // Usually one list is the other with entries added or filtered out.
        let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        let mut rest = short.iter().peekable();
        let mut merged = Vec::with_capacity(long.len());
        for item in long {
            merged.push(match rest.next_if(|other| other.inner().is(item.inner())) {
                Some(other @ Value::Maybe(_)) => other.clone(),
                Some(_) => item.clone(),
                None => item.clone().maybe(guard),
            });
        }
        merged.extend(rest.map(|item| item.clone().maybe(guard)));
        merged
    }

    fn merge_maps(&mut self, a: &Map, b: &Map, meeting: &mut Meeting<L>, depth: u32) -> Map {
        let guard = meeting.guard;
        let mut merged = Map::with_capacity_and_hasher(a.len().max(b.len()), Default::default());
        for (key, (original, value)) in a {
            let value = match b.get(key) {
                Some((_, other)) => self.merge_at(value, other, meeting, depth),
                None => value.clone().maybe(guard),
            };
            merged.insert(key.clone(), (original.clone(), value));
        }
        for (key, (original, value)) in b {
            merged
                .entry(key.clone())
                .or_insert_with(|| (original.clone(), value.clone().maybe(guard)));
        }
        merged
    }

    /// `object[key] = value` where the key is not known: any field or entry may be the one.
    pub fn write_anywhere(&mut self, id: ObjectId, value: &Value, cause: &Rc<Cause>) {
        let mut object = self.heap[id].clone();
        let mut weaken = |held: &mut Value| *held = self.merge_values(held, value, cause);
        match &mut object.kind {
            Kind::List(items) => items.iter_mut().for_each(weaken),
            Kind::Map(map) => map.values_mut().for_each(|(_, held)| weaken(held)),
            _ => {
                let fields = object.properties.iter_mut().filter(|field| field.flags.is_plain());
                fields.for_each(|field| weaken(&mut field.value));
            }
        }
        if object.list().is_none() {
            object.open = Some(cause.clone());
            self.add_strays(&mut object, value, cause);
        }
        self.heap.replace(id, object);
    }

    fn add_strays(&mut self, object: &mut Object<L>, value: &Value, cause: &Rc<Cause>) {
        let anything = || Unknown::new(cause.clone(), Type::Any).into();
        let earlier = object.unlisted().unwrap_or_else(anything);
        let values: Vec<Value> = value.objects().map(Value::from).chain([earlier]).collect();
        object.strays = Some(Rc::new(self.any_of(values, cause)));
    }

    /// `object[key]` where the key is not known: any of its fields or entries, or `absent`.
    pub fn read_anywhere(
        &mut self,
        id: ObjectId,
        absent: Option<Value>,
        cause: &Rc<Cause>,
    ) -> Value {
        let object = &self.heap[id];
        let mut values: Vec<Value> = match &object.kind {
            Kind::List(items) => items.clone(),
            Kind::Map(map) => map.values().map(|(_, value)| value.clone()).collect(),
            _ => {
                let fields = object.properties.iter().filter(|field| field.flags.is_plain());
                fields.map(|field| field.value.clone()).collect()
            }
        };
        values.extend(
            object.unlisted().filter(|_| object.list().is_none()).into_iter().chain(absent),
        );
        self.any_of(values, cause)
    }
}
