//! `cargo xtask`: the one door to the project's tooling.

#![allow(clippy::print_stderr, clippy::print_stdout, reason = "a tool for developers")]

mod bench;
mod check;
mod compare;
mod fuzz;
mod process;
mod record;
mod release;
mod trace;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

/// The project's checks, recorders, benchmarks, fuzzing and release packing
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the checks that a change must pass; all of them, unless some are chosen
    Check(check::Args),
    /// Show how a package is evaluated: entry points, runs, library models and gaps
    Trace(trace::Args),
    /// List what two builds say differently about the same archives, and exit 1 if anything
    Compare(compare::Args),
    /// Record what real libraries and toolchains give, for the tests to compare with
    #[command(subcommand)]
    Record(record::Recorder),
    /// Measure time and memory
    #[command(subcommand)]
    Bench(bench::Benchmark),
    /// Fuzz the parsers and front ends, and exit 1 on a finding; needs cargo-fuzz and Python
    Fuzz(fuzz::Args),
    /// Pack what a release ships
    #[command(subcommand)]
    Release(release::Step),
}

impl Task {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Compare(args) => return compare::run(&args),
            Self::Fuzz(args) => return fuzz::run(&args),
            Self::Check(args) => check::run(&args)?,
            Self::Trace(args) => trace::run(&args)?,
            Self::Record(recorder) => record::run(recorder)?,
            Self::Bench(benchmark) => bench::run(benchmark)?,
            Self::Release(step) => release::run(step)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn main() -> ExitCode {
    Task::parse().run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
