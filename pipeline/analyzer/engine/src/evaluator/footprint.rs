//! The locations that a stretch of evaluation reads and writes.
//!
//! Writes come from the heap's log. Reads are noted where they happen, which has no access to the
//! machine, so they go to a table of the thread. Only what is older than the stretch is watched.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashSet;

use super::heap::{Heap, Undo};
use super::history::Moment;
use super::text::spread;
use super::{Frame, Kind, Language, Machine, Object, ObjectId};

/// A field, the entries of a collection, or a variable. It is one word, since a watched stretch
/// makes one for nearly every step: the sort, the object or frame, and the part of that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Location(u64);

#[derive(Clone, Copy)]
enum Sort {
    Field,
    AllFields,
    Entries,
    Variable,
}

/// The limit on steps keeps the counts of objects and frames far below what these hold.
const OWNER_BITS: u32 = 30;

impl Location {
    #[inline(always)]
    fn new(sort: Sort, owner: u32, part: u32) -> Location {
        let owner = (sort as u32) << OWNER_BITS | owner;
        Location(u64::from(owner) << u32::BITS | u64::from(part))
    }

    /// By the hash of its name, whether or not the object has it.
    #[inline(always)]
    pub fn field(id: ObjectId, hash: u32) -> Location {
        Location::new(Sort::Field, id.0, hash)
    }

    #[inline(always)]
    pub fn all_fields(id: ObjectId) -> Location {
        Location::new(Sort::AllFields, id.0, 0)
    }

    /// The items of a list, or the entries of a map.
    #[inline(always)]
    pub fn entries(id: ObjectId) -> Location {
        Location::new(Sort::Entries, id.0, 0)
    }

    #[inline(always)]
    pub fn variable(frame: &Frame, index: u32) -> Location {
        Location::new(Sort::Variable, frame.number, index)
    }

    fn is(self, sort: Sort) -> bool {
        self.0 >> (u32::BITS + OWNER_BITS) == sort as u64
    }

    fn owner(self) -> u32 {
        (self.0 >> u32::BITS) as u32 % (1 << OWNER_BITS)
    }

    fn object(self) -> Option<ObjectId> {
        (!self.is(Sort::Variable)).then(|| ObjectId(self.owner()))
    }

    pub fn predates<L: Language>(self, heap: &Heap<L>, moment: Moment) -> bool {
        self.object().map_or(self.owner() < moment.frames, |id| heap.predates(id, moment))
    }

    pub fn is_synchronized<L: Language>(self, m: &Machine<L>) -> bool {
        self.object().is_some_and(|id| m.conversation == Some(id) || L::is_synchronized(m, id))
    }
}

pub(super) type Reads = FxHashSet<Location>;

const RECENT_BITS: u32 = 12;

thread_local! {
    static WATCHED_OBJECTS: Cell<u32> = const { Cell::new(0) };
    static READS: RefCell<Reads> = RefCell::default();
    /// Some of those, by a quick hash. Most reads are repeats, and this is cheaper to ask.
    static RECENT: [Cell<(u64, Location)>; 1 << RECENT_BITS] =
        const { [const { Cell::new((0, Location(0))) }; 1 << RECENT_BITS] };
    /// Rises when the table is exchanged, which outdates what is recent.
    static GENERATION: Cell<u64> = const { Cell::new(1) };
}

#[inline]
pub(super) fn watch_objects_before(count: u32) {
    WATCHED_OBJECTS.set(count);
}

#[inline(always)]
pub(super) fn is_watched(id: ObjectId) -> bool {
    id.0 < WATCHED_OBJECTS.get()
}

#[inline(always)]
pub(super) fn note_read(location: Location) {
    let entry = (GENERATION.get(), location);
    let at = spread(location.0) >> (u64::BITS - RECENT_BITS);
    if RECENT.with(|recent| recent[at as usize].get()) != entry {
        note_new_read(location, at as usize);
    }
}

#[cold]
fn note_new_read(location: Location, at: usize) {
    RECENT.with(|recent| recent[at].set((GENERATION.get(), location)));
    READS.with_borrow_mut(|reads| reads.insert(location));
}

pub(super) fn take_reads() -> Reads {
    GENERATION.set(GENERATION.get() + 1);
    READS.take()
}

pub(super) fn put_reads(reads: Reads) {
    GENERATION.set(GENERATION.get() + 1);
    READS.set(reads);
}

#[derive(Clone, Default)]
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
                    writes.insert(Location::variable(frame, *index));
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
        let is_single = |location: &&Location| !location.is(Sort::AllFields);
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
                writes.insert(Location::field(id, field.key.hash_code()));
                writes.insert(Location::all_fields(id));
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
        writes.insert(Location::entries(id));
    }
}
