use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::live::TargetArgs;
use crate::{output, overwrite};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    /// Write to this file, which is left as it was if any list fails
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Accepted for uniformity: the output is always JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let dump = || {
        overwrite::guard(&args.output, || args.target.paths())?;
        let source = args.target.source()?;
        let lists = source.masked(&source.lists()?)?;
        output::write(args.output.as_deref(), &output::json_text(&lists)?)
    };
    Ok(dump().map_or_else(|error| output::fail_with(2, &error), |()| ExitCode::SUCCESS))
}
