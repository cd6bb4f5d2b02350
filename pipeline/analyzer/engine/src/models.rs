//! The library models, which are source code in the languages they serve and are built into the
//! binary.

use std::borrow::Cow;

use rust_embed::Embed;

/// A front end's `models/` folder.
pub trait Models: Embed {
    /// A model's source by its path in the folder.
    fn source(path: &str) -> Option<Cow<'static, str>> {
        match Self::get(path)?.data {
            Cow::Borrowed(bytes) => std::str::from_utf8(bytes).ok().map(Cow::Borrowed),
            Cow::Owned(bytes) => String::from_utf8(bytes).ok().map(Cow::Owned),
        }
    }

    /// The paths of the files below `folder` whose names end so, in order.
    fn paths(folder: &str, ending: &str) -> Vec<String> {
        let wanted = Self::iter().filter(|path| path.starts_with(folder) && path.ends_with(ending));
        let mut paths: Vec<String> = wanted.map(Cow::into_owned).collect();
        paths.sort();
        paths
    }
}

impl<Folder: Embed> Models for Folder {}
