//! The analyzer's input: a package held in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use mcp_passport_manifest::Folder;

/// One release's files. Cloning shares the contents.
#[derive(Clone, Debug, Default)]
pub struct Package {
    /// The purl type: `npm`, `pypi`, `cargo`, or `generic` where no manifest says.
    pub ecosystem: String,
    pub name: String,
    pub version: String,
    /// Contents by `/`-separated path, relative to the folder that holds the manifest.
    /// A wheel's paths are as it stores them. A single script is the only file.
    pub files: BTreeMap<String, Arc<[u8]>>,
}

impl Package {
    /// A file's text without its byte order mark, if it exists and is UTF-8.
    pub fn text(&self, path: &str) -> Option<&str> {
        let text = std::str::from_utf8(self.files.get(path)?).ok()?;
        Some(text.strip_prefix('\u{feff}').unwrap_or(text))
    }

    pub fn root(&self) -> Folder<'_> {
        Folder::root(&self.files)
    }

    /// Every path below a folder, in order. The empty folder is the root.
    pub fn paths_under<'a>(&'a self, folder: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.files
            .range(prefix.clone()..)
            .map(|(path, _)| path.as_str())
            .take_while(move |path| path.starts_with(&prefix))
    }
}

const CONTENT_FREE_EXTENSIONS: &[&str] = &[
    "map",
    "png",
    "jpg",
    "jpeg",
    "gif",
    "webp",
    "ico",
    "bmp",
    "mp3",
    "mp4",
    "mov",
    "webm",
    "wav",
    "woff",
    "woff2",
    "ttf",
    "otf",
    "eot",
    "pdf",
    "zip",
    "gz",
    "tgz",
    "br",
    "xz",
    "zst",
    "wasm",
    "node",
    "so",
    "dylib",
    "exe",
    "pyd",
    "pyc",
    "a",
    "o",
    "onnx",
    "bin",
    "db",
    "sqlite",
    "parquet",
    "pkl",
    "xlsx",
    "pptx",
    "docx",
    "tsbuildinfo",
];

/// Whether analysis may read this file. Other files should still be listed, with empty contents:
/// servers test for them, and a native binary explains why a package has no source.
pub fn needs_content(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_declaration = [".d.ts", ".d.mts", ".d.cts"].iter().any(|suffix| path.ends_with(suffix));
    !is_declaration
        && !CONTENT_FREE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}
