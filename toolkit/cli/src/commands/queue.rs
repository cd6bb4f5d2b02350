use std::num::NonZero;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use mcp_passport_crawl::Sources;
use mcp_passport_model::text::visible;
use mcp_passport_registries::{Network, Overrides, Source};
use mcp_passport_store::{Run, RunArgs};

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// Registries whose listings are read [default: all that have an address]
    #[arg(long = "source", value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    named: Vec<Source>,
    /// How many shards take the queues; each gets its share of names to screen
    #[arg(long, value_name = "N", default_value = "1")]
    shards: NonZero<u32>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    network: Overrides,
}

pub fn run(args: Args) -> Result<ExitCode> {
    ensure!(args.run.shard.is_none(), "the queues are for all shards; give --shards N");
    let run = Run::start(&args.run)?;
    let network = Network::open(&args.run.root, &args.network, 1)?;
    let sources = Sources { all: args.named.is_empty(), named: args.named, ..Sources::default() };
    let summary = mcp_passport_crawl::fill_queues(&run, &sources, &network, args.shards.get())?;
    if args.run.json {
        output::json(&summary)?;
    } else {
        for report in &summary.sources {
            let state = if report.was_stopped { ", and more for the next run" } else { "" };
            let problems = report.first_error.iter().chain(&report.not_covered);
            let problems = problems.map(|problem| format!("{:11}{}\n", "", visible(problem)));
            let (source, answers) = (format!("{}:", report.source), report.answers);
            output::text(&format!(
                "{source:11}{answers} answered{state}\n{}",
                String::from_iter(problems)
            ))?;
        }
    }
    let has_answer = summary.sources.iter().any(|report| report.answers > 0 || report.was_stopped);
    ensure!(has_answer, "no registry answered");
    Ok(ExitCode::SUCCESS)
}
