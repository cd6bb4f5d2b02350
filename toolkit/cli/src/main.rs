//! The `mcp-passport` command. Results go to stdout; progress and notes go to stderr.

mod allowed;
mod catalog;
mod changes;
mod commands;
mod describe;
mod help;
mod hub;
mod input;
mod live;
#[cfg(test)]
mod manual_tests;
mod model;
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

use clap::{CommandFactory, FromArgMatches, Parser};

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
    let command = help::grouped(Cli::command());
    let matches = if opens_hub {
        command.get_matches_from(["mcp-passport", "interactive"])
    } else {
        command.get_matches()
    };
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    cli.command.run().unwrap_or_else(|error| output::fail(&error))
}
