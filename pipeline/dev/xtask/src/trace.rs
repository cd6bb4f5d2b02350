//! Builds and starts the tracer, a crate of its own because it links the analyzer.

use std::path::PathBuf;

use anyhow::Result;

use crate::process::{Run, cargo, command, executable, target_folder};

const TRACER: &str = "mcp-passport-trace";

#[derive(clap::Args)]
pub struct Args {
    /// An archive, a source folder or a script
    path: PathBuf,
    /// A dependency's archive or folder, supplied if the analyzer asks for it
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,
    /// Print only the analyzer's report, a line of JSON for each package
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    // Naming an example selects the features that the tests have, so their build is used again.
    cargo(&["build", "--quiet", "--workspace", "--bin", TRACER, "--example", "serve"]).run()?;
    command(executable(&target_folder().join("debug"), TRACER))
        .arg(if args.json { "json" } else { "text" })
        .arg(&args.path)
        .args(&args.with)
        .run()
}
