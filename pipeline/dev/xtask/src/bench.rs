//! The benchmarks, each a script in `bench/` that measures a release build.

use anyhow::Result;

use crate::process::{Run, ScriptArgs, cargo, python, target_folder};

#[derive(clap::Subcommand)]
pub enum Benchmark {
    /// Every interface on a small and a large input; PYTHON must have mcp-fingerprints
    Interfaces(ScriptArgs),
    /// A sync from a loopback registry of 10,000 and of 100,000 releases
    Crawl(ScriptArgs),
    /// A cold compile of 100,000 releases, one of 100 more, and the sizes of what they write
    Compile(ScriptArgs),
    /// The scheduled build, night after night; PYTHON must name a Python that has PyYAML
    Nights(ScriptArgs),
}

pub fn run(benchmark: Benchmark) -> Result<()> {
    let (name, args) = match benchmark {
        Benchmark::Interfaces(args) => ("interfaces", args),
        Benchmark::Crawl(args) => ("crawl", args),
        Benchmark::Compile(args) => ("compile", args),
        Benchmark::Nights(args) => ("nights", args),
    };
    let mut script = python(&format!("bench/{name}.py"));
    let names_a_build =
        args.words.iter().any(|word| word.to_string_lossy().starts_with("--binaries"));
    if !names_a_build && !args.asks_for_help() {
        let targets: &[_] = match name {
            "crawl" => &["--bin=mcp-passport", "--example=serve"],
            "nights" => &["--bin=mcp-passport", "--example=nights"],
            "compile" => &[
                "--bin=mcp-passport",
                "--bin=mcp-passport-canonicalize",
                "--bin=mcp-passport-validate",
                "--bin=mcp-passport-compile",
                "--example=analysed",
            ],
            _ => &["--bins"],
        };
        cargo(&["build", "--release", "--workspace"]).args(targets).run()?;
        script.arg("--binaries").arg(target_folder().join("release"));
    }
    script.args(args.words).run()
}
