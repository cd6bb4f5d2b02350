//! The local source. It opens no archive: which releases a path holds comes out when `fetch` reads
//! it.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mcp_passport_data::SAMPLES;
use mcp_passport_model::text::count;
use mcp_passport_store::work::{LOCAL_SOURCE, Listing};
use mcp_passport_store::{Layout, Run};
use mcp_passport_unpack::local::{self, Kind};

use crate::{Recorder, note};

/// Writes the built-in samples where they can be read like any other folder.
pub fn write_samples(layout: &Layout) -> Result<PathBuf> {
    let folder = layout.work().join("samples");
    fs::create_dir_all(&folder)
        .and_then(|()| SAMPLES.extract(&folder))
        .context("cannot write the samples")?;
    Ok(folder)
}

/// Lists every input at or below the paths, and tells whether it got to the end.
pub fn list(run: &Run, paths: &[PathBuf], recorder: &Recorder) -> Result<bool> {
    let resolve = |path: &PathBuf| {
        path.canonicalize().with_context(|| format!("cannot read {}", path.display()))
    };
    let resolved = paths.iter().map(resolve).collect::<Result<Vec<_>>>()?;
    for (given, path) in paths.iter().zip(resolved) {
        let mut walk = Walk {
            run,
            recorder,
            exclude: run.layout.own_folders(),
            entered: HashSet::new(),
            found: 0,
            ignored: Vec::new(),
        };
        walk.visit(&path, &[])?;
        if run.budget.is_overdrawn() {
            return Ok(false);
        }
        ensure!(
            walk.found > 0,
            "{} is not, and does not hold, an archive, a script or a source tree",
            given.display()
        );
        if let Some(first) = walk.ignored.first() {
            let files = count(walk.ignored.len(), "file");
            let folder = given.display();
            note(&format!(
                "passed over {files} in {folder}, such as {first}: neither an archive nor a script"
            ));
        }
    }
    Ok(true)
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
                let mut children: Vec<PathBuf> =
                    children.with_context(|| format!("cannot read {}", path.display()))?;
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
        if name.starts_with('.') {
            return Ok(());
        }
        if !child.is_dir() {
            return self.visit(child, folders);
        }
        let folder = child.canonicalize()?;
        if local::is_foreign_folder(child)
            || self.exclude.contains(&folder)
            || !self.entered.insert(folder)
        {
            return Ok(());
        }
        self.visit(child, &[folders, &[name]].concat())
    }

    fn record(&mut self, path: &Path, aliases: Vec<String>) -> Result<()> {
        let location = path
            .to_str()
            .with_context(|| format!("the path {} is not UTF-8; rename it", path.display()))?;
        self.found += 1;
        self.recorder.listing(Listing {
            key: format!("{LOCAL_SOURCE}:{location}"),
            source: LOCAL_SOURCE.into(),
            location: location.into(),
            revision: local::revision(path, &self.exclude)
                .with_context(|| format!("cannot read {location}"))?,
            aliases,
            ..Listing::default()
        })
    }
}
