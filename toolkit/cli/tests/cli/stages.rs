//! What needs a hand on the files between two stages.

use mcp_passport_extract::worker::{Answer, Limits, Workers};
use mcp_passport_store::bundle::Bundle;
use mcp_passport_store::checkpoint::{Checkpoint, CheckpointWriter, Inputs};
use mcp_passport_store::snapshot::{QuarantineRow, Snapshot};
use mcp_passport_store::table::Row;
use mcp_passport_store::work::{CANONICALIZE, Contract, Definition, EXTRACT, Extracted};
use mcp_passport_store::{Budget, JsonText, Layout};
use serde_json::{Value as Json, json};

use crate::support::{BINARY, Scratch, tool};

fn edit<R: Row>(scratch: &Scratch, stage: &str, mut change: impl FnMut(&mut R)) {
    let checkpoint = Checkpoint::open(&Layout(scratch.path(".")), stage).unwrap();
    let writer = CheckpointWriter::new(checkpoint.clone(), Inputs::new());
    for mut row in checkpoint.rows::<R>().unwrap().1.map(Result::unwrap) {
        change(&mut row);
        writer.push(row).unwrap();
    }
    writer.close(true).unwrap();
}

/// A dataset of one package, whose release `1.N.0` has the N-th of these tool lists.
fn with_reports(lists: &[Vec<Json>], flags: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    (0..lists.len()).for_each(|n| {
        scratch.npm_server(&format!("in/{n}.tgz"), "kit", &format!("1.{n}.0"), &json!([]))
    });
    scratch.text(&["sync", "--from", "in"]);
    edit(&scratch, EXTRACT, |row: &mut Extracted| {
        let list = &lists[row.key.split('.').nth(1).unwrap().parse::<usize>().unwrap()];
        let tools: Json = list
            .iter()
            .map(|tool| json!({"definition": tool, "evidence": {"method": "evaluated"}}))
            .collect();
        row.report =
            JsonText::of(&json!({ "outcome": "complete", "tools": tools, "analyzer_version": 1 }));
    });
    scratch.text(&[&["sync"], flags].concat());
    scratch
}

fn quarantine(scratch: &Scratch) -> Vec<String> {
    let snapshot = Snapshot::open(&scratch.path("snapshots/latest")).unwrap().unwrap();
    snapshot.rows::<QuarantineRow>().unwrap().map(|row| row.unwrap().reason).collect()
}

#[test]
fn a_tool_whose_hash_is_wrong_is_quarantined_and_the_rest_go_on() {
    let scratch =
        with_reports(&[vec![tool("good", "A."), tool("bad", "B.")], vec![tool("good", "A.")]], &[]);
    edit(&scratch, CANONICALIZE, |row: &mut Definition| {
        if row.definition.0.contains("bad") {
            row.contract_hash = Some(row.canonical_hash.clone());
        }
    });
    scratch.text(&["sync"]);
    assert_eq!(quarantine(&scratch), ["contract_hash does not match the definition"]);
    let versions = &scratch.passports(".")["kit"]["versions"];
    assert_eq!(
        (&versions[0]["status"], &versions[1]["status"]),
        (&json!("complete"), &json!("partial"))
    );
    assert_eq!(versions[1]["same_tools_as"], versions[0]["version"]);
    assert_eq!(versions[1]["toolset_contract_hash"], json!(null));
}

#[test]
fn a_contract_that_claims_too_much_is_quarantined() {
    let scratch = with_reports(&[vec![tool("a", "A.")]], &[]);
    edit(&scratch, CANONICALIZE, |row: &mut Contract| {
        row.record.0 = row.record.0.replace("evaluated", "readme")
    });
    scratch.text(&["sync"]);
    assert_eq!(quarantine(&scratch), [r#"the tool "a" is marked complete, and is not"#]);
    let status = || scratch.passports(".")["kit"]["versions"][0]["status"].take();
    assert_eq!(status(), "complete", "the sound result stays");
    std::fs::remove_dir_all(scratch.path("snapshots")).unwrap();
    scratch.text(&["sync"]);
    assert_eq!(status(), "failed");
}

#[test]
fn older_toolsets_are_listed_by_hash_and_kept_whole_in_parquet() {
    let lists = ["Oldest.", "Middle.", "Newest.", "Newest."].map(|text| vec![tool("a", text)]);
    let scratch = with_reports(&lists, &["--full-toolsets", "2"]);
    let versions = scratch.passports(".")["kit"]["versions"].take();
    let spelled: Vec<_> = versions
        .as_array()
        .unwrap()
        .iter()
        .map(|v| v["tool_signatures"][0]["description"].as_str())
        .collect();
    assert_eq!(spelled, [Some("Newest."), None, Some("Middle."), None]);
    assert_eq!(versions[1]["same_tools_as"], "1.3.0");
    let bare = ["show", "kit@1.2.0", "--catalog", "snapshots/latest/passports.json.gz"];
    assert!(scratch.text(&bare).contains("Newest."));
    assert!(versions[3]["tool_hashes"][0]["contract_hash"].is_string());

    std::fs::remove_dir_all(scratch.path("data")).unwrap();
    assert_eq!(scratch.json(&["sync"])["row_counts"]["tools"], 3);
    assert_eq!(
        scratch.passports(".")["kit"]["versions"][3]["tool_signatures"][0]["description"],
        "Oldest."
    );
}

#[test]
fn a_worker_that_passes_a_limit_fails_one_release_and_is_replaced() {
    let bundle = |size| {
        let mut compressed = Vec::new();
        let files = [("data.txt".into(), vec![b'x'; size].into())].into();
        Bundle { files, ..Bundle::default() }.compress(&mut compressed).unwrap();
        compressed
    };
    let reason = |workers: &Workers, bundle: &Vec<u8>, copies| match workers
        .analyze(std::iter::repeat_n(bundle.clone(), copies), &Budget::default())
        .unwrap()
    {
        Answer::Report(report) => report.parse().unwrap().reason.unwrap_or_default(),
        other => panic!("{other:?}"),
    };
    let large = bundle(8 << 20);
    let workers = Workers::with(BINARY.into(), Limits { resident_mib: 64, ..Limits::default() });
    assert_eq!(reason(&workers, &large, 40), "analysis needs more than 64 MiB of memory");
    assert!(!reason(&workers, &bundle(1), 1).contains("memory"));
    let workers = Workers::with(BINARY.into(), Limits { cpu_milliseconds: 0, ..Limits::default() });
    assert!(reason(&workers, &large, 40).contains("of CPU"));
}
