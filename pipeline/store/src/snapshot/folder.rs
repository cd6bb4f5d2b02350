//! The folder `snapshots/`: its versions, the link to the latest, and the order that they came in.
//! Other files may lie among them, and are never touched.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

use super::deltas::{Kind, Step};
use super::{MANIFEST, PASSPORTS, Snapshot, file_name};
use crate::{durable, table};

pub const LATEST: &str = "latest";
pub const DELTAS: &str = "deltas";

table! {
    struct Counted in "releases" {
        version: String,
    }
}

/// Moves a finished snapshot to its version's folder below `snapshots`, and makes it the latest in
/// one step.
pub fn install(finished: &Path, snapshots: &Path, version: &str) -> Result<()> {
    let folder = snapshots.join(version);
    let latest = snapshots.join(LATEST);
    check_latest(&latest)?;
    durable::sync_folder(finished);
    if Snapshot::open(&folder).ok().flatten().is_some_and(|existing| existing.verify().is_ok()) {
        durable::remove_folder(finished)?;
        // Should the link be lost, this time helps to find the latest again.
        let releases = File::options().append(true).open(folder.join(file_name::<Counted>()));
        _ = releases.and_then(|releases| releases.set_modified(SystemTime::now()));
    } else {
        durable::move_into(finished, &folder)?;
    }
    let next = snapshots.join(".next");
    durable::remove_folder(&next)?;
    link_folder(&folder, &next).with_context(|| format!("cannot write {}", next.display()))?;
    // A link can replace a link in one step, but not a real folder, such as a download leaves.
    if latest.symlink_metadata().is_ok_and(|about| about.is_dir()) {
        set_aside(&latest, snapshots)?;
    }
    fs::rename(&next, &latest).with_context(|| format!("cannot write {}", latest.display()))?;
    durable::sync_folder(snapshots);
    Ok(())
}

/// Fails if `latest` is something other than a snapshot or a link to one, whole or not.
pub fn check_latest(latest: &Path) -> Result<()> {
    let is_empty = fs::read_dir(latest).is_ok_and(|mut entries| entries.next().is_none());
    ensure!(
        !latest.exists() || is_empty || holds_a_snapshot(latest) || version_of(latest).is_some(),
        "{} holds something other than a snapshot; move it, or use another --root",
        latest.display()
    );
    Ok(())
}

/// Whether a folder holds a snapshot, or what is left of one.
pub fn holds_a_snapshot(folder: &Path) -> bool {
    [PASSPORTS, &file_name::<Counted>()].iter().any(|name| folder.join(name).exists())
        || Snapshot::open(folder).is_ok_and(|snapshot| snapshot.is_some())
}

/// The version in the name of a folder, or of the one that a link leads to, which may be gone.
pub fn version_of(path: &Path) -> Option<String> {
    let folder = fs::read_link(path).unwrap_or_else(|_| path.into());
    let name = folder.file_name()?.to_str()?.to_owned();
    is_version(&name).then_some(name)
}

/// Keeps a real folder under its version. If that is taken, only what is there already goes.
fn set_aside(latest: &Path, snapshots: &Path) -> Result<()> {
    let manifest = Snapshot::open(latest).ok().flatten().map(|snapshot| snapshot.manifest);
    let kept = manifest.as_ref().map(|manifest| snapshots.join(&manifest.dataset_version));
    if let Some(manifest) = manifest.filter(|_| kept.as_ref().is_some_and(|kept| kept.exists())) {
        for name in manifest.files.keys().map(String::as_str).chain([MANIFEST]) {
            _ = fs::remove_file(latest.join(name));
        }
    }
    if fs::remove_dir(latest).is_ok() {
        return Ok(());
    }
    let numbered = (1..).map(|number| snapshots.join(format!("replaced-{number}")));
    let free = kept.into_iter().chain(numbered).find(|path| !path.exists()).unwrap_or_default();
    fs::rename(latest, &free).with_context(|| format!("cannot write {}", free.display()))
}

pub(super) fn is_version(name: &str) -> bool {
    name.rsplit_once('-').is_some_and(|(date, digest)| {
        let is_date = date == "undated" || date.parse::<jiff::civil::Date>().is_ok();
        is_date && digest.len() == 12 && digest.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok())
}

/// The names of the versions' folders.
pub fn versions(snapshots: &Path) -> impl Iterator<Item = String> + use<> {
    names_in(snapshots).filter(|name| is_version(name))
}

/// The folders of the versions that no other is known to follow. The likeliest to have been the
/// latest comes last: the largest, then the newest.
pub fn heads(snapshots: &Path) -> Vec<PathBuf> {
    let lineage = Lineage::read(snapshots);
    let present: BTreeSet<_> =
        versions(snapshots).filter(|name| holds_a_snapshot(&snapshots.join(name))).collect();
    let is_head = |version: &&String| {
        let mut later = lineage.after(version).into_iter();
        !later.any(|later| present.contains(later) && !lineage.leads(later, version))
    };
    let mut heads: Vec<_> = present.iter().filter(is_head).map(|it| snapshots.join(it)).collect();
    heads.sort_by_cached_key(|folder| {
        let releases = folder.join(file_name::<Counted>());
        let rows =
            table::read::<Counted>(&releases).map(|rows| rows.take_while(Result::is_ok).count());
        let time = releases.metadata().and_then(|about| about.modified()).ok();
        // One that cannot be measured may be the largest, so its damage has to be looked into.
        (rows.unwrap_or(usize::MAX), time)
    });
    heads
}

/// Which snapshot was built on which, as the names of the deltas tell.
pub struct Lineage(BTreeSet<(String, String)>);

impl Lineage {
    pub fn read(snapshots: &Path) -> Self {
        let steps = Step::stored(snapshots, Kind::Passports).into_iter();
        Self(steps.map(|step| (step.from, step.to)).collect())
    }

    /// Whether `to` came after `from`, in one step or more.
    pub fn leads(&self, from: &str, to: &str) -> bool {
        self.after(from).contains(to)
    }

    fn after<'a>(&'a self, version: &'a str) -> BTreeSet<&'a str> {
        let mut found = BTreeSet::new();
        let mut open = vec![version];
        while let Some(version) = open.pop() {
            let steps = self.0.range((version.to_owned(), String::new())..);
            let next = steps.take_while(|(from, _)| from == version).map(|(_, to)| to.as_str());
            open.extend(next.filter(|to| found.insert(*to)));
        }
        found
    }
}

#[cfg(unix)]
fn link_folder(folder: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(folder.file_name().unwrap_or_default(), link)
}

#[cfg(not(unix))]
fn link_folder(folder: &Path, link: &Path) -> io::Result<()> {
    fs::create_dir(link)?;
    fs::read_dir(folder)?.try_for_each(|file| {
        file.and_then(|file| fs::hard_link(file.path(), link.join(file.file_name())))
    })
}
