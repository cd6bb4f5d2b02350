//! The local source. It opens no archive: which releases a path holds comes out when `fetch` reads
//! it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use mcp_passport_data::SAMPLES;
use mcp_passport_model::text::count;
use mcp_passport_store::work::{LOCAL_SOURCE, Listing, local_key};
use mcp_passport_store::{Layout, Run, note};
use mcp_passport_unpack::local::{self, Kind};

use crate::Recorder;

/// Writes the built-in samples where they can be read like any other folder.
pub fn write_samples(layout: &Layout) -> Result<PathBuf> {
    let folder = layout.work().join("samples");
    fs::create_dir_all(&folder)
        .and_then(|()| SAMPLES.extract(&folder))
        .context("cannot write the samples")?;
    Ok(folder)
}

/// Lists every input at or below the paths, and gives the reason for each path that held none.
pub fn list(run: &Run, paths: &[PathBuf], recorder: &Recorder) -> Result<Vec<String>> {
    let mut complaints = Vec::new();
    for given in paths.iter().take_while(|_| !run.budget.is_overdrawn()) {
        let folder = given.display();
        let path = match given.canonicalize() {
            Ok(path) => path,
            Err(error) => {
                complaints.push(format!("cannot read {folder}: {error}"));
                continue;
            }
        };
        let mut walk = Walk {
            run,
            recorder,
            exclude: run.layout.own_paths(),
            entered: HashSet::new(),
            found: 0,
            ignored: Vec::new(),
        };
        walk.visit(&path, &[])?;
        if walk.found == 0 && !run.budget.is_overdrawn() {
            complaints.push(format!(
                "{folder} is not, and does not hold, an archive, a script or a source tree"
            ));
        } else if let Some(first) = walk.ignored.first() {
            let files = count(walk.ignored.len(), "file");
            note(&format!(
                "passed over {files} in {folder}, such as {first}: neither an archive nor a script"
            ));
        }
    }
    Ok(complaints)
}

/// What cannot be read costs only itself.
fn or_note<T>(path: &Path, result: io::Result<T>) -> Option<T> {
    result.inspect_err(|error| note(&format!("cannot read {}: {error}", path.display()))).ok()
}

struct Walk<'a> {
    run: &'a Run,
    recorder: &'a Recorder,
    exclude: Vec<PathBuf>,
    /// Links may lead in a circle.
    entered: HashSet<PathBuf>,
    found: u64,
    ignored: Vec<String>,
}

impl Walk<'_> {
    /// `folders` names those between the given path and this one.
    fn visit(&mut self, path: &Path, folders: &[String]) -> Result<()> {
        match Kind::of(path) {
            Kind::Other => self.ignored.push(local::file_name(path)),
            Kind::Archive => self.record(path, Vec::new())?,
            Kind::Script => self.record(path, folders.to_vec())?,
            Kind::Tree if folders.is_empty() => self.record(path, vec![local::file_name(path)])?,
            Kind::Tree => self.record(path, folders.to_vec())?,
            Kind::Folder => {
                let children = fs::read_dir(path)
                    .and_then(|children| children.map(|child| Ok(child?.path())).collect());
                let mut children: Vec<PathBuf> = or_note(path, children).unwrap_or_default();
                children.sort();
                for child in children.iter().take_while(|_| !self.run.budget.is_overdrawn()) {
                    self.visit_child(child, folders)?;
                }
            }
        }
        Ok(())
    }

    fn visit_child(&mut self, child: &Path, folders: &[String]) -> Result<()> {
        let name = local::file_name(child);
        if name.starts_with('.') || self.exclude.iter().any(|own| own == child) {
            return Ok(());
        }
        if !child.is_dir() {
            return self.visit(child, folders);
        }
        let Some(folder) = or_note(child, child.canonicalize()) else { return Ok(()) };
        if local::is_foreign_folder(child)
            || self.exclude.contains(&folder)
            || !self.entered.insert(folder)
        {
            return Ok(());
        }
        self.visit(child, &[folders, &[name]].concat())
    }

    fn record(&mut self, path: &Path, aliases: Vec<String>) -> Result<()> {
        let Some(revision) = or_note(path, local::revision(path, &self.exclude)) else {
            return Ok(());
        };
        self.found += 1;
        self.recorder.listing(Listing {
            key: local_key(path),
            source: LOCAL_SOURCE.into(),
            location: path.to_string_lossy().into(),
            revision,
            aliases,
            ..Listing::default()
        })
    }
}
