//! Immutable shared strings that know their hash, for quick property look-up.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use compact_str::CompactString;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

thread_local! {
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
    static NAMES: Rc<Interner> = Rc::default();
}

/// The bytes of text that one run holds.
#[derive(Clone, Copy, Default)]
pub(super) struct LiveText {
    /// The thread's count, less the run's.
    others: isize,
    measured: isize,
}

impl LiveText {
    /// Goes on from the latest measure, whatever the thread has made since.
    pub fn resume(&mut self) {
        self.others = LIVE_BYTES.get() - self.measured;
    }

    pub fn measure(&mut self) -> isize {
        self.measured = LIVE_BYTES.get() - self.others;
        self.measured
    }
}

/// For work that is done once and kept. Whether it falls into a run must not show in that run.
pub fn uncounted<T>(make: impl FnOnce() -> T) -> T {
    let before = LIVE_BYTES.get();
    let made = make();
    LIVE_BYTES.set(before);
    made
}

#[derive(Clone)]
pub struct Str(Rc<Shared>);

struct Shared {
    hash: u32,
    ascii: bool,
    /// A short one needs no allocation of its own.
    text: CompactString,
}

impl Drop for Shared {
    fn drop(&mut self) {
        LIVE_BYTES.set(LIVE_BYTES.get() - self.text.len() as isize);
    }
}

/// Long strings are rarely keys, so their ends stand for them.
#[inline(always)]
pub fn hash_of(text: &str) -> u32 {
    const END: usize = 64;
    let bytes = text.as_bytes();
    let hash = if bytes.len() <= 2 * END {
        FxBuildHasher.hash_one(bytes)
    } else {
        FxBuildHasher.hash_one((&bytes[..END], &bytes[bytes.len() - END..], bytes.len()))
    };
    hash as u32
}

impl Str {
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    #[inline]
    pub fn hash_code(&self) -> u32 {
        self.0.hash
    }

    /// Whether it is the very same copy.
    #[inline]
    pub fn is(&self, other: &Str) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// In ASCII text, bytes, UTF-16 units and code points are all numbered alike.
    pub fn is_ascii(&self) -> bool {
        self.0.ascii
    }
}

impl From<CompactString> for Str {
    fn from(text: CompactString) -> Self {
        LIVE_BYTES.set(LIVE_BYTES.get() + text.len() as isize);
        Str(Rc::new(Shared { hash: hash_of(&text), ascii: text.is_ascii(), text }))
    }
}

impl From<String> for Str {
    fn from(text: String) -> Self {
        let mut text = CompactString::from(text);
        text.shrink_to_fit();
        text.into()
    }
}

impl From<&str> for Str {
    fn from(text: &str) -> Self {
        CompactString::from(text).into()
    }
}

impl Deref for Str {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq for Str {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
            || (self.0.hash == other.0.hash && self.0.text == other.0.text)
    }
}

impl Eq for Str {}

impl Hash for Str {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.0.hash);
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

/// A hash with all 64 bits in use, as a table wants it.
#[inline]
pub fn spread(hash: impl Into<u64>) -> u64 {
    hash.into().wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Hands out one copy of each name, so that most comparisons are of addresses.
#[derive(Default)]
pub struct Interner(RefCell<HashTable<Str>>);

impl Interner {
    /// The one that this thread's models use, without the names of earlier packages.
    pub fn of_thread() -> Rc<Interner> {
        let names = NAMES.with(Rc::clone);
        names.0.borrow_mut().retain(|name| Rc::strong_count(&name.0) > 1);
        names
    }
    pub fn intern(&self, text: &str) -> Str {
        let mut table = self.0.borrow_mut();
        let entry = table.entry(
            spread(hash_of(text)),
            |known| known.as_str() == text,
            |known| spread(known.hash_code()),
        );
        entry.or_insert_with(|| uncounted(|| text.into())).get().clone()
    }
}
