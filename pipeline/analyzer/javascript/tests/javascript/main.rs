//! The front end's tests are data: packages in, reports out.

use std::path::{Path, PathBuf};

use mcp_passport_analyzer_engine::{Package, Report};
use mcp_passport_analyzer_javascript::READER;
use mcp_passport_analyzer_testkit::{cases, conformance, idioms, oracle};

fn analyze(package: &Package, dependencies: &[Package]) -> Report {
    mcp_passport_analyzer_engine::analyze(&[READER], package, dependencies)
}

fn data(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)
}

#[test]
fn reports_say_what_the_cases_expect() {
    cases::check_folder(analyze, &data("cases"));
}

#[test]
fn idioms_give_what_node_gives() {
    idioms::check_file(analyze, &data("idioms/javascript.txt"));
}

#[test]
fn servers_match_their_recordings() {
    conformance::check_folder(analyze, &data("conformance"));
}

#[test]
#[ignore = "needs the bundles that `cargo xtask check bundles` makes"]
fn bundled_servers_match_their_recordings() {
    let folder = std::env::var_os("BUNDLED_SERVERS").expect("BUNDLED_SERVERS names a folder");
    conformance::check_folder(analyze, Path::new(&folder));
}

#[test]
fn what_is_certain_holds_for_every_unknown_input() {
    oracle::check_file(analyze, &data("oracle.txt"));
}
