use std::fs::{self, File};
use std::io::{self, Read};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use mcp_passport_model::text::count;
use mcp_passport_store::durable::{self, FileDigest, PendingFile};
use mcp_passport_store::snapshot::deltas::{self, Kind, Step};
use mcp_passport_store::snapshot::folder::DELTAS;
use mcp_passport_store::snapshot::{CoverageTable, MANIFEST, Manifest, Snapshot, is_read_by_merge};
use mcp_passport_store::{Layout, note};

use crate::remote::part_name;
use crate::{output, overwrite};

/// How many nights back `update` can come from without downloading the whole index.
const MOST_DELTAS: usize = 7;

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder for the files
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The folder that holds snapshots/
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    /// Write release notes in Markdown, with each source's coverage
    #[arg(long, value_name = "FILE")]
    notes: Option<PathBuf>,
    /// A larger file is written in parts; the default is the most that a GitHub release takes
    #[arg(long, value_name = "BYTES", default_value = "2147483647")]
    max_file_size: NonZero<u64>,
    /// Write only the files that `merge` reads, each in one piece
    #[arg(long, conflicts_with_all = ["notes", "max_file_size"])]
    for_merge: bool,
    /// Save disk: delete each of the snapshot's files once it is copied
    #[arg(long)]
    use_up: bool,
}

struct Export {
    folder: PathBuf,
    max_file_size: u64,
    /// The lines of `SHA256SUMS`.
    sums: String,
    split: Vec<String>,
}

pub fn run(
    Args { folder, root, notes, max_file_size, for_merge, use_up }: Args,
) -> Result<ExitCode> {
    let layout = Layout(root);
    let latest = layout.latest();
    let snapshot = Snapshot::open(&latest)?
        .with_context(|| format!("{} holds no snapshot; run sync first", latest.display()))?;
    snapshot.verify()?;
    overwrite::guard(&notes, || mcp_passport_catalog::files(&latest))?;
    // Whatever the folder holds gets published.
    let is_in_use = fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some());
    ensure!(!is_in_use, "{} is not empty", folder.display());

    let (sums, split) = Default::default();
    let max_file_size = if for_merge { u64::MAX } else { max_file_size.get() };
    let mut export = Export { folder, max_file_size, sums, split };
    let manifest = &snapshot.manifest;
    for name in manifest.files.keys().filter(|name| !for_merge || is_read_by_merge(name)) {
        export.copy(&latest, name)?;
        if use_up {
            fs::remove_file(latest.join(name)).with_context(|| format!("cannot delete {name}"))?;
        }
    }
    export.write(MANIFEST, File::open(latest.join(MANIFEST))?)?;
    let deltas = if for_merge { deltas::List::new() } else { recent_deltas(&layout, manifest)? };
    deltas.keys().try_for_each(|name| export.copy(&layout.snapshots().join(DELTAS), name))?;
    if !deltas.is_empty() {
        export.write(deltas::LIST, &*serde_json::to_vec_pretty(&deltas)?)?;
    }
    durable::write(&export.folder.join("SHA256SUMS"), export.sums.as_bytes())?;
    if let Some(path) = notes {
        durable::write(&path, release_notes(manifest, &export.split).as_bytes())?;
    }
    output::text(&format!("{}\n", manifest.dataset_version))?;
    Ok(ExitCode::SUCCESS)
}

impl Export {
    fn copy(&mut self, from: &Path, name: &str) -> Result<()> {
        let file = File::open(from.join(name)).with_context(|| format!("cannot read {name}"))?;
        let parts = file.metadata()?.len().div_ceil(self.max_file_size);
        if parts <= 1 {
            return self.write(name, file);
        }
        note(&format!(
            "{name} is over {} bytes, and is written in {parts} parts",
            self.max_file_size
        ));
        self.split.push(format!("`{name}`"));
        (1..=parts).try_for_each(|part| {
            self.write(&part_name(name, part), (&file).take(self.max_file_size))
        })
    }

    fn write(&mut self, name: &str, mut content: impl Read) -> Result<()> {
        let mut file = PendingFile::create(&self.folder.join(name))?;
        io::copy(&mut content, &mut file).with_context(|| format!("cannot copy {name}"))?;
        self.sums += &format!("{}  {name}\n", file.commit()?.sha256);
        Ok(())
    }
}

/// Those that lead to this snapshot. Past the last step, only while they are a saving.
fn recent_deltas(layout: &Layout, manifest: &Manifest) -> Result<deltas::List> {
    let index = manifest.files.get(mcp_passport_catalog::index::FILE_NAME);
    let steps = Step::stored(&layout.snapshots(), Kind::Passports);
    let mut list = deltas::List::new();
    for step in Step::leading_to(&steps, &manifest.dataset_version).into_iter().take(MOST_DELTAS) {
        let mut more = list.clone();
        for name in Kind::ALL.map(|kind| step.file_name(kind)) {
            let path = layout.snapshots().join(DELTAS).join(&name);
            if path.exists() {
                more.insert(name, FileDigest::of_file(&path)?);
            }
        }
        let bytes: u64 = more.values().map(|file| file.bytes).sum();
        if !list.is_empty() && index.is_none_or(|index| bytes > index.bytes) {
            break;
        }
        list = more;
    }
    Ok(list)
}

fn release_notes(manifest: &Manifest, split: &[String]) -> String {
    let rows = |table: &str| manifest.row_counts.get(table).copied().unwrap_or_default();
    let mut notes = format!(
        "{} in {}, with {}.\n\n{}\n`DATASHEET.md` says how the dataset was made and how accurate \
         it is. `DATA-LICENSE.md` has its terms.\n",
        count(rows("packages"), "package"),
        count(rows("releases"), "release"),
        count(rows("tools"), "distinct tool"),
        CoverageTable(&manifest.coverage),
    );
    if !split.is_empty() {
        let names = split.join(", ");
        notes += &format!("\nIn parts, which `mcp-passport update` or `cat` joins: {names}.\n");
    }
    notes
}
