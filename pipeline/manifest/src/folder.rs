//! A folder among the files of a package or tree.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value as Json;

const MAX_MANIFEST_BYTES: usize = 4 << 20;

/// Contents by `/`-separated path.
pub type Files = BTreeMap<String, Arc<[u8]>>;

#[derive(Clone, Copy)]
pub struct Folder<'a> {
    pub files: &'a Files,
    /// Empty, or with a closing slash.
    pub path: &'a str,
}

impl<'a> Folder<'a> {
    pub fn root(files: &'a Files) -> Self {
        Self { files, path: "" }
    }

    /// A file's text, in UTF-8 or as its byte order mark says. `file` may lead out of the folder.
    pub fn text(self, file: &str) -> Option<Cow<'a, str>> {
        let bytes = self.files.get(&join(self.path, file)?)?;
        Some(encoding_rs::UTF_8.decode(bytes).0)
    }

    pub fn has(self, file: &str) -> bool {
        join(self.path, file).is_some_and(|path| self.files.contains_key(&path))
    }

    /// Relative paths, at any depth.
    pub fn paths(self) -> impl Iterator<Item = &'a str> {
        let below = self.files.range(self.path.to_owned()..);
        below.map_while(move |(path, _)| path.strip_prefix(self.path))
    }

    /// This folder, then each that holds it.
    pub fn outwards(self) -> impl Iterator<Item = Self> {
        ancestors(self.path).map(move |path| Self { path, ..self })
    }

    /// None if there is no such file. The error names the file.
    pub fn parsed<T, E: ToString>(
        self,
        file: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>, String> {
        let Some(text) = self.text(file) else { return Ok(None) };
        if text.len() > MAX_MANIFEST_BYTES {
            return Err(format!("{file} is larger than {} MiB", MAX_MANIFEST_BYTES >> 20));
        }
        let unreadable = |error: E| format!("{file} cannot be read: {}", error.to_string());
        parse(&text).map(Some).map_err(unreadable)
    }

    pub fn toml(self, file: &str) -> Result<Option<Json>, String> {
        self.parsed(file, |text| toml::from_str(text).map_err(|error| error.message().to_owned()))
    }

    /// Null if the file is missing or cannot be read.
    pub fn json(self, file: &str) -> Json {
        self.text(file).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
    }
}

/// A file's folder, with its closing slash.
pub fn parent(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |at| at + 1)]
}

/// A folder, then each folder that holds it, up to the root.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| folder.strip_suffix('/').map(parent))
}

/// A relative path below a folder, without `.` and `..`. None if it leaves the root.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop()?;
            }
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
