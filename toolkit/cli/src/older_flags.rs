//! The flags of mcp-fingerprints' `sync` that have no counterpart here, so that its command lines
//! keep working.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mcp_passport_crawl::Sources;
use mcp_passport_registries::Source;
use mcp_passport_store::snapshot::PASSPORTS;
use mcp_passport_store::{Layout, durable};

#[derive(clap::Args)]
pub struct OlderFlags {
    /// Also copy passports.json.gz to this folder's parent, where mcp-fingerprints leaves it
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// The same as --source docker
    #[arg(long)]
    docker: bool,
    /// The same as --source cargo go
    #[arg(long)]
    polyglot: bool,
    #[arg(long, hide = true)]
    probe_runtime: bool,
    // Every run analyses source and writes a snapshot and a report, and none starts a server.
    #[arg(long, hide = true)]
    enrich_ast: bool,
    #[arg(long, hide = true)]
    report: bool,
    #[arg(long, hide = true)]
    snapshot: bool,
    #[arg(long, hide = true)]
    runtime_timeout: Option<f64>,
    #[arg(long, hide = true)]
    runtime_limit: Option<u64>,
}

impl OlderFlags {
    pub fn apply(&self, sources: &mut Sources) -> Result<()> {
        ensure!(
            !self.probe_runtime,
            "--probe-runtime is not supported: the pipeline never runs a package, and works its \
             tools out from source"
        );
        if sources.chosen().len() < Source::ALL.len() {
            sources.named.extend(self.docker.then_some(Source::Docker));
            sources.named.extend([Source::Cargo, Source::Go].into_iter().filter(|_| self.polyglot));
        }
        Ok(())
    }

    pub fn finish(&self, layout: &Layout) -> Result<()> {
        let passports = layout.latest().join(PASSPORTS);
        let Some(output) = self.output.as_ref().filter(|_| passports.exists()) else {
            return Ok(());
        };
        let folder = output.parent().filter(|_| *output != Path::new("data/fingerprints"));
        let target = folder.map_or(PASSPORTS.into(), |folder| folder.join(PASSPORTS));
        let mut copy = durable::Replacement::create(&target)?;
        let copied = std::fs::File::open(&passports)
            .and_then(|mut file| std::io::copy(&mut file, &mut copy));
        copied.with_context(|| format!("cannot write {}", target.display()))?;
        copy.commit()
    }
}
