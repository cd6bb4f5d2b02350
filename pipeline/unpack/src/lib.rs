//! Reads archives, source trees and scripts into packages in memory. Nothing is ever written to
//! disk.
//!
//! A corrupt or hostile input is a package with a `problem`, never an error.

pub mod local;

mod archive;
mod collect;
mod digests;
mod download;
mod manifest;
mod split;
mod withhold;

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcp_passport_model::hash::Hasher;
use mcp_passport_model::{PackageInfo, Purl, ReleaseInfo, Status};

use collect::{Collector, Gathered, Halt};
use local::Kind;

/// Contents by `/`-separated path.
pub type Files = BTreeMap<String, Arc<[u8]>>;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Other files are listed with empty contents.
    pub needs_content: fn(&str) -> bool,
    pub should_stop: &'a (dyn Fn() -> bool + Sync),
    /// Files and folders of a source tree to pass over.
    pub exclude: &'a [PathBuf],
}

/// `should_stop` said so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped;

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("stopped before the input was read")
    }
}

impl std::error::Error for Stopped {}

/// Why a package cannot be analysed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub status: Status,
    pub reason: String,
}

impl Problem {
    fn refused(reason: impl Into<String>) -> Self {
        Self { status: Status::Refused, reason: reason.into() }
    }

    fn failed(reason: impl Into<String>) -> Self {
        Self { status: Status::Failed, reason: reason.into() }
    }

    fn unreadable(what: &str, error: &io::Error) -> Self {
        Self {
            status: Status::Unavailable,
            reason: format!("cannot read {what}: {}", error.kind()),
        }
    }
}

/// One release of one package.
#[derive(Clone, Debug, Default)]
pub struct Unpacked {
    /// The purl type.
    pub ecosystem: String,
    /// As the manifest spells it, or failing that the file or folder.
    pub name: String,
    pub version: String,
    pub package: PackageInfo,
    pub release: ReleaseInfo,
    /// Where its manifest lies in a source tree; empty at the root.
    pub folder: String,
    /// Relative to `folder`. Empty if there is a problem.
    pub files: Files,
    pub problem: Option<Problem>,
}

impl Unpacked {
    pub fn purl(&self) -> Purl {
        Purl::new(&self.ecosystem, &self.name).at(&self.version)
    }
}

/// The packages in an archive, a script or a source tree. There is always at least one.
pub fn path(path: &Path, options: Options) -> Result<Vec<Unpacked>, Stopped> {
    let name = local::file_name(path);
    let mut collector = Collector::new(options);
    if path.is_dir() {
        let read = local::read_tree(path, &mut collector);
        let (mut files, problem, programs) = collector.finish(read)?;
        withhold::private_files(&mut files, &withhold::outer_rules(path));
        let packages = split::tree(&name, files, problem, "tree");
        return Ok(packages.into_iter().map(|package| programs.record(package)).collect());
    }
    let file = match File::open(path) {
        Ok(file) => file,
        Err(error) => {
            return Ok(vec![split::by_file_name(&name, Problem::unreadable("the file", &error))]);
        }
    };
    if Kind::of(path) != Kind::Script {
        return archive(&name, file, options);
    }
    // Analysis tells a script's language by an extension in lower case.
    let name = match name.rsplit_once('.') {
        Some((stem, extension)) => format!("{stem}.{}", extension.to_ascii_lowercase()),
        None => name,
    };
    let read = file
        .metadata()
        .map_err(Halt::from)
        .and_then(|about| collector.file(&name, about.len(), || Ok(file)));
    let (files, problem, programs) = collector.finish(read)?;
    Ok(vec![programs.record(split::script(&name, files, problem))])
}

/// The packages in a zip or a tar, compressed or plain. `file_name` names one that has no manifest.
pub fn archive(
    file_name: &str,
    source: impl Read + Seek,
    options: Options,
) -> Result<Vec<Unpacked>, Stopped> {
    let ((files, problem, programs), digest) = read_archive(source, options)?;
    let mut packages = split::archive(file_name, files, problem);
    for package in &mut packages {
        if package.release.private {
            package.files.retain(|path, _| !local::is_environment(path));
            withhold::private_files(&mut package.files, &[]);
        }
        package.release.artifact_digest.clone_from(&digest);
    }
    Ok(packages.into_iter().map(|package| programs.record(package)).collect())
}

/// The packages in a repository's tarball. A host may pack one tree in several ways, so the files
/// are what is hashed.
pub fn repository(
    name: &str,
    source: impl Read + Seek,
    options: Options,
) -> Result<Vec<Unpacked>, Stopped> {
    let ((files, problem, programs), _) = read_archive(source, options)?;
    let packages = download::repository(name, files, problem);
    Ok(packages.into_iter().map(|package| programs.record(package)).collect())
}

/// The one package in a registry's archive, under the registry's name and version for it.
/// `root` is the folder that holds it, where the format does not say; `extra` files lie beside the
/// archive.
pub fn release(
    purl: &Purl,
    file_name: &str,
    source: impl Read + Seek,
    root: Option<&str>,
    extra: &[(String, Vec<u8>)],
    options: Options,
) -> Result<Unpacked, Stopped> {
    let ((files, problem, programs), digest) = read_archive(source, options)?;
    let mut package =
        download::release(purl, file_name, download::below(root, files, extra), problem);
    package.release.artifact_digest = digest;
    Ok(programs.record(package))
}

/// An archive's files, and its SHA-256.
fn read_archive(
    source: impl Read + Seek,
    options: Options,
) -> Result<(Gathered, Option<String>), Stopped> {
    let mut source = BufReader::with_capacity(1 << 16, source);
    let mut collector = Collector::new(options);
    let mut digest = None;
    let read = archive::check_size(&mut source).and_then(|()| {
        let mut hasher = Hasher::default();
        io::copy(&mut source, &mut hasher)?;
        digest = Some(hasher.finish());
        archive::read(source, &mut collector)
    });
    Ok((collector.finish(read)?, digest))
}
