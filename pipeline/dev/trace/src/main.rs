//! Shows how the analyzer evaluates a package. `cargo xtask trace` starts it, as
//! `mcp-passport-trace text|json PATH [DEPENDENCY...]`.
//!
//! It builds without the stages and reads the models from disk, which makes it the quick way to
//! work on a model.

#![allow(clippy::print_stderr, clippy::print_stdout, reason = "a tool for developers")]

mod events;
mod report;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mcp_passport_analyzer::{Need, Package, Report, analyze_observed, needs_content};
use mcp_passport_model::text::visible;
use mcp_passport_unpack::{self as unpack, Unpacked};
use serde_json::json;

fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let is_json = arguments.next().is_some_and(|format| format == Path::new("json"));
    let mut packages = read(&arguments.next().context("name a package's path")?)?;
    let subjects = packages.len();
    for path in arguments {
        packages.extend(read(&path)?);
    }
    let show = |lines: Vec<String>| {
        if !is_json {
            lines.iter().for_each(|line| print(&visible(line)));
        }
    };
    for package in &packages[..subjects] {
        show(vec![format!("Package {} {} ({})", package.name, package.version, package.ecosystem)]);
        let report = analyze(package, &packages, &show);
        show(report::lines(&report));
        if is_json {
            print(&json!({ "name": package.name, "report": report }).to_string());
        }
    }
    Ok(())
}

/// A reader that has left, such as `head`, is no error.
fn print(line: &str) {
    _ = writeln!(std::io::stdout(), "{line}");
}

fn read(path: &Path) -> Result<Vec<Package>> {
    path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    let options = unpack::Options { needs_content, should_stop: &|| false, exclude: &[] };
    let mut packages = Vec::new();
    for Unpacked { ecosystem, name, version, files, problem, .. } in unpack::path(path, options)? {
        match problem {
            Some(problem) => eprintln!("{}", visible(&format!("{name}: {}", problem.reason))),
            None => packages.push(Package { ecosystem, name, version, files }),
        }
    }
    ensure!(!packages.is_empty(), "{} holds no package that can be evaluated", path.display());
    Ok(packages)
}

/// Analyses again for as long as the report asks for more of the packages at hand.
fn analyze(subject: &Package, at_hand: &[Package], show: &(impl Fn(Vec<String>) + Sync)) -> Report {
    let position = |need: &Need| {
        at_hand
            .iter()
            .position(|package| package.ecosystem == need.ecosystem && package.name == need.name)
    };
    let mut supplied = BTreeSet::new();
    let mut dependencies = Vec::new();
    loop {
        let report = analyze_observed(subject, &dependencies, &|event| show(events::lines(&event)));
        supplied.extend(report.needs.iter().filter_map(position));
        if supplied.len() == dependencies.len() {
            return report;
        }
        dependencies = supplied.iter().map(|&index| at_hand[index].clone()).collect();
        let names: Vec<_> = dependencies.iter().map(|package| package.name.as_str()).collect();
        show(vec![format!("Again, with the source of {}", names.join(", "))]);
    }
}

/// Such as ` at index.js:3`, or nothing for code in a model.
fn at(file: Option<&str>, line: Option<u32>) -> String {
    match (file, line) {
        (Some(file), Some(line)) => format!(" at {file}:{line}"),
        (Some(file), None) => format!(" in {file}"),
        (None, _) => String::new(),
    }
}
