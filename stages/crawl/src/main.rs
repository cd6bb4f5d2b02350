use std::process::ExitCode;

use anyhow::ensure;
use clap::Parser;
use mcp_passport_registries::{Network, Overrides};
use mcp_passport_store::{RunArgs, say, stage_main};

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(flatten)]
    sources: mcp_passport_crawl::Sources,
    #[command(flatten)]
    advisories: mcp_passport_crawl::AdvisorySources,
    #[command(flatten)]
    network: Overrides,
    #[command(flatten)]
    run: RunArgs,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    stage_main(&cli.run, |run| {
        let is_online = !cli.sources.reach(&run.layout)?.is_empty();
        let network = is_online
            .then(|| Network::open(&cli.run.root, &cli.network, run.shard.count()))
            .transpose()?;
        let session = mcp_passport_crawl::Session::default();
        let summary = mcp_passport_crawl::run(run, &cli.sources, network.as_ref(), &session)?;
        if let Some(network) = &network {
            mcp_passport_crawl::list_needs(run, network, &session)?;
        }
        summary.sources.iter().for_each(|report| say!("{report}"));
        let mut complaints = summary.complaints(&cli.sources);
        complaints.extend(cli.advisories.run(run, &cli.network)?);
        ensure!(complaints.is_empty(), complaints.join("; "));
        Ok(summary)
    })
}
