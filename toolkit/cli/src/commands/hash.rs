use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use mcp_passport_model::hash::{ToolHashes, ToolsetHashes};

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
    let hashes = input::tool_sources(&text).and_then(|tools| {
        Ok(tools.iter().map(|tool| ToolHashes::of_source(tool.get())).collect::<Result<_, _>>()?)
    });
    let hashes: ToolsetHashes =
        hashes.with_context(|| format!("cannot hash {}", input::name(&args.file)))?;
    output::json(&hashes)?;
    Ok(ExitCode::SUCCESS)
}
