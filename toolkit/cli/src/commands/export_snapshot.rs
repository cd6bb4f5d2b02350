use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use mcp_passport_store::Layout;
use mcp_passport_store::durable::{self, PendingFile};
use mcp_passport_store::snapshot::{MANIFEST, Snapshot};

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder for the files
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The folder that holds snapshots/
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
}

pub fn run(Args { folder, root }: Args) -> Result<ExitCode> {
    let latest = Layout(root).latest();
    let snapshot = Snapshot::open(&latest)?
        .with_context(|| format!("{} holds no snapshot; run sync first", latest.display()))?;
    snapshot.verify()?;
    // Whatever the folder holds gets published.
    let is_in_use = fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some());
    ensure!(!is_in_use, "{} is not empty", folder.display());

    let mut sums = String::new();
    for name in snapshot.manifest.files.keys().map(String::as_str).chain([MANIFEST]) {
        let sha256 = copy(&latest.join(name), &folder.join(name))
            .with_context(|| format!("cannot copy {name}"))?;
        sums += &format!("{sha256}  {name}\n");
    }
    durable::write(&folder.join("SHA256SUMS"), sums.as_bytes())?;
    output::text(&format!("{}\n", snapshot.manifest.dataset_version))?;
    Ok(ExitCode::SUCCESS)
}

/// Gives the copy's SHA-256.
fn copy(from: &Path, to: &Path) -> Result<String> {
    let mut copy = PendingFile::create(to)?;
    io::copy(&mut File::open(from)?, &mut copy)?;
    Ok(copy.commit()?.sha256)
}
