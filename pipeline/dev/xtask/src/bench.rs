//! The benchmarks, each a script in `bench/` that measures a release build.

use anyhow::Result;

use crate::process::{Run, ScriptArgs, cargo, python, target_folder};

#[derive(clap::Subcommand)]
pub enum Benchmark {
    /// A whole sync of local archives, beside a peer and plain decompression
    Sync(ScriptArgs),
    /// A sync from a loopback registry of 10,000 and of 100,000 releases
    Crawl(ScriptArgs),
    /// Look-ups in generated passports; PYTHON must name a Python that has mcp-fingerprints
    Catalog(ScriptArgs),
}

pub fn run(benchmark: Benchmark) -> Result<()> {
    let (name, args) = match benchmark {
        Benchmark::Sync(args) => ("sync", args),
        Benchmark::Crawl(args) => ("crawl", args),
        Benchmark::Catalog(args) => ("catalog", args),
    };
    let mut script = python(&format!("bench/{name}.py"));
    let names_a_build =
        args.words.iter().any(|word| word.to_string_lossy().starts_with("--binaries"));
    if !names_a_build && !args.asks_for_help() {
        cargo(&["build", "--release", "--bin", "mcp-passport"]).run()?;
        if name == "crawl" {
            let mock = ["--package", "mcp-passport-mock-registry", "--example", "serve"];
            cargo(&["build", "--release"]).args(mock).run()?;
        }
        script.arg("--binaries").arg(target_folder().join("release"));
    }
    script.args(args.words).run()
}
