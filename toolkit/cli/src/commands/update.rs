use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use mcp_passport_model::text::{count, visible};
use mcp_passport_registries::{Network, Overrides};
use mcp_passport_store::durable;
use mcp_passport_store::snapshot::Manifest;
use serde_json::json;

use crate::output;
use crate::remote::{self, Extent, Publication};

/// How the scheduled build starts the tags of its releases.
const TAG_PREFIX: &str = "dataset-";

#[derive(clap::Args)]
pub struct Args {
    /// Where manifest.json and the snapshot's files are published; remembered for the next update
    #[arg(long, env = "MCP_PASSPORT_SNAPSHOT_URL", hide_env_values = true)]
    url: Option<String>,
    /// Take the last dataset-* release of this GitHub repository, in place of any URL
    #[arg(long, value_name = "OWNER/NAME")]
    github: Option<String>,
    /// Succeed if the repository has no such release yet
    #[arg(long, requires = "github")]
    if_published: bool,
    /// Install every file into DIR/snapshots/ [default: the cache, where every command finds it]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Put every file in the cache, and not only those that the commands read
    #[arg(long)]
    all: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "With --github")]
    overrides: Overrides,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let extent = if args.all || args.root.is_some() { Extent::Whole } else { Extent::Needed };
    let root = args
        .root
        .or_else(mcp_passport_catalog::cache_folder)
        .context("there is no cache folder; give --root")?;
    let snapshots = root.join("snapshots");
    let updated = match &args.github {
        Some(repository) => from_github(repository, &args.overrides, &root, &snapshots, extent)?,
        None => Some(from_url(args.url, &snapshots, extent)?),
    };
    let Some((manifest, is_new)) = updated else {
        let news =
            format!("{} has published no snapshot", visible(&args.github.unwrap_or_default()));
        ensure!(args.if_published, news);
        if args.json {
            output::json(
                &json!({ "dataset_version": null, "is_new": false, "snapshot": null, "row_counts": {} }),
            )?;
        } else {
            output::text(&format!("{news}\n"))?;
        }
        return Ok(ExitCode::SUCCESS);
    };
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

fn from_url(url: Option<String>, snapshots: &Path, extent: Extent) -> Result<(Manifest, bool)> {
    let memory = snapshots.join(".source-url");
    let url = url.or_else(|| std::fs::read_to_string(&memory).ok());
    let Some(url) = url else {
        let url = remote::default_url().context(
            "no snapshot address is configured; give --url or --github, or set MCP_PASSPORT_SNAPSHOT_URL",
        )?;
        return remote::update(&Publication::Folder(&url), snapshots, extent);
    };
    let updated = remote::update(&Publication::Folder(&url), snapshots, extent)?;
    // One with a password or a query may be a secret, and is not written down.
    if url.contains(['@', '?']) {
        _ = std::fs::remove_file(&memory);
    } else {
        durable::write(&memory, url.as_bytes())?;
    }
    Ok(updated)
}

/// Any doubt is an error: a build that went on without the last snapshot would lose the history.
fn from_github(
    repository: &str,
    overrides: &Overrides,
    root: &Path,
    snapshots: &Path,
    extent: Extent,
) -> Result<Option<(Manifest, bool)>> {
    let network = Network::open(root, overrides, 1)?;
    let listed = network.wait(network.last_assets(repository, TAG_PREFIX), || false);
    let listed = listed.context("the network is closed")?.context("cannot list the releases")?;
    let only_endpoints = network.settings().only_endpoints;
    let update = |assets| {
        remote::update(&Publication::Release { assets, only_endpoints }, snapshots, extent)
    };
    listed.map(update).transpose()
}
