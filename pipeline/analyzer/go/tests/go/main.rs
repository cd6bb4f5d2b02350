//! The front end's tests are data: modules in, reports out.

mod limits;
mod releases;

use std::path::{Path, PathBuf};

use mcp_passport_analyzer_engine::{Package, Report};
use mcp_passport_analyzer_go::READER;
use mcp_passport_analyzer_testkit::{cases, conformance, idioms, oracle};

fn analyze(package: &Package, dependencies: &[Package]) -> Report {
    mcp_passport_analyzer_engine::analyze(&[READER], package, dependencies)
}

fn data(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)
}

#[test]
fn idioms_give_what_the_toolchain_gives() {
    idioms::check_file(analyze, &data("idioms/go.txt"));
}

#[test]
fn reports_say_what_the_cases_expect() {
    cases::check_folder(analyze, &data("cases"));
}

#[test]
fn servers_match_their_recordings() {
    conformance::check_folder(analyze, &data("conformance"));
}

#[test]
fn what_is_certain_holds_for_every_unknown_input() {
    oracle::check_file(analyze, &data("oracle.txt"));
}
