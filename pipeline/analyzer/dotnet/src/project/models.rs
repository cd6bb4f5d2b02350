//! The library models' files, which are indexed once and parsed once on each thread.

use std::sync::{Arc, LazyLock};

use rust_embed::Embed;
use rustc_hash::FxHashMap;

use crate::engine::{Kept, Models};
use crate::syntax::tree::Syntax;
use crate::syntax::{self, tree};

#[derive(Embed)]
#[folder = "models"]
struct Files;

/// Each file's path and contents. They come first among a program's files.
pub static SOURCES: LazyLock<Vec<(String, Arc<[u8]>)>> = LazyLock::new(|| {
    let with_contents =
        |path: String| Some((path.clone(), Files::source(&path)?.as_bytes().into()));
    Files::paths("", ".cs").into_iter().filter_map(with_contents).collect()
});

pub static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::default();
    for (file, (_, contents)) in SOURCES.iter().enumerate() {
        index.add(file, contents);
    }
    index
});

/// The files that seem to declare a type or an extension method of each name.
#[derive(Default)]
pub struct Index(FxHashMap<String, Vec<usize>>);

impl Index {
    pub fn add(&mut self, file: usize, contents: &[u8]) {
        for name in syntax::declared_names(&syntax::decode(contents)) {
            self.0.entry(name.to_owned()).or_default().push(file);
        }
    }

    pub fn files(&self, name: &str) -> &[usize] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}

pub fn parsed(path: &str) -> Option<Syntax> {
    thread_local! {
        static PARSED: Kept<Option<Syntax>> = Kept::default();
    }
    PARSED.with(|kept| kept.get_or_make(path, || tree::parse(&Files::source(path)?, &[], 0)))
}
