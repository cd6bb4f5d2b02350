//! The `mcp-passport` command. Results go to stdout; progress and notes go to stderr.

mod allowed;
mod catalog;
mod changes;
mod commands;
mod describe;
mod hub;
mod input;
mod live;
#[cfg(test)]
mod manual_tests;
mod older_flags;
mod output;
mod overwrite;
mod packages;
mod published;
mod remote;
mod scan;
mod table;
mod turns;

use std::process::ExitCode;

use clap::Parser;

// Evaluation makes millions of small objects.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(name = "mcp-passport", version, about)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    mcp_passport_extract::worker::serve_if_asked();
    let opens_hub = std::env::args_os().len() == 1 && hub::has_terminal();
    let cli =
        if opens_hub { Cli::parse_from(["mcp-passport", "interactive"]) } else { Cli::parse() };
    cli.command.run().unwrap_or_else(|error| output::fail(&error))
}
