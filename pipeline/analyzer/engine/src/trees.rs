//! The syntax trees that a worker keeps, so that a file which many releases share is parsed once.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::Package;

/// For the trees that the package at hand has no use for.
const MOST_BYTES: usize = 16 << 20;

thread_local! {
    static TREES: RefCell<Trees> = RefCell::default();
}

/// A front end's form of a parsed file. It must follow from the file's path and contents alone.
pub trait SharedTree: Any {
    /// Roughly what it takes in memory for a byte of source.
    const WEIGHT: usize;
}

struct Entry {
    contents: Arc<[u8]>,
    tree: Rc<dyn Any>,
    bytes: usize,
    last_use: u64,
}

#[derive(Default)]
struct Trees {
    /// By the path within their packages.
    entries: FxHashMap<Box<str>, Vec<Entry>>,
    uses: u64,
    bytes: usize,
}

/// The tree of a package's file, parsed unless an earlier package had the same file.
pub fn shared_tree<T: SharedTree>(
    path: &str,
    contents: &Arc<[u8]>,
    parse: impl FnOnce() -> T,
) -> Rc<T> {
    TREES.with_borrow_mut(|trees| {
        trees.uses += 1;
        let last_use = trees.uses;
        let namesakes = trees.entries.entry(path.into()).or_default();
        for entry in namesakes.iter_mut().filter(|entry| entry.contents == *contents) {
            if let Ok(tree) = entry.tree.clone().downcast() {
                entry.last_use = last_use;
                return tree;
            }
        }
        let tree = Rc::new(parse());
        let bytes = (contents.len() + path.len()) * T::WEIGHT;
        trees.bytes += bytes;
        namesakes.push(Entry { contents: contents.clone(), tree: tree.clone(), bytes, last_use });
        tree
    })
}

/// Of the trees that these packages do not have, forgets all but those used latest.
pub(crate) fn make_room(package: &Package, dependencies: &[Package]) {
    let is_needed = |path: &str, entry: &Entry| {
        let mut all = std::iter::once(package).chain(dependencies);
        all.any(|package| package.files.get(path) == Some(&entry.contents))
    };
    TREES.with_borrow_mut(|trees| {
        if trees.bytes <= MOST_BYTES {
            return;
        }
        trees.bytes = 0;
        let all = trees.entries.drain().flat_map(|(path, namesakes)| {
            namesakes.into_iter().map(move |entry| (path.clone(), entry))
        });
        let mut all: Vec<_> = all.collect();
        all.sort_unstable_by_key(|(_, entry)| std::cmp::Reverse(entry.last_use));
        // Half, so that the next small packages need not do this again.
        let mut room = MOST_BYTES / 2;
        for (path, entry) in all {
            let cost = if is_needed(&path, &entry) { 0 } else { entry.bytes };
            if let Some(left) = room.checked_sub(cost) {
                room = left;
                trees.bytes += entry.bytes;
                trees.entries.entry(path).or_default().push(entry);
            }
        }
    });
}
