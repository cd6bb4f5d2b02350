//! Objects, and the writes to them and to variables. Every write can be logged, so that a branch
//! can be undone.

use std::ops::{Index, Range};
use std::rc::{Rc, Weak};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::footprint::{self, Location};
use super::history::{KeepsLog, Moment};
use super::properties::Properties;
use super::resume::{Births, Pages, SharedFrames};
use super::{
    Arguments, Cause, Flow, Frame, Function, Language, Machine, Place, Str, Type, Unknown, Value,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub u32);

/// A built-in function.
pub type Native<L> = fn(&mut Machine<L>, Arguments) -> Flow;

/// A dictionary or set: each key's own value, and the value under it.
pub type Map = IndexMap<Key, (Value, Value), FxBuildHasher>;

/// A value as a map compares it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Undefined,
    Null,
    Bool(bool),
    Int(i64),
    Float(u64),
    Str(Str),
    Object(ObjectId),
    Tuple(Rc<[Key]>),
    /// An unknown equals only itself. The map's entry keeps it alive, so the address stays unique.
    Unknown(usize),
}

impl Key {
    /// Primitives by value and objects by identity.
    #[inline]
    pub fn of(value: &Value) -> Key {
        match value {
            Value::Undefined => Key::Undefined,
            Value::Null => Key::Null,
            Value::Bool(flag) => Key::Bool(*flag),
            Value::Int(number) => Key::Int(*number),
            Value::Float(number) if *number == (*number as i64) as f64 => Key::Int(*number as i64),
            Value::Float(number) => Key::Float(number.to_bits()),
            Value::Str(text) | Value::Symbol(text) => Key::Str(text.clone()),
            Value::Object(id) => Key::Object(*id),
            Value::Unknown(unknown) => Key::Unknown(Rc::as_ptr(unknown) as usize),
            Value::Maybe(maybe) => Key::of(&maybe.value),
        }
    }
}

#[derive(Clone)]
pub enum Kind<L: Language> {
    Plain,
    List(Vec<Value>),
    Map(Box<Map>),
    Closure(Rc<Function<L>>, Rc<Frame>),
    Native(Native<L>),
    Special(L::Special),
}

#[derive(Clone)]
pub struct Object<L: Language> {
    /// The prototype or class.
    pub parent: Option<ObjectId>,
    pub properties: Properties,
    pub kind: Kind<L>,
    /// Set when it may hold fields or map entries beyond those listed.
    pub open: Option<Rc<Cause>>,
    /// What those may be, if objects have been stored under keys that are not known.
    pub strays: Option<Rc<Value>>,
    /// Where the package's code was when the object was made.
    pub place: Place,
    /// The epoch in which it was made or last logged.
    saved: u32,
    /// Whether the log may hold a copy of it.
    is_logged: bool,
    /// Rises with each change, and with each undoing of one.
    pub(super) edits: u32,
}

impl<L: Language> Default for Object<L> {
    fn default() -> Self {
        Object {
            parent: None,
            properties: Properties::default(),
            kind: Kind::Plain,
            open: None,
            strays: None,
            place: Place::NONE,
            saved: 0,
            is_logged: false,
            edits: 0,
        }
    }
}

impl<L: Language> Object<L> {
    pub fn list(&self) -> Option<&Vec<Value>> {
        if let Kind::List(items) = &self.kind { Some(items) } else { None }
    }

    pub fn list_mut(&mut self) -> Option<&mut Vec<Value>> {
        if let Kind::List(items) = &mut self.kind { Some(items) } else { None }
    }

    pub fn map(&self) -> Option<&Map> {
        if let Kind::Map(map) = &self.kind { Some(map) } else { None }
    }

    pub fn map_mut(&mut self) -> Option<&mut Map> {
        if let Kind::Map(map) = &mut self.kind { Some(map) } else { None }
    }

    /// What an open object may hold under a key that it does not list.
    pub fn unlisted(&self) -> Option<Value> {
        let anything = Unknown::new(self.open.clone()?, Type::Any);
        Some(self.strays.as_deref().map_or_else(|| anything.into(), Value::another))
    }

    /// The values of its fields and entries, and a map's keys.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        let fields = self.properties.iter().map(|field| &field.value);
        let entries = self.map().into_iter().flat_map(|map| map.values());
        fields
            .chain(self.list().into_iter().flatten())
            .chain(entries.flat_map(|(key, value)| [key, value]))
            .chain(self.strays.as_deref())
    }

    pub(super) fn size(&self) -> usize {
        self.properties.len() + self.list().map_or(0, Vec::len) + self.map().map_or(0, Map::len)
    }
}

