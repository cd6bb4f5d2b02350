//! What a worker keeps from one package to the next.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

/// Far above the length of any front end's models.
const MOST_KEY_BYTES: usize = 1 << 20;

/// Values that are worked out once. In a `thread_local!`, they serve every package.
///
/// A value must follow from its key alone, so that no report depends on what the thread read
/// before. Past a bound on the keys' length, everything is forgotten.
pub struct Kept<T> {
    values: RefCell<FxHashMap<Box<str>, T>>,
    key_bytes: Cell<usize>,
}

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Kept { values: RefCell::default(), key_bytes: Cell::new(0) }
    }
}

impl<T: Clone> Kept<T> {
    pub fn get_or_make(&self, key: &str, make: impl FnOnce() -> T) -> T {
        if let Some(value) = self.values.borrow().get(key) {
            return value.clone();
        }
        let value = make();
        let mut values = self.values.borrow_mut();
        if self.key_bytes.get() > MOST_KEY_BYTES {
            values.clear();
            self.key_bytes.set(0);
        }
        self.key_bytes.update(|bytes| bytes + key.len());
        values.insert(key.into(), value.clone());
        value
    }
}
