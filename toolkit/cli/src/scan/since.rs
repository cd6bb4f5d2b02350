//! A project's configs as they were at a Git revision, to compare with today's.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use mcp_passport_model::text::excerpt;
use mcp_passport_workstation::compare::{Author, compare};
use mcp_passport_workstation::keys::DigestKey;
use mcp_passport_workstation::{Scope, is_project_file, policy};

use super::{Places, Scan, gate};

fn git(project: &Path, args: &[&str]) -> Result<Vec<u8>> {
    let output = Command::new("git").arg("-C").arg(project).args(args).output();
    let output = output.context("--since needs git")?;
    let said = excerpt(&String::from_utf8_lossy(&output.stderr), 200);
    ensure!(output.status.success(), "git {}: {said}", args[0]);
    Ok(output.stdout)
}

/// The paths of the files at a revision. Links are left out: their text is no config.
fn files_at(project: &Path, revision: &str) -> Result<Vec<String>> {
    ensure!(!revision.starts_with('-'), "{revision} is no revision");
    let listing = git(project, &["ls-tree", "-r", "-z", revision])?;
    let listing = String::from_utf8_lossy(&listing);
    let entries = listing.split('\0').filter_map(|entry| entry.split_once('\t'));
    let files = entries.filter(|(about, _)| about.starts_with("100")).map(|(_, path)| path);
    Ok(files.filter(|path| path.split('/').all(|part| part != "..")).map(Into::into).collect())
}

impl Scan {
    pub fn compare_with_revision(&mut self, places: &Places, revision: &str) -> Result<()> {
        let project = places.project();
        let scratch = tempfile::tempdir()?;
        let name = project.canonicalize()?.file_name().unwrap_or("project".as_ref()).to_owned();
        let copy = scratch.path().join(name);
        fs::create_dir(&copy)?;
        let contents =
            |path: &str| git(&project, &["cat-file", "blob", &format!("{revision}:./{path}")]);
        let files = files_at(&project, revision)?;
        for path in files.iter().filter(|path| is_project_file(path)) {
            copy.join(path).parent().map(fs::create_dir_all).transpose()?;
            fs::write(copy.join(path), contents(path)?)?;
        }
        for file in [policy::FILE_NAME].into_iter().chain(gate::IGNORE_FILES) {
            let before =
                files.iter().any(|path| path == file).then(|| contents(file)).transpose()?;
            let without_returns =
                |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).replace('\r', "");
            if before.map(without_returns) != fs::read(project.join(file)).ok().map(without_returns)
            {
                self.notes.push(format!("{file} has changed too, and its new text was applied"));
            }
        }

        let mut search = places.search(false)?;
        (search.user_files, search.projects, search.files) = (false, vec![copy], Vec::new());
        let found = search.run(&places.machine()?)?;
        if !found.problems.is_empty() {
            self.notes.push("an earlier config cannot be read, so its servers count as new".into());
        }
        let earlier = Vec::from_iter(super::servers(&mut self.library, found.entries)?);
        let key = DigestKey::temporary()?;
        let is_the_project_s = |it: &&super::Server| matches!(it.entry.scope, Scope::Project(_));
        let [old, new] = [&earlier, &self.servers].map(|servers| {
            Vec::from_iter(servers.iter().filter(is_the_project_s).map(|it| it.record(Some(&key))))
        });
        let mut comparison = compare(&old, &new, &self.coverage, Author::Ourselves);
        // Each upgrade says itself what it could not compare, and the rest has not changed.
        comparison.not_compared.clear();
        self.is_since_a_revision = true;
        self.set_drift(comparison)
    }
}
