//! The front end's tests are data: packages in, reports out.

use std::path::{Path, PathBuf};

use mcp_passport_analyzer_engine::{Outcome, Package, Report};
use mcp_passport_analyzer_rust::READER;
use mcp_passport_analyzer_testkit::{cases, conformance, folder, idioms, oracle};

fn analyze(package: &Package, dependencies: &[Package]) -> Report {
    mcp_passport_analyzer_engine::analyze(&[READER], package, dependencies)
}

fn data(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)
}

#[test]
fn idioms_give_what_the_toolchain_gives() {
    idioms::check_file(analyze, &data("tests/idioms/rust.txt"));
}

#[test]
fn reports_say_what_the_cases_expect() {
    cases::check_folder(analyze, &data("tests/cases"));
}

#[test]
fn servers_match_their_recordings() {
    conformance::check_folder(analyze, &data("tests/conformance"));
}

#[test]
fn the_sample_is_complete() {
    let report = analyze(&folder::read_package(&data("../../../data/samples/seed-swap")), &[]);
    assert_eq!((report.outcome, report.tools.len()), (Outcome::Complete, 3));
}

#[test]
fn what_is_certain_holds_for_every_unknown_input() {
    oracle::check_file(analyze, &data("tests/oracle.txt"));
}

#[test]
fn deep_nesting_is_a_limit_and_no_crash() {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(700), close.repeat(700));
    let json = format!("serde_json::json!({{ \"a\": {} }})", nested("[", "]"));
    for expression in
        [nested("(", ")"), nested("{", "}"), nested("vec![", "]"), nested("-", ""), json]
    {
        let source = format!(
            "struct S; impl rmcp::ServerHandler for S {{ fn list_tools(&self) {{ \
             Ok(rmcp::model::ListToolsResult::with_all_items(vec![rmcp::model::Tool::new(\"a\", \
             \"b\", {expression})])) }} }} fn main() {{ S.serve(rmcp::transport::stdio()); }}"
        );
        let manifest = "[package]\nname = \"deep\"\n[dependencies]\nrmcp = \"3\"";
        let files = [("Cargo.toml", manifest), ("src/main.rs", &source)];
        let files = files.map(|(path, text)| (path.to_owned(), text.as_bytes().into())).into();
        let report =
            analyze(&folder::identify(Package { files, ..Package::default() }, "deep"), &[]);
        let mut gaps = report.gaps.iter().chain(report.tools.iter().flat_map(|tool| &tool.gaps));
        assert!(gaps.any(|gap| gap.cause == "limit"), "{}: {:?}", &expression[..24], report.reason);
    }
}
