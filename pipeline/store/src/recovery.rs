//! Finds damage in what earlier runs left, before any stage builds on it.

use anyhow::Result;
use mcp_passport_model::text::visible;

use crate::checkpoint::Checkpoint;
use crate::say;
use crate::snapshot::{
    MANIFEST, Manifest, OfficialRow, PackageRow, QuarantineRow, ReleaseRow, Snapshot, ToolRow,
    file_name,
};
use crate::work::STAGES;
use crate::{Layout, durable};

/// The last snapshot, as far as a run may go on from it.
#[derive(Debug, Default)]
pub struct Previous {
    /// Absent if there is none, or a table that runs read is damaged.
    pub snapshot: Option<Snapshot>,
    pub damage: Option<Damage>,
}

#[derive(Debug)]
pub struct Damage {
    /// It names the file.
    pub cause: String,
    /// What the snapshot held, if its records cannot be read from it.
    pub lost: Option<Manifest>,
}

/// Removes the state of the first damaged stage, and of those after it, whose rows are ordered by
/// its own.
pub fn drop_damaged_stages(layout: &Layout) -> Result<()> {
    for (position, stage) in STAGES.iter().enumerate() {
        if let Some(cause) = Checkpoint::damage(layout, stage)? {
            note(&format!("{cause:#}; the work of {stage} and later stages is redone"));
            // The last goes first, so that a kill in between leaves the damage to be found again.
            return STAGES[position..]
                .iter()
                .rev()
                .try_for_each(|s| durable::remove_folder(&layout.work().join(s)));
        }
    }
    Ok(())
}

pub fn previous_snapshot(layout: &Layout) -> Result<Previous> {
    let folder = layout.latest();
    let sources = [
        file_name::<PackageRow>(),
        file_name::<ReleaseRow>(),
        file_name::<ToolRow>(),
        file_name::<OfficialRow>(),
        file_name::<QuarantineRow>(),
    ];
    let (snapshot, damage) = if let Err(cause) =
        durable::read_json::<Manifest>(&folder.join(MANIFEST))
    {
        // Without digests, the tables are taken as they are; one that is damaged too fails when it
        // is read.
        let files = sources.into_iter().map(|name| (name, Default::default())).collect();
        let snapshot = Snapshot { folder, manifest: Manifest { files, ..Manifest::default() } };
        (Some(snapshot), Damage { cause: format!("{cause:#}"), lost: None })
    } else {
        let Some(snapshot) = Snapshot::open(&folder)? else { return Ok(Previous::default()) };
        let files = snapshot.manifest.files.iter();
        let damaged = files
            .filter_map(|(name, digest)| Some((name, digest.check(&folder.join(name)).err()?)));
        match damaged.map(|(name, cause)| (sources.contains(name), format!("{cause:#}"))).max() {
            None => return Ok(Previous { snapshot: Some(snapshot), damage: None }),
            Some((false, cause)) => (Some(snapshot), Damage { cause, lost: None }),
            Some((true, cause)) => (None, Damage { cause, lost: Some(snapshot.manifest) }),
        }
    };
    note(&format!("{}; the snapshot is built again", damage.cause));
    Ok(Previous { snapshot, damage: Some(damage) })
}

fn note(text: &str) {
    say!("note: {}", visible(text));
}
