use std::process::ExitCode;

use clap::Parser;
use mcp_passport_fetch::Downloads;
use mcp_passport_registries::{Network, Overrides, Source};
use mcp_passport_store::{RunArgs, say, stage_main};

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(flatten)]
    network: Overrides,
    #[command(flatten)]
    run: RunArgs,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    stage_main(&cli.run, |run| {
        let network = Network::open(&cli.run.root, &cli.network, run.shard.count())?;
        let downloads = Downloads::new(&network, Source::ALL.into());
        let tally = mcp_passport_fetch::run(run, Some(&downloads))?;
        downloads.setbacks().iter().for_each(|setback| say!("{setback}"));
        Ok(tally)
    })
}
