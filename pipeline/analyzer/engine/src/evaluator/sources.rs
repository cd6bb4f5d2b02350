//! Places in a package's files.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::sync::Arc;

use memchr::memmem;
use rustc_hash::FxHashMap;

/// The folder that evaluated code believes the package is installed in. A text that holds it
/// depends on the machine.
pub const INSTALL_ROOT: &str = "/mcp-passport-install-root";

/// A byte offset in a package file. Code in a library model has no place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    /// As `Sources::add` numbered it; 0 is no file.
    pub file: u32,
    pub offset: u32,
}

impl Place {
    pub const NONE: Place = Place { file: 0, offset: 0 };

    #[inline]
    pub fn is_some(self) -> bool {
        self.file != 0
    }
}

/// The package files that evaluation has loaded, shared by all runs on one package.
#[derive(Default)]
pub struct Sources {
    files: RefCell<Vec<(String, Arc<[u8]>)>>,
    /// How many files were searched for the request for tools, and whether one has it.
    search_for_request: Cell<(usize, bool)>,
    /// For as many files as have been searched.
    copied_variables: RefCell<Vec<Vec<String>>>,
    /// Where the lines end, in each file in which a place has been located.
    line_ends: RefCell<FxHashMap<u32, Vec<usize>>>,
}

impl Sources {
    pub fn add(&self, path: &str, contents: Arc<[u8]>) -> u32 {
        let mut files = self.files.borrow_mut();
        files.push((path.to_owned(), contents));
        files.len() as u32
    }

    /// A file's path and contents.
    pub fn file(&self, file: u32) -> Option<(String, Arc<[u8]>)> {
        self.files.borrow().get((file as usize).checked_sub(1)?).cloned()
    }

    pub fn paths(&self) -> BTreeSet<String> {
        self.files.borrow().iter().map(|(path, _)| path.clone()).collect()
    }

    /// A file that may be read later spells the request for tools.
    pub fn note_tools_request(&self) {
        self.search_for_request.set((0, true));
    }

    /// Whether such a file, or one that has been read, does.
    pub fn names_tools_request(&self) -> bool {
        let files = self.files.borrow();
        let (searched, was_found) = self.search_for_request.get();
        let has_request =
            |(_, bytes): &(_, Arc<[u8]>)| memmem::find(bytes, b"tools/list").is_some();
        let is_found = was_found || files[searched..].iter().any(has_request);
        self.search_for_request.set((files.len(), is_found));
        is_found
    }

    /// The variables that the files seem to look up in a copy of the environment.
    pub(super) fn copied_variables(&self) -> BTreeSet<String> {
        let mut found = self.copied_variables.borrow_mut();
        for (_, source) in &self.files.borrow()[found.len()..] {
            found.push(super::user_setup::copied_variables(source));
        }
        found.iter().flatten().cloned().collect()
    }

    /// The file and line of a place.
    pub fn locate(&self, place: Place) -> (Option<String>, Option<u32>) {
        self.with_file(place, |path, bytes, offset| {
            let mut all = self.line_ends.borrow_mut();
            let find = || memchr::memchr_iter(b'\n', bytes).collect();
            let ends = all.entry(place.file).or_insert_with(find);
            (path.to_owned(), ends.partition_point(|end| *end < offset) as u32 + 1)
        })
        .unzip()
    }

    /// Up to `length` bytes of source from a place on.
    pub fn excerpt(&self, place: Place, length: usize) -> String {
        self.with_file(place, |_, bytes, offset| {
            String::from_utf8_lossy(&bytes[offset..bytes.len().min(offset + length)]).into_owned()
        })
        .unwrap_or_default()
    }

    fn with_file<T>(&self, place: Place, read: impl FnOnce(&str, &[u8], usize) -> T) -> Option<T> {
        let files = self.files.borrow();
        let (path, bytes) = files.get((place.file as usize).checked_sub(1)?)?;
        Some(read(path, bytes, bytes.len().min(place.offset as usize)))
    }
}
