//! What a stretch of evaluation has changed, in a form that can be compared with another stretch.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::heap::Undo;
use super::history::{Mark, Moment};
use super::{Frame, Hint, Key, Kind, Language, Machine, Map, Object, ObjectId, Str, Value};

/// What lies deeper in the objects that a stretch makes is not compared.
const DEEPEST: u32 = 64;

/// A frame that equals only itself.
#[derive(Clone)]
pub(super) struct SameFrame(pub Rc<Frame>);

impl PartialEq for SameFrame {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for SameFrame {}

impl Hash for SameFrame {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        Rc::as_ptr(&self.0).hash(hasher);
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Location {
    Variable(SameFrame, u32),
    Field(ObjectId, Str),
    /// A map's entry, or the item at a position of a list.
    Entry(ObjectId, Key),
    Entries(ObjectId),
}

pub(super) struct Change {
    /// Of the new value, or of the added items alone.
    pub digest: u64,
    /// Whether it only adds items. Their order is left out.
    pub adds: bool,
    /// Those that it adds to a list.
    pub items: Vec<Value>,
    pub old: Option<Value>,
    pub new: Option<Value>,
}

pub(super) type Delta = IndexMap<Location, Change, FxBuildHasher>;

impl<L: Language> Machine<L> {
    /// What has been made since `origin` counts by its contents, and what is older by its identity.
    pub(super) fn delta_since(&mut self, start: &Mark, origin: Moment) -> Delta {
        let changes = self.changes_since(start);
        self.unwatched(|m| {
            let known = FxHashMap::default();
            let mut digester =
                Digester { m, start: start.moment, origin, known, delta: Delta::default() };
            changes.iter().for_each(|change| digester.add(change));
            let Digester { known, delta, .. } = digester;
            m.count_search(known.len() * 8);
            delta
        })
    }
}

fn digest(parts: impl Hash) -> u64 {
    FxBuildHasher.hash_one(parts)
}

fn digest_of_bag(parts: impl Iterator<Item = u64>) -> u64 {
    let mut parts: Vec<u64> = parts.collect();
    parts.sort_unstable();
    digest(parts)
}

fn is_maybe(value: &Value) -> bool {
    matches!(value, Value::Maybe(_))
}

/// What follows the old items. Where the old list may not be there, its items may not be either.
fn added<'a>(old: &[Value], new: &'a [Value], is_old_certain: bool) -> Option<&'a [Value]> {
    let (kept, rest) = new.split_at_checked(old.len())?;
    let is_kept = |(old, new): (&Value, &Value)| {
        old.inner().is(new.inner()) && is_maybe(new) == (is_maybe(old) || !is_old_certain)
    };
    old.iter().zip(kept).all(is_kept).then_some(rest)
}

struct Digester<'a, L: Language> {
    m: &'a Machine<L>,
    start: Moment,
    origin: Moment,
    known: FxHashMap<ObjectId, u64>,
    delta: Delta,
}

impl<'a, L: Language> Digester<'a, L> {
    fn add(&mut self, change: &Undo<L>) {
        let (id, old) = match change {
            Undo::Object(id, old) => (*id, old),
            Undo::Slot(frame, index, old) => {
                let location = Location::Variable(SameFrame(frame.clone()), *index);
                return self.compare(location, Some(old), Some(&frame.get(*index)));
            }
        };
        let new = &self.m.heap[id];
        for field in new.properties.iter().chain(old.properties.iter()) {
            let [old, new] = [old, new].map(|it| Some(&it.properties.get(&field.key)?.value));
            self.compare(Location::Field(id, field.key.clone()), old, new);
        }
        match (&old.kind, &new.kind) {
            (Kind::List(old), Kind::List(new)) => self.compare_lists(id, old, new),
            (Kind::Map(old), Kind::Map(new)) => self.compare_maps(id, old, new),
            _ => {}
        }
    }

    fn compare(&mut self, location: Location, old: Option<&Value>, new: Option<&Value>) {
        if old.zip(new).is_some_and(|(old, new)| old.is(new)) {
            return;
        }
        let added = new.and_then(|new| self.added_to_copy(old, new));
        let digest = match added {
            Some(items) => self.items(items, 0),
            None => digest(new.map(|new| self.value(new, 0))),
        };
        let (adds, items) = (added.is_some(), added.unwrap_or_default().to_vec());
        let change = Change { digest, adds, items, old: old.cloned(), new: new.cloned() };
        self.delta.insert(location, change);
    }

