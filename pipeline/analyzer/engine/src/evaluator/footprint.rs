//! The locations that a stretch of evaluation reads and writes.
//!
//! Writes come from the heap's log. Reads are noted where they happen, which has no access to the
//! machine, so they go to a table of the thread. Only what is older than the stretch is watched.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::heap::Undo;
use super::{Frame, Kind, Language, Machine, Object, ObjectId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Location {
    /// By the hash of its name, whether or not the object has it.
    Field(ObjectId, u32),
    AllFields(ObjectId),
    /// The items of a list, or the entries of a map.
    Entries(ObjectId),
    /// A frame's address and birth, which no other frame has together, and a slot in it.
    Variable(usize, u32, u32),
}

impl Location {
    pub fn variable(frame: &Frame, index: u32) -> Location {
        Location::Variable(std::ptr::from_ref(frame) as usize, frame.born, index)
    }

    pub fn is_synchronized<L: Language>(&self, m: &Machine<L>) -> bool {
        match *self {
            Location::Field(id, _) | Location::AllFields(id) | Location::Entries(id) => {
                m.conversation == Some(id) || L::is_synchronized(m, id)
            }
            Location::Variable(..) => false,
        }
    }
}

pub(super) type Reads = FxHashSet<Location>;

const RECENT_READS: usize = 1024;

thread_local! {
    static WATCHED_OBJECTS: Cell<u32> = const { Cell::new(0) };
    static READS: RefCell<Reads> = RefCell::default();
    /// Some of those, by a quick hash. Most reads are repeats, and this is cheaper to ask.
    static RECENT: [Cell<(u64, Location)>; RECENT_READS] =
        const { [const { Cell::new((0, Location::Entries(ObjectId(0)))) }; RECENT_READS] };
    /// Rises when the table is exchanged, which outdates what is recent.
    static GENERATION: Cell<u64> = const { Cell::new(1) };
}

pub(super) fn watch_objects_before(count: u32) {
    WATCHED_OBJECTS.set(count);
}

#[inline(always)]
pub(super) fn is_watched(id: ObjectId) -> bool {
    id.0 < WATCHED_OBJECTS.get()
}

#[inline(never)]
pub(super) fn note_read(location: Location) {
    let entry = (GENERATION.get(), location);
    let at = FxBuildHasher.hash_one(location) as usize % RECENT_READS;
    if RECENT.with(|recent| recent[at].replace(entry)) != entry {
        READS.with_borrow_mut(|reads| reads.insert(location));
    }
}

pub(super) fn take_reads() -> Reads {
    GENERATION.set(GENERATION.get() + 1);
    READS.take()
}

pub(super) fn put_reads(reads: Reads) {
    GENERATION.set(GENERATION.get() + 1);
    READS.set(reads);
}

#[derive(Default)]
pub(super) struct Footprint {
    reads: Reads,
    writes: FxHashSet<Location>,
}

impl Footprint {
    pub fn of<L: Language>(m: &Machine<L>, reads: Reads, changes: &[Undo<L>]) -> Footprint {
        let mut writes = FxHashSet::default();
        for change in changes {
            match change {
                Undo::Slot(frame, index, old) if !old.is(&frame.get(*index)) => {
                    writes.insert(Location::variable(Rc::as_ref(frame), *index));
                }
                Undo::Slot(..) => {}
                Undo::Object(id, old) => add_writes(*id, old, &m.heap[*id], &mut writes),
            }
        }
        Footprint { reads, writes }
    }

    pub fn len(&self) -> usize {
        self.writes.len()
    }

    pub fn retain(&mut self, keeps: impl Fn(&Location) -> bool) {
        self.reads.retain(&keeps);
        self.writes.retain(&keeps);
    }

    pub fn has_writes(&self) -> bool {
        !self.writes.is_empty()
    }

    pub fn add(&mut self, other: Footprint) {
        self.reads.extend(other.reads);
        self.writes.extend(other.writes);
    }

    pub fn has_read_from(&self, writer: &Footprint) -> bool {
        !self.reads.is_disjoint(&writer.writes)
    }

    /// Whether it has written the location.
    pub fn has_written(&self, location: &Location) -> bool {
        self.writes.contains(location)
    }

    /// The locations that one writes and the other touches.
    pub fn clashes<'a>(&'a self, other: &'a Footprint) -> impl Iterator<Item = &'a Location> {
        // Two writes to different fields of an object get along.
        let is_single = |location: &&Location| !matches!(location, Location::AllFields(_));
        let both_write = self.writes.intersection(&other.writes).filter(is_single);
        both_write
            .chain(self.writes.intersection(&other.reads))
            .chain(other.writes.intersection(&self.reads))
    }
}

fn add_writes<L: Language>(
    id: ObjectId,
    old: &Object<L>,
    new: &Object<L>,
    writes: &mut FxHashSet<Location>,
) {
    for (one, other) in [(old, new), (new, old)] {
        for field in one.properties.iter() {
            if !other.properties.get(&field.key).is_some_and(|it| it.value.is(&field.value)) {
                writes.insert(Location::Field(id, field.key.hash_code()));
                writes.insert(Location::AllFields(id));
            }
        }
    }
    let is_same = match (&old.kind, &new.kind) {
        (Kind::List(a), Kind::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(x, y)| x.is(y))
        }
        (Kind::Map(a), Kind::Map(b)) => {
            let mut pairs = a.iter().zip(b.iter());
            a.len() == b.len() && pairs.all(|(x, y)| x.0 == y.0 && x.1.1.is(&y.1.1))
        }
        _ => true,
    };
    if !is_same {
        writes.insert(Location::Entries(id));
    }
}
