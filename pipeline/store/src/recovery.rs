//! Finds damage in what earlier runs left, before any stage builds on it.

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::Result;

use crate::checkpoint::Checkpoint;
use crate::snapshot::{
    MANIFEST, Manifest, OfficialRow, PackageRow, QuarantineRow, ReleaseRow, Snapshot, ToolRow,
    file_name, folder,
};
use crate::table::Row;
use crate::work::{COMPILE, CRAWL, STAGES};
use crate::{Layout, durable, note};

/// The last snapshot, as far as a run may go on from it.
#[derive(Debug, Default)]
pub struct Previous {
    /// Absent if there is none, or a table that runs read is damaged.
    pub snapshot: Option<Snapshot>,
    pub damage: Option<Damage>,
    /// With the link lost, the other snapshots that may have been the latest, likelier ones last.
    pub rivals: Vec<Snapshot>,
    /// Whether the files that runs do not go on from are sound. They are most of a snapshot.
    is_rest_sound: OnceLock<bool>,
}

#[derive(Debug)]
pub struct Damage {
    /// It names the file.
    pub cause: String,
    /// What is left of the snapshot, if its records cannot be read from it.
    pub lost: Option<Snapshot>,
}

impl Previous {
    /// The snapshot, if nothing is wrong with it.
    pub fn whole(&self) -> Option<&Snapshot> {
        let snapshot = self.snapshot.as_ref().filter(|_| self.damage.is_none())?;
        let check = || fault_in(snapshot, false).inspect(|cause| note_damage(cause)).is_none();
        self.is_rest_sound.get_or_init(check).then_some(snapshot)
    }

    /// Whether the root has ever had a snapshot, as far as it shows.
    pub fn exists(&self) -> bool {
        self.snapshot.is_some() || self.damage.is_some()
    }
}

/// Removes the state of the first damaged stage, and of those after it, whose rows are ordered by
/// its own.
pub fn drop_damaged_stages(layout: &Layout) -> Result<()> {
    for (position, stage) in STAGES.iter().enumerate() {
        if let Some(cause) = Checkpoint::damage(layout, stage)? {
            note(&format!("{cause:#}; the work of {stage} and later stages is redone"));
            // What `compile` has published stays true, and keeps old rows from counting as news.
            let stages = STAGES[position..].iter().filter(|it| **it != COMPILE || *it == stage);
            // The last goes first, so that a kill in between leaves the damage to be found again.
            stages.rev().try_for_each(|stage| Checkpoint::remove(layout, stage))?;
        }
    }
    Ok(())
}

/// Whether there is earlier work, and no record of how much of it was published.
pub fn has_lost_track(layout: &Layout) -> Result<bool> {
    Ok(Checkpoint::open(layout, CRAWL)?.exists() && !Checkpoint::open(layout, COMPILE)?.exists())
}

pub fn previous_snapshot(layout: &Layout) -> Result<Previous> {
    let latest = layout.latest();
    folder::check_latest(&latest)?;
    let previous = if folder::holds_a_snapshot(&latest) {
        examine(latest)?
    } else {
        let mut heads = folder::heads(&layout.snapshots());
        let newest = heads.pop();
        let vanished = folder::version_of(&latest).map(|dataset_version| Snapshot {
            folder: latest.clone(),
            manifest: Manifest { dataset_version, ..Manifest::default() },
        });
        if newest.is_none() && vanished.is_none() {
            return Ok(Previous::default());
        }
        let Previous { snapshot, damage, .. } =
            newest.map(examine).transpose()?.unwrap_or_default();
        let gone = format!("{} is gone", latest.display());
        let damage = match damage {
            Some(Damage { cause, lost }) => {
                Damage { cause: format!("{gone}, and {cause}"), lost: vanished.or(lost) }
            }
            None => Damage { cause: gone, lost: vanished },
        };
        let rivals = heads.into_iter().filter_map(|head| examine(head).ok()?.snapshot).collect();
        Previous { snapshot, damage: Some(damage), rivals, ..Previous::default() }
    };
    if let Some(damage) = &previous.damage {
        note_damage(&damage.cause);
    }
    Ok(previous)
}

type Reader = fn(&Snapshot) -> Result<()>;

/// The tables that runs go on from, each with a way to read it through.
fn source_tables() -> [(String, Reader); 5] {
    fn source<R: Row>() -> (String, Reader) {
        (file_name::<R>(), |snapshot| snapshot.rows::<R>()?.try_for_each(|row| row.map(drop)))
    }
    [
        source::<PackageRow>(),
        source::<ReleaseRow>(),
        source::<ToolRow>(),
        source::<OfficialRow>(),
        source::<QuarantineRow>(),
    ]
}

fn examine(folder: PathBuf) -> Result<Previous> {
    let path = folder.join(MANIFEST);
    let cause = match durable::read_json::<Manifest>(&path) {
        Err(cause) => format!("{cause:#}"),
        Ok(None) => format!("{} is gone", path.display()),
        Ok(Some(manifest)) if manifest == Manifest::default() => {
            format!("{} lists nothing", path.display())
        }
        Ok(Some(_)) => return Ok(Snapshot::open(&folder)?.map(by_digests).unwrap_or_default()),
    };
    // Without digests, the tables are taken as they are, if they can be read.
    let files = source_tables().into_iter().map(|(name, _)| (name, Default::default())).collect();
    let dataset_version = folder::version_of(&folder).unwrap_or_default();
    let manifest = Manifest { dataset_version, files, ..Manifest::default() };
    let snapshot = Snapshot { folder, manifest };
    Ok(match source_tables().iter().try_for_each(|(_, read)| read(&snapshot)) {
        Ok(()) => damaged(snapshot, cause, false),
        Err(error) => damaged(snapshot, format!("{cause}, and {error:#}"), true),
    })
}

fn by_digests(snapshot: Snapshot) -> Previous {
    match fault_in(&snapshot, true) {
        Some(cause) => damaged(snapshot, cause, true),
        None => Previous { snapshot: Some(snapshot), ..Previous::default() },
    }
}

/// Checks the tables that runs go on from, or else the other files.
fn fault_in(snapshot: &Snapshot, of_sources: bool) -> Option<String> {
    let sources = source_tables();
    let is_source = |name: &String| sources.iter().any(|(source, _)| source == name);
    let mut files =
        snapshot.manifest.files.iter().filter(|(name, _)| is_source(name) == of_sources);
    let fault = files.find_map(|(name, digest)| digest.check(&snapshot.folder.join(name)).err());
    fault.map(|cause| format!("{cause:#}"))
}

fn note_damage(cause: &str) {
    note(&format!("{cause}; the snapshot is built again"));
}

fn damaged(snapshot: Snapshot, cause: String, is_lost: bool) -> Previous {
    let (snapshot, lost) = if is_lost { (None, Some(snapshot)) } else { (Some(snapshot), None) };
    Previous { snapshot, damage: Some(Damage { cause, lost }), ..Previous::default() }
}
