//! An object's named fields, in the order they were added.

use std::cell::Cell;

use hashbrown::HashTable;

use super::footprint::{self, Location};
use super::text::{hash_of, spread};
use super::{ObjectId, Str, Value};

/// Up to this many fields, comparing hashes in a row beats a table.
const SCAN_LIMIT: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    /// Left out of enumeration.
    pub hidden: bool,
    /// The value is an object that says how to read and write the field.
    pub accessor: bool,
    pub read_only: bool,
    /// It can be neither removed nor redefined.
    pub fixed: bool,
}

impl Flags {
    pub const PLAIN: Flags =
        Flags { hidden: false, accessor: false, read_only: false, fixed: false };
    pub const HIDDEN: Flags = Flags { hidden: true, ..Flags::PLAIN };

    /// Whether the field is ordinary data, and no part of the language's machinery.
    pub fn is_plain(self) -> bool {
        !self.hidden && !self.accessor
    }
}

#[derive(Clone, Debug)]
pub struct Property {
    pub key: Str,
    pub value: Value,
    pub flags: Flags,
    hash: u32,
}

#[derive(Clone, Default)]
pub struct Properties {
    entries: Vec<Property>,
    index: Option<Box<HashTable<u32>>>,
    /// The object that they belong to. After a move to another, that is set when it is read.
    pub(super) owner: Cell<Option<ObjectId>>,
}

impl Properties {
    #[inline]
    pub fn with_capacity(capacity: usize) -> Self {
        Properties { entries: Vec::with_capacity(capacity), ..Properties::default() }
    }

    #[inline(always)]
    fn note_read(&self, location: impl FnOnce(ObjectId) -> Location) {
        if let Some(owner) = self.owner.get().filter(|owner| footprint::is_watched(*owner)) {
            footprint::note_read(location(owner));
        }
    }

    #[inline(always)]
    fn position(&self, hash: u32, matches: impl Fn(&Str) -> bool) -> Option<usize> {
        self.note_read(|owner| Location::field(owner, hash));
        let is_wanted = |entry: &Property| entry.hash == hash && matches(&entry.key);
        match &self.index {
            None => self.entries.iter().position(is_wanted),
            Some(index) => index
                .find(spread(hash), |&at| is_wanted(&self.entries[at as usize]))
                .map(|&at| at as usize),
        }
    }

    #[inline(always)]
    pub fn get(&self, key: &Str) -> Option<&Property> {
        self.position(key.hash_code(), |other| other == key).map(|at| &self.entries[at])
    }

    /// As `get`, for a caller that asks for one key again and again. `guess` remembers where it
    /// was.
    #[inline(always)]
    pub fn get_near(&self, key: &Str, guess: &Cell<usize>) -> Option<&Property> {
        if let Some(entry) = self.entries.get(guess.get()).filter(|entry| entry.key.is(key)) {
            self.note_read(|owner| Location::field(owner, entry.hash));
            return Some(entry);
        }
        guess.set(self.position(key.hash_code(), |other| other == key)?);
        self.entries.get(guess.get())
    }

    /// The value under a key that the caller holds as plain text.
    #[inline(always)]
    pub fn named(&self, key: &str) -> Option<&Value> {
        self.position(hash_of(key), |other| other.as_str() == key).map(|at| &self.entries[at].value)
    }

    /// Sets a field's value, keeping its flags and position.
    #[inline]
    pub fn set(&mut self, key: &Str, value: Value) {
        match self.position(key.hash_code(), |other| other == key) {
            Some(at) => self.entries[at].value = value,
            None => self.push(key, value, Flags::PLAIN),
        }
    }

    #[inline]
    pub fn define(&mut self, key: &Str, value: Value, flags: Flags) {
        match self.position(key.hash_code(), |other| other == key) {
            Some(at) => (self.entries[at].value, self.entries[at].flags) = (value, flags),
            None => self.push(key, value, flags),
        }
    }

    #[inline]
    fn push(&mut self, key: &Str, value: Value, flags: Flags) {
        let hash = key.hash_code();
        self.entries.push(Property { key: key.clone(), value, flags, hash });
        let entries = &self.entries;
        match &mut self.index {
            Some(index) => {
                index.insert_unique(spread(hash), entries.len() as u32 - 1, |&at| {
                    spread(entries[at as usize].hash)
                });
            }
            None if entries.len() > SCAN_LIMIT => self.reindex(),
            None => {}
        }
    }

    pub fn remove(&mut self, key: &Str) -> Option<Value> {
        let at = self.position(key.hash_code(), |other| other == key)?;
        let removed = self.entries.remove(at);
        self.reindex();
        Some(removed.value)
    }

    fn reindex(&mut self) {
        let entries = &self.entries;
        self.index = (entries.len() > SCAN_LIMIT).then(|| {
            let mut index = HashTable::with_capacity(entries.len() * 2);
            for (at, entry) in entries.iter().enumerate() {
                index.insert_unique(spread(entry.hash), at as u32, |&at| {
                    spread(entries[at as usize].hash)
                });
            }
            Box::new(index)
        });
    }

    #[inline]
    pub fn iter(&self) -> std::slice::Iter<'_, Property> {
        self.note_read(Location::all_fields);
        self.entries.iter()
    }

    /// To change values and flags. The keys must stay.
    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, Property> {
        self.entries.iter_mut()
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}
