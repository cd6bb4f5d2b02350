//! Syncs the same archives with two builds, and lists what their passports say differently.

mod build;
mod differences;

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf, absolute};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use flate2::read::MultiGzDecoder;
use serde_json::{Map, Value as Json};

use crate::process::{Run, command, root, target_folder};

/// Keys of a release that name the analyzer, and say nothing about the package.
const ANALYZER_KEYS: &[&str] = &["analyzer_version"];

type Passports = Map<String, Json>;

#[derive(clap::Args)]
pub struct Args {
    /// An mcp-passport binary, or a git revision to build
    old: String,
    /// The same, for the other side
    new: String,
    /// Archives or source trees, or folders of them
    #[arg(required = true)]
    archives: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    for path in &args.archives {
        ensure!(path.exists(), "{} does not exist", path.display());
    }
    let old_binary = binary(&args.old)?;
    let new_binary = binary(&args.new)?;
    let old = sync(&old_binary, &args.archives)?;
    let new = sync(&new_binary, &args.archives)?;

    let changed = differences::by_package(&old, &new);
    for (package, lines) in &changed {
        println!("{package}");
        lines.iter().for_each(|line| println!("  {line}"));
    }
    let total = old.len() + new.keys().filter(|name| !old.contains_key(*name)).count();
    println!("{} of {total} passports differ", changed.len());
    Ok(if changed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn binary(side: &str) -> Result<PathBuf> {
    if Path::new(side).is_file() {
        return Ok(absolute(side)?);
    }
    build::revision(&root(), side, &target_folder().join("compare"))
}

fn sync(binary: &Path, archives: &[PathBuf]) -> Result<Passports> {
    let scratch = tempfile::tempdir()?;
    command(binary)
        // By default only the newest releases keep their tools in full.
        .args(["sync", "--full-toolsets", "1000000", "--root"])
        .arg(scratch.path())
        .arg("--from")
        .args(archives)
        .read()?;
    let file = File::open(scratch.path().join("snapshots/latest/passports.json.gz"))
        .with_context(|| format!("{} wrote no snapshot", binary.display()))?;
    let mut document: Json = serde_json::from_reader(BufReader::new(MultiGzDecoder::new(file)))?;
    let mut passports: Passports = serde_json::from_value(document["passports"].take())?;
    ensure!(!passports.is_empty(), "{} found no package in the archives", binary.display());
    passports.values_mut().for_each(forget_analyzer);
    Ok(passports)
}

fn forget_analyzer(passport: &mut Json) {
    let releases = passport["versions"].as_array_mut().into_iter().flatten();
    for release in releases.filter_map(Json::as_object_mut) {
        release.retain(|key, _| !ANALYZER_KEYS.contains(&key.as_str()));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn only_a_release_s_own_analyzer_keys_are_ignored() {
        let schema = json!({ "analyzer_version": {} });
        let mut passport = json!({ "versions": [
            { "analyzer_version": 3, "schema": schema },
        ] });
        super::forget_analyzer(&mut passport);
        assert_eq!(passport, json!({ "versions": [{ "schema": schema }] }));
    }
}
