//! The record of a package's files, which a new version number alone does not change.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Read};
use std::sync::Arc;

use mcp_passport_model::FileDigests;
use mcp_passport_model::hash::Hasher;

use crate::{Unpacked, manifest};

/// They list the other files, or the commit that was packed.
const DERIVED: [&str; 2] = [".dist-info/RECORD", ".cargo_vcs_info.json"];
/// Beside the manifests, these repeat the package's version.
const VERSIONED: [&str; 6] =
    ["METADATA", "PKG-INFO", "package-lock.json", "uv.lock", "Cargo.lock", "Cargo.toml.orig"];

/// The digests of the programs of which only the start is kept. They go by the address of that
/// start, which stays the same while paths are cut and files are handed to packages.
#[derive(Default)]
pub struct Programs(HashMap<usize, (Arc<[u8]>, String)>);

impl Programs {
    /// Reads a program to its end, and gives what is kept of it.
    pub fn add(&mut self, head: Vec<u8>, rest: impl Read) -> io::Result<Arc<[u8]>> {
        let mut hasher = Hasher::default();
        io::copy(&mut head.as_slice().chain(rest), &mut hasher)?;
        let kept = Arc::<[u8]>::from(head);
        self.0.insert(kept.as_ptr().addr(), (kept.clone(), hasher.finish()));
        Ok(kept)
    }

    pub fn record(&self, mut package: Unpacked) -> Unpacked {
        let version = &package.version;
        let own = package.files.iter();
        let own = own.filter(|(path, _)| !DERIVED.iter().any(|it| path.ends_with(it)));
        package.release.files = FileDigests::of(own.map(|(path, contents)| {
            let name = path.rsplit('/').next().unwrap_or(path);
            let contents = match self.0.get(&contents.as_ptr().addr()) {
                Some((_, digest)) => Cow::Borrowed(digest.as_bytes()),
                None if manifest::is_manifest(path) || VERSIONED.contains(&name) => {
                    without_version(contents, version)
                }
                None => Cow::Borrowed(&**contents),
            };
            let path = path.replacen(&format!("-{version}.dist-info/"), ".dist-info/", 1);
            (path.replacen(&format!("-{version}.data/"), ".data/", 1), contents)
        }));
        package
    }
}

/// Blanks the version on the lines that state one.
fn without_version<'a>(contents: &'a [u8], version: &str) -> Cow<'a, [u8]> {
    let Ok(text) = std::str::from_utf8(contents) else { return contents.into() };
    let blanked = text.split_inclusive(['\n', ',']).map(|line| {
        let is_statement = line.contains("version") || line.contains("Version");
        if is_statement { line.replacen(version, "", 1) } else { line.to_owned() }
    });
    String::from_iter(blanked).into_bytes().into()
}
