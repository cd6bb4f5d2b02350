//! The body of the analyzer's `inspect` example.

use std::collections::BTreeSet;
use std::path::Path;

use mcp_passport_analyzer_engine::{Package, Report, needs_content};
use mcp_passport_unpack::{self as unpack, Unpacked};
use serde_json::json;

use crate::Analyze;

/// Prints a JSON line for each package at the paths on the command line. Dependencies are looked
/// for, by name alone, among the packages of one argument: `ARCHIVE_OR_FOLDER[,DEPENDENCY...]`.
pub fn inspect(analyze: Analyze) {
    for argument in std::env::args().skip(1) {
        let mut paths = argument.split(',').map(read);
        let mut packages = paths.next().unwrap_or_default();
        let subjects = packages.len();
        packages.extend(paths.flatten());
        for package in &packages[..subjects] {
            let report = with_dependencies(analyze, package, &packages);
            println!("{}", json!({ "input": argument, "name": package.name, "report": report }));
        }
    }
}

fn read(path: &str) -> Vec<Package> {
    let options = unpack::Options { needs_content, should_stop: &|| false, exclude: &[] };
    let package = |Unpacked { ecosystem, name, version, files, problem, .. }| {
        if let Some(problem) = problem {
            eprintln!("{name}: {}", problem.reason);
        }
        Package { ecosystem, name, version, files }
    };
    unpack::path(Path::new(path), options)
        .expect("nothing stops the reading")
        .into_iter()
        .map(package)
        .collect()
}

fn with_dependencies(analyze: Analyze, subject: &Package, at_hand: &[Package]) -> Report {
    let mut given = BTreeSet::new();
    loop {
        let dependencies: Vec<Package> =
            given.iter().map(|&index: &usize| at_hand[index].clone()).collect();
        let report = analyze(subject, &dependencies);
        given.extend(report.needs.iter().filter_map(|need| {
            at_hand.iter().position(|package| {
                package.ecosystem == need.ecosystem && package.name == need.name
            })
        }));
        if given.len() == dependencies.len() {
            return report;
        }
    }
}
