//! What `compile` publishes, and fetching it from elsewhere.

use std::fs;

use mcp_passport_store::snapshot::TABLES;
use mcp_passport_store::table::Column;
use serde_json::json;

use crate::support::{Scratch, serve, tool};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn with_snapshot() -> Scratch {
    let scratch = Scratch::new();
    scratch.npm_server("in/1.tgz", "kit", "1.0.0", &json!([tool("a", ""), tool("<b>", "")]));
    scratch.npm_server("in/2.tgz", "kit", "1.0.1", &json!([tool("a", "")]));
    scratch.npm_server("in/3.tgz", "copy", "1.0.0", &json!([tool("a", "")]));
    scratch.write("in/broken.tgz", "");
    scratch.text(&["sync", "--from", "in", "--root", "site"]);
    scratch
}

#[test]
fn the_audit_counts_what_the_snapshot_holds() {
    let scratch = with_snapshot();
    let audit = fs::read_to_string(scratch.path("site/reports/ecosystem-audit.md")).unwrap();
    let lines = [
        "[3 packages](catalog/index.html#chart=total&figure=all) in 4 releases",
        "=complete) | 2 | 66.7% |",
        "=failed) | 1 | 33.3% |",
        "=a%20breaking%20change) | 1 | 100.0% |",
        r"| [tool \<b\>: removed](catalog/index.html#server=pkg:npm/kit&release=1.0.1&change=",
        "| high | breaking | 1.0.0 → 1.0.1 |  | breaking in patch |",
        "| 2 | [copy, kit](",
    ];
    lines.iter().for_each(|line| assert!(audit.contains(line), "{line}\n{audit}"));
    assert!(
        fs::read_to_string(scratch.path("site/reports/ecosystem-audit.html"))
            .unwrap()
            .contains("tool &lt;b&gt;: removed")
    );
}

#[test]
fn many_flagged_changes_do_not_crowd_out_a_breaking_one() {
    let scratch = Scratch::new();
    for number in 0..20 {
        let name = format!("kit-{number:02}");
        let first = json!([tool("a", "Adds."), tool("b", "Adds."), tool("gone", "")]);
        let mut second = vec![tool("a", "Adds secretly."), tool("b", "Adds secretly.")];
        second.extend((number != 19).then(|| tool("gone", "")));
        scratch.npm_server(&format!("in/{name}-1.tgz"), &name, "1.0.0", &first);
        scratch.npm_server(&format!("in/{name}-2.tgz"), &name, "2.0.0", &json!(second));
    }
    scratch.text(&["sync", "--from", "in"]);
    let audit = fs::read_to_string(scratch.path("reports/ecosystem-audit.md")).unwrap();
    assert!(audit.contains("| high | textual |"), "{audit}");
    assert!(audit.contains("| medium | breaking |"), "{audit}");
}

#[test]
fn update_installs_only_what_matches_its_manifest() {
    let scratch = with_snapshot();
    let (address, _) = serve(scratch.path("site/snapshots"));
    let url = format!("{address}/latest");
    assert!(scratch.error(&["update"]).contains("--url"));
    assert_eq!(scratch.json(&["update", "--url", &url])["is_new"], true);
    assert_eq!(scratch.json(&["update"])["is_new"], false);
    assert_eq!(
        scratch.json(&["show", "kit"]),
        scratch.json(&["show", "kit", "--catalog", &format!("{url}/passports.json.gz")])
    );

    scratch.write("site/snapshots/latest/tools.parquet", "tampered");
    assert!(
        scratch
            .error(&["update", "--url", &url, "--root", "fresh"])
            .contains("tools.parquet does not match")
    );
    assert_eq!(fs::read_dir(scratch.path("fresh/snapshots")).unwrap().count(), 0);
    let manifest = fs::read_to_string(scratch.path("site/snapshots/latest/manifest.json")).unwrap();
    scratch.write(
        "site/snapshots/latest/manifest.json",
        manifest.replace("tools.parquet", "../tools.parquet"),
    );
    assert!(scratch.error(&["update"]).contains("unsafe name"));
}

fn dictionary_rows(prefix: &str, columns: &[Column]) -> String {
    let rows = columns.iter().map(|Column { name, kind, nullable, doc }| {
        let null = if *nullable { " or null" } else { "" };
        let fields = dictionary_rows(&format!("{prefix}{name}."), kind.fields());
        format!("| `{prefix}{name}` | {kind}{null} |{doc} |\n{fields}")
    });
    rows.collect()
}

#[test]
fn the_data_dictionary_is_that_of_the_tables() {
    let mut page = String::from(
        "# Data dictionary\n\nThe Parquet tables of a snapshot. Generated from `pipeline/store/src/snapshot/tables.rs`.\n",
    );
    for (table, about, columns) in TABLES {
        page += &format!(
            "\n## {table}\n\n{}\n\n| Column | Type | Meaning |\n|---|---|---|\n",
            about.trim()
        );
        page += &dictionary_rows("", columns);
    }
    assert_generated("docs/data-dictionary.md", &page);
}

#[test]
fn the_datasheet_has_the_measured_accuracy() {
    let benchmarks = fs::read_to_string(format!("{ROOT}/docs/benchmarks.md")).unwrap();
    let is_wanted = |table: &&str| {
        ["| Measure | Meaning", "| Servers | Named"].iter().any(|it| table.starts_with(it))
    };
    let tables = Vec::from_iter(benchmarks.split("\n\n").filter(is_wanted));
    assert!(tables.len() >= 3);
    assert_generated("stages/compile/documents/accuracy.md", &(tables.join("\n\n") + "\n"));
}

/// `UPDATE_DOCS=1 cargo test` writes the file.
fn assert_generated(name: &str, text: &str) {
    let file = format!("{ROOT}/{name}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&file, text).unwrap();
    }
    assert!(
        fs::read_to_string(file).unwrap() == text,
        "{name} is stale; run UPDATE_DOCS=1 cargo test"
    );
}
