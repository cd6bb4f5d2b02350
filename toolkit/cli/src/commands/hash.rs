use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use mcp_passport_model::listing;

use crate::{input, output};

#[derive(clap::Args)]
pub struct Args {
    /// A list of tools, an object with "tools", or a tools/list reply; - is standard input
    #[arg(value_name = "TOOLS.json", default_value = "-")]
    file: PathBuf,
    /// Accepted for uniformity: the output is always JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let text = input::read_text(&args.file)?;
    let hashes = listing::hashes(&text)
        .map_err(|fault| anyhow!("cannot hash {}: {fault}", input::name(&args.file)))?;
    output::json(&hashes)?;
    Ok(ExitCode::SUCCESS)
}