/// What a location held before a write.
pub(super) enum Undo<L: Language> {
    Object(ObjectId, Rc<Object<L>>),
    Slot(Rc<Frame>, u32, Value),
}

/// The same as the log keeps it. A frame that nothing else holds can never be read again, so its
/// writes need be neither undone nor merged.
pub(super) enum Logged<L: Language> {
    Object(ObjectId, Rc<Object<L>>),
    Slot(Weak<Frame>, u32, Value),
}

pub struct Heap<L: Language> {
    objects: Pages<Object<L>>,
    frames: u32,
    pub(super) shared: SharedFrames,
    /// Set while waypoints may be left.
    pub(super) births: Option<Births>,
    pub(super) log: Vec<Logged<L>>,
    /// Rises at each point that evaluation may have to come back to.
    pub(super) epoch: u32,
    /// Each such point holds a reference to this. With none, nothing is logged.
    pub(super) marks: Rc<()>,
    /// The epoch of each such point, oldest first, until it is found to be gone.
    pub(super) mark_epochs: Vec<(u32, Weak<KeepsLog>)>,
    /// Reads of what is older than this are noted.
    pub(super) watched: Moment,
    /// The stretches of set-up on first use. What they made counts as older than any branch.
    pub(super) set_up: Vec<Range<Moment>>,
    /// Entries copied for the log, which the machine pays for in steps.
    pub(super) copied: usize,
    /// Entries that the log's copies hold.
    pub(super) logged: usize,
    pub(super) undone: u32,
}

/// A copy has no history.
impl<L: Language> Clone for Heap<L> {
    fn clone(&self) -> Self {
        Heap {
            objects: self.objects.clone(),
            frames: self.frames,
            shared: self.shared.clone(),
            epoch: self.epoch,
            set_up: self.set_up.clone(),
            copied: self.copied,
            undone: self.undone,
            ..Heap::new()
        }
    }
}

impl<L: Language> Heap<L> {
    pub(super) fn new() -> Self {
        Heap {
            objects: Pages::default(),
            frames: 0,
            shared: SharedFrames::default(),
            births: None,
            log: Vec::new(),
            epoch: 0,
            marks: Rc::new(()),
            mark_epochs: Vec::new(),
            watched: Moment::default(),
            set_up: Vec::new(),
            copied: 0,
            logged: 0,
            undone: 0,
        }
    }

    #[inline]
    pub(super) fn is_logging(&self) -> bool {
        Rc::strong_count(&self.marks) > 1
    }

    pub(super) fn now(&self) -> Moment {
        Moment { objects: self.len() as u32, frames: self.frames, epoch: self.epoch }
    }

    /// Whether the object exists on every path that passed the moment.
    pub(super) fn predates(&self, id: ObjectId, moment: Moment) -> bool {
        id.0 < moment.objects || self.is_set_up(id.0, |moment| moment.objects)
    }

    pub(super) fn frame_predates(&self, frame: &Frame, moment: Moment) -> bool {
        frame.born < moment.epoch || self.is_set_up(frame.born, |moment| moment.epoch)
    }

    fn is_set_up(&self, birth: u32, clock: impl Fn(&Moment) -> u32) -> bool {
        let at = self.set_up.partition_point(|stretch| clock(&stretch.end) <= birth);
        self.set_up.get(at).is_some_and(|stretch| clock(&stretch.start) <= birth)
    }

    pub(super) fn drop_unused_log(&mut self) {
        if !self.is_logging() {
            self.log.clear();
            self.logged = 0;
        }
    }

    pub fn len(&self) -> usize {
        self.objects.len()
    }

    /// What sort of object it is. That never changes, so no task is checked against this read.
    pub fn sort_of(&self, id: ObjectId) -> &Kind<L> {
        &self.objects[id.0 as usize].kind
    }

