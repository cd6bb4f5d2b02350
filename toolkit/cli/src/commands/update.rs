use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use mcp_passport_model::text::count;
use mcp_passport_store::durable;
use serde_json::json;

use crate::{output, remote};

#[derive(clap::Args)]
pub struct Args {
    /// Where manifest.json and the snapshot's files are published; remembered for the next update
    #[arg(long, env = "MCP_PASSPORT_SNAPSHOT_URL", hide_env_values = true)]
    url: Option<String>,
    /// Install into DIR/snapshots/ [default: the cache, where every command finds it]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let root = args
        .root
        .or_else(mcp_passport_catalog::cache_folder)
        .context("there is no cache folder; give --root")?;
    let memory = root.join("snapshots/.source-url");
    let snapshots = root.join("snapshots");
    let url = args.url.or_else(|| std::fs::read_to_string(&memory).ok());
    let url = url.context(
        "no snapshot address is configured; give --url, or set MCP_PASSPORT_SNAPSHOT_URL",
    )?;
    let (manifest, is_new) = remote::update(&url, &snapshots)?;
    // One with a password or a query may be a secret, and is not written down.
    if url.contains(['@', '?']) {
        _ = std::fs::remove_file(&memory);
    } else {
        durable::write(&memory, url.as_bytes())?;
    }
    let version = &manifest.dataset_version;
    let latest = snapshots.join("latest");
    if args.json {
        output::json(
            &json!({ "dataset_version": version, "is_new": is_new, "snapshot": latest, "row_counts": manifest.row_counts }),
        )?;
    } else {
        let packages =
            count(manifest.row_counts.get("packages").copied().unwrap_or_default(), "package");
        let state = if is_new { "Downloaded and verified" } else { "Already up to date:" };
        output::text(&format!("{state} {version} ({packages}), in {}", latest.display()))?;
    }
    Ok(ExitCode::SUCCESS)
}