    /// The further items of a new list that starts as the old one did, as after `x = append(x, y)`.
    fn added_to_copy(&self, old: Option<&Value>, new: &Value) -> Option<&'a [Value]> {
        let heap = &self.m.heap;
        let new = heap[new.as_object().filter(|id| self.is_new(*id))?].list()?;
        let Some(old) = old.filter(|old| !old.is_nullish()) else { return Some(new) };
        let id = old.objects().next().filter(|_| !old.inner().has_alternatives())?;
        added(heap[id].list()?, new, old.as_object().is_some())
    }

    fn compare_lists(&mut self, id: ObjectId, old: &[Value], new: &[Value]) {
        if old.len() == new.len() {
            for (at, (old, new)) in old.iter().zip(new).enumerate() {
                self.compare(Location::Entry(id, Key::Int(at as i64)), Some(old), Some(new));
            }
        } else {
            let added = added(old, new, true);
            let digest = self.items(added.unwrap_or(new), 0);
            self.note_entries(id, digest, added);
        }
    }

    fn compare_maps(&mut self, id: ObjectId, old: &Map, new: &Map) {
        let mut strangers = Map::default();
        for (key, entry) in new.iter().chain(old.iter().filter(|(key, _)| !new.contains_key(*key)))
        {
            let is_stranger = match key {
                Key::Unknown(_) => true,
                Key::Object(id) => self.is_new(*id),
                _ => false,
            };
            if is_stranger && !old.contains_key(key) {
                strangers.insert(key.clone(), entry.clone());
            } else {
                let [old, new] = [old, new].map(|map| Some(&map.get(key)?.1));
                self.compare(Location::Entry(id, key.clone()), old, new);
            }
        }
        // No other stretch has these keys.
        if !strangers.is_empty() {
            let digest = self.pairs(&strangers, 0);
            self.note_entries(id, digest, Some(&[]));
        }
    }

    fn note_entries(&mut self, id: ObjectId, digest: u64, added: Option<&[Value]>) {
        let (adds, items) = (added.is_some(), added.unwrap_or_default().to_vec());
        let change = Change { digest, adds, items, old: None, new: None };
        self.delta.insert(Location::Entries(id), change);
    }

    fn is_new(&self, id: ObjectId) -> bool {
        !self.m.heap.predates(id, self.start)
    }

    fn value(&mut self, value: &Value, depth: u32) -> u64 {
        match value {
            _ if depth > DEEPEST => 0,
            Value::Object(id) if !self.m.heap.predates(*id, self.origin) => self.made(*id, depth),
            Value::Maybe(maybe) => digest(("maybe", self.value(&maybe.value, depth + 1))),
            Value::Unknown(unknown) => {
                let objects = value.objects().map(|id| self.value(&id.into(), depth + 1));
                let objects = digest_of_bag(objects);
                match &unknown.hint {
                    Hint::Serialized(inner) => digest(("of", self.value(inner, depth + 1))),
                    _ => digest((unknown.sketch(), unknown.truthy, objects)),
                }
            }
            _ => digest(Key::of(value)),
        }
    }

    /// Leaves out the entries that stand for any number of others, since their count means nothing.
    fn items(&mut self, items: &[Value], depth: u32) -> u64 {
        let is_vague = |item: &Value| is_maybe(item) && item.inner().doubt().is_some();
        let definite = items.iter().filter(|item| !is_vague(item));
        let definite = digest_of_bag(definite.map(|item| self.value(item, depth + 1)));
        digest((definite, items.iter().any(is_vague)))
    }

    fn pairs(&mut self, map: &Map, depth: u32) -> u64 {
        let definite = map.values().filter(|(key, _)| key.doubt().is_none());
        let definite = digest_of_bag(definite.map(|(key, value)| {
            digest((self.value(key, depth + 1), self.value(value, depth + 1)))
        }));
        digest((definite, map.values().any(|(key, _)| key.doubt().is_some())))
    }

    fn made(&mut self, id: ObjectId, depth: u32) -> u64 {
        if let Some(known) = self.known.get(&id) {
            return *known;
        }
        // Ends a cycle.
        self.known.insert(id, 0);
        let heap = &self.m.heap;
        let object: &Object<L> = &heap[id];
        let mut held = Vec::new();
        let (code, captured) = match &object.kind {
            Kind::Closure(function, frame) => (Some(Rc::as_ptr(function)), Some(frame)),
            Kind::Special(special) => (None, L::captured(special)),
            _ => (None, None),
        };
        if let Some(frame) = captured {
            let own = frame.chain().take_while(|it| !heap.frame_predates(it, self.origin));
            held.extend(own.flat_map(|frame| frame.slots.borrow().clone()));
        } else if let Kind::Special(special) = &object.kind {
            L::references(special, &mut held);
        }
        let held: Vec<u64> = held.iter().map(|value| self.value(value, depth + 1)).collect();
        let fields = object.properties.iter();
        let fields = fields.map(|field| digest((&field.key, self.value(&field.value, depth + 1))));
        let fields = digest_of_bag(fields);
        let entries = match &object.kind {
            Kind::List(items) => self.items(items, depth),
            Kind::Map(map) => self.pairs(map, depth),
            _ => 0,
        };
        let whole = digest((object.parent, code, held, fields, entries));
        self.known.insert(id, whole);
        whole
    }
}