    /// Every object, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (ObjectId, &Object<L>)> {
        self.objects.iter().enumerate().map(|(at, object)| (ObjectId(at as u32), object))
    }

    #[inline]
    pub(super) fn add(
        &mut self,
        parent: Option<ObjectId>,
        kind: Kind<L>,
        fields: usize,
        place: Place,
    ) -> ObjectId {
        let id = ObjectId(self.objects.len() as u32);
        let properties = Properties::with_capacity(fields);
        // Not left to the first read, which may be that of another machine with this page.
        properties.owner.set(Some(id));
        let saved = self.epoch;
        self.objects.push(Object { parent, properties, kind, place, saved, ..Object::default() });
        id
    }

    /// The latest epoch that evaluation can still come back to. One copy since then is enough.
    pub(super) fn last_mark(&mut self) -> u32 {
        while self.mark_epochs.pop_if(|(_, mark)| mark.strong_count() == 0).is_some() {}
        let marked = self.mark_epochs.last().map_or(0, |(epoch, _)| *epoch);
        marked.max(self.set_up.last().map_or(0, |stretch| stretch.end.epoch))
    }

    /// The object, to be changed.
    #[inline]
    pub fn edit(&mut self, id: ObjectId) -> &mut Object<L> {
        if self.needs_logging(id) {
            self.log_object(id, self.objects[id.0 as usize].clone());
        }
        let object = &mut self.objects[id.0 as usize];
        object.edits = object.edits.wrapping_add(1);
        object
    }

    #[inline]
    fn needs_logging(&mut self, id: ObjectId) -> bool {
        let saved = self.objects[id.0 as usize].saved;
        saved != self.epoch && self.is_logging() && saved < self.last_mark()
    }

    #[cold]
    fn log_object(&mut self, id: ObjectId, old: Object<L>) {
        self.copied += old.size();
        self.logged += old.size();
        self.log.push(Logged::Object(id, Rc::new(old)));
        let object = &mut self.objects[id.0 as usize];
        object.saved = self.epoch;
        object.is_logged = true;
    }

    /// The object, for a change that holds on every path: filling in something made on first use.
    pub fn edit_on_all_paths(&mut self, id: ObjectId, change: impl Fn(&mut Object<L>)) {
        let object = &mut self.objects[id.0 as usize];
        change(object);
        if !object.is_logged {
            return;
        }
        for entry in &mut self.log {
            if let Logged::Object(logged, object) = entry
                && *logged == id
            {
                change(Rc::make_mut(object));
            }
        }
        self.copied += self.log.len() / 16;
    }

    pub(super) fn replace(&mut self, id: ObjectId, object: Object<L>) {
        let needs_logging = self.needs_logging(id);
        let own = &mut self.objects[id.0 as usize];
        let edits = own.edits.wrapping_add(1);
        let new = Object { saved: self.epoch, is_logged: own.is_logged, edits, ..object };
        new.properties.owner.set(Some(id));
        let old = std::mem::replace(own, new);
        if needs_logging {
            self.log_object(id, old);
        }
    }

    /// A frame whose first slots are `values`; the rest are undefined.
    #[inline]
    pub fn frame(
        &mut self,
        parent: Option<Rc<Frame>>,
        mut values: Vec<Value>,
        slots: u32,
    ) -> Rc<Frame> {
        values.resize_with(slots as usize, Value::default);
        let frame = Frame::new(values, parent, self.epoch, self.frames);
        self.frames += 1;
        match &mut self.births {
            Some(births) => births.admit(frame, &mut self.shared),
            None => Rc::new(frame),
        }
    }

    #[inline(always)]
    pub fn load(&self, frame: &Frame, index: u32) -> Value {
        if frame.born < self.watched.epoch {
            footprint::note_read(Location::variable(frame, index));
        }
        frame.get(index)
    }

    #[inline(always)]
    pub fn store(&mut self, frame: &Rc<Frame>, index: u32, value: Value) {
        let old = std::mem::replace(&mut frame.slots.borrow_mut()[index as usize], value);
        if frame.number < self.shared.count {
            self.shared.note_write(frame, index, &old);
        }
        if frame.born != self.epoch && self.is_logging() {
            self.log_write(frame, index, old);
        }
    }

    fn log_write(&mut self, frame: &Rc<Frame>, index: u32, old: Value) {
        let marked = self.last_mark();
        if frame.born < marked && frame.is_first_write(index, marked, self.epoch) {
            self.log.push(Logged::Slot(Rc::downgrade(frame), index, old));
        }
    }
}

impl<L: Language> Index<ObjectId> for Heap<L> {
    type Output = Object<L>;

    #[inline(always)]
    fn index(&self, id: ObjectId) -> &Object<L> {
        let object = &self.objects[id.0 as usize];
        if id.0 < self.watched.objects {
            object.properties.owner.set(Some(id));
            if matches!(object.kind, Kind::List(_) | Kind::Map(_)) {
                footprint::note_read(Location::entries(id));
            }
        }
        object
    }
}
