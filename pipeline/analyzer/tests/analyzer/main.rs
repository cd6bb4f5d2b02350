//! The analyzer's tests are data: packages in, reports out.

mod damaged_source;
mod python_language;
mod python_releases;

use std::path::{Path, PathBuf};

use mcp_passport_analyzer::analyze;
use mcp_passport_analyzer_testkit::{cases, conformance, idioms};

fn data(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)
}

#[test]
fn reports_say_what_the_cases_expect() {
    cases::check_folder(analyze, &data("cases"));
}

#[test]
fn javascript_idioms_give_what_node_gives() {
    idioms::check_file(analyze, &data("idioms/javascript.txt"));
}

#[test]
fn python_idioms_give_what_cpython_gives() {
    idioms::check_file(analyze, &data("idioms/python.txt"));
}

#[test]
fn javascript_servers_match_their_recordings() {
    conformance::check_folder(analyze, &data("conformance/javascript"));
}

#[test]
fn python_servers_match_their_recordings() {
    conformance::check_folder(analyze, &data("conformance/python"));
}

#[test]
#[ignore = "needs the bundles that .ci/checks/bundles.sh makes"]
fn bundled_servers_match_their_recordings() {
    let folder = std::env::var_os("BUNDLED_SERVERS").expect("BUNDLED_SERVERS names a folder");
    conformance::check_folder(analyze, Path::new(&folder));
}
