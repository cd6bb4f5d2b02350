//! Builds the fuzz targets, seeds their corpora from the test data, and runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;

use crate::process::{Run, cargo, command, executable, python, root, target_folder};

const FOLDER: &str = "pipeline/dev/fuzz";

/// Targets that are programs of their own.
const FORMATS: &[&str] = &["archive", "config", "schema", "protocol"];

/// Targets of the `source` program: a name, a package, and its file that the input replaces.
const SOURCES: &[(&str, &str, &str)] = &[
    ("javascript", "data/samples/shelf-keeper", "server.js"),
    ("typescript", "data/samples/tide-tables", "src/index.ts"),
    ("python", "data/samples/field-notes-1.0.0", "field_notes/server.py"),
    ("go", "data/samples/seed-bank", "main.go"),
    ("rust", "data/samples/seed-swap", "src/main.rs"),
    ("java", "data/samples/seed-library", "src/main/java/seeds/SeedLibrary.java"),
    ("kotlin", "data/samples/trail-guide", "src/main/kotlin/trails/TrailGuide.kt"),
    ("csharp", "data/samples/bike-workshop", "Program.cs"),
    ("class", "pipeline/analyzer/jvm/tests/compiled/hand-written", "clock/Clock.class"),
    ("assembly", "pipeline/analyzer/dotnet/tests/compiled/schemas", "tools/Server.dll"),
];

fn all_targets() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().copied().chain(SOURCES.iter().map(|(name, ..)| *name))
}

#[derive(clap::Args)]
pub struct Args {
    /// How long each target runs
    seconds: u32,
    /// All by default
    #[arg(value_name = "TARGET", value_parser = PossibleValuesParser::new(all_targets()))]
    targets: Vec<String>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let programs = build()?;
    let is_chosen =
        |name: &&str| args.targets.is_empty() || args.targets.iter().any(|chosen| chosen == name);
    let mut findings = Vec::new();
    for target in all_targets().filter(is_chosen) {
        println!("== {target}");
        findings.extend(fuzz(&programs, target, args.seconds)?);
    }
    findings.iter().for_each(|finding| println!("Finding: {}", finding.display()));
    Ok(if findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Gives the folder of the programs.
fn build() -> Result<PathBuf> {
    // Fuzz the versions of the dependencies that are shipped.
    fs::copy(root().join("Cargo.lock"), root().join(FOLDER).join("Cargo.lock"))?;
    let built = target_folder().join("fuzz");
    // The project has no unsafe code, and without a sanitizer stable Rust is enough.
    cargo(&["fuzz", "build", "--fuzz-dir", FOLDER, "--sanitizer", "none"])
        .args(["--release", "--debug-assertions", "--codegen-units", "16"])
        .env("CARGO_TARGET_DIR", &built)
        .run()
        .context(
            "cannot build the targets; `cargo install --locked cargo-fuzz` gets the builder",
        )?;
    let host = command("rustc").args(["--print", "host-tuple"]).read()?;
    Ok(built.join(host).join("release"))
}

/// Gives the target's saved findings.
fn fuzz(programs: &Path, target: &str, seconds: u32) -> Result<Vec<PathBuf>> {
    let corpus = root().join(FOLDER).join("corpus").join(target);
    let artifacts = root().join(FOLDER).join("artifacts").join(target);
    fs::create_dir_all(&corpus)?;
    fs::create_dir_all(&artifacts)?;

    let source = SOURCES.iter().find(|(name, ..)| *name == target);
    let ending = source.and_then(|(_, _, file)| Some(&file[file.rfind('.')?..]));
    python("fuzz/seeds.py").arg(&corpus).arg(ending.unwrap_or(target)).current_dir(root()).run()?;

    let mut fuzzer = command(executable(programs, source.map_or(target, |_| "source")));
    if let Some((_, package, file)) = source {
        fuzzer.env("FUZZ_PACKAGE", package).env("FUZZ_FILE", file);
    }
    // A finding does not end the run, and the exit code is only the last child's.
    fuzzer
        .arg(&corpus)
        .args(["-fork=1", "-ignore_crashes=1", "-max_len=65536", "-timeout=30"])
        .arg("-rss_limit_mb=3072")
        .arg(format!("-max_total_time={seconds}"))
        .arg(format!("-artifact_prefix={}/", artifacts.display()))
        .current_dir(root())
        .status()
        .with_context(|| format!("cannot start the fuzzer for {target}"))?;

    let mut saved = fs::read_dir(&artifacts)?.collect::<Result<Vec<_>, _>>()?;
    saved.retain(|file| !file.file_name().to_string_lossy().starts_with("slow-unit-"));
    Ok(saved.iter().map(fs::DirEntry::path).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_target_has_its_files() {
        let programs = FORMATS.iter().map(|name| format!("{FOLDER}/targets/{name}.rs"));
        let sources = SOURCES.iter().map(|(_, package, file)| format!("{package}/{file}"));
        for path in programs.chain(sources) {
            assert!(root().join(&path).is_file(), "{path}");
        }
    }
}
