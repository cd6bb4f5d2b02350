use std::process::ExitCode;

use clap::Parser;
use mcp_passport_store::{RunArgs, stage_main};

// JSON values are many small objects.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(flatten)]
    run: RunArgs,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    stage_main(&cli.run, mcp_passport_validate::run)
}
