use std::io::{Cursor, Write};

use mcp_passport_mock_registry::World;
use mcp_passport_store::snapshot::{AdvisoryRow, Snapshot};
use serde_json::{Value as Json, json};

use super::{configure, fired, npx, run, scan};
use crate::registries::Setup;
use crate::support::{Scratch, serve, tool};

fn record(id: &str, package: &str, events: Json) -> Json {
    let ranges = json!([{"type": "SEMVER", "events": events}]);
    let affected = json!([{"package": {"ecosystem": "npm", "name": package}, "ranges": ranges}]);
    json!({"id": id, "modified": "2026-01-01T00:00:00Z", "summary": "A flaw", "affected": affected})
}

fn flaw() -> Json {
    let mut flaw = record("GHSA-1", "tides", json!([{"introduced": "0"}, {"fixed": "1.10.0"}]));
    flaw["aliases"] = json!(["CVE-1"]);
    flaw["severity"] =
        json!([{"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:N/A:N"}]);
    flaw
}

fn zipped(records: &[Json]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for record in records {
        let name = format!("{}.json", record["id"].as_str().unwrap());
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(record.to_string().as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn dataset() -> Scratch {
    let scratch = Scratch::new();
    for version in ["1.9.0", "1.10.0"] {
        scratch.npm_server(
            &format!("in/{version}.tgz"),
            "tides",
            version,
            &json!([tool("high", "Tells.")]),
        );
    }
    scratch.text(&["sync", "--from", "in"]);
    scratch
}

fn rows(scratch: &Scratch) -> Vec<AdvisoryRow> {
    let snapshot = Snapshot::open(&scratch.path("snapshots/latest")).unwrap().unwrap();
    snapshot.rows().unwrap().map(Result::unwrap).collect()
}

#[test]
fn an_advisory_reaches_every_output_of_the_release_that_it_applies_to() {
    let scratch = dataset();
    assert!(scratch.text(&["show", "tides"]).contains("advisories were not checked"));
    let mut twin =
        record("OTHER-1", "tides", json!([{"introduced": "1.0.0"}, {"last_affected": "1.9.0"}]));
    twin["aliases"] = json!(["CVE-1"]);
    let malware = record("MAL-1", "gone", json!([{"introduced": "0"}]));
    scratch.write("osv/deep/flaw.json", flaw().to_string());
    scratch.write("osv/more.zip", zipped(&[twin, malware]));
    scratch.text(&["sync", "--advisories", "osv"]);

    let [row] = &rows(&scratch)[..] else { panic!() };
    assert_eq!(
        (&*row.version, &*row.id, row.severity.as_deref()),
        ("1.9.0", "GHSA-1", Some("high"))
    );
    assert_eq!(
        (row.aliases.join(" "), row.fixed_in.as_deref()),
        ("CVE-1 OTHER-1".into(), Some("1.10.0"))
    );
    assert_eq!(scratch.passports("")["tides"]["advisories"][0]["releases"], json!(["1.9.0"]));
    for command in [
        "show tides@V",
        "show tides@V --json",
        "export-config tides@V",
        "export-sbom tides@V",
        "export-sbom tides@V --format spdx",
        "check pkg:npm/tides@V",
        "check in/V.tgz -f sarif",
    ] {
        for (version, applies) in [("1.9.0", true), ("1.10.0", false)] {
            let ran = run(&scratch, &command.replace('V', version));
            assert_eq!(
                (ran.stdout + &ran.stderr).contains("GHSA-1"),
                applies,
                "{command} {version}"
            );
        }
    }
    assert!(
        scratch
            .text(&["show", "tides@1.9.0"])
            .contains("the nearest release without these is 1.10.0")
    );
    assert!(
        std::fs::read_to_string(scratch.path("reports/ecosystem-audit.md"))
            .unwrap()
            .contains("An advisory, which is")
    );
    configure(
        &scratch,
        json!({
            "old": npx("tides@1.9.0"), "older": npx("tides@0.1.0"), "fixed": npx("tides@1.10.0"),
            "latest": npx("tides"), "malware": npx("gone"),
        }),
    );
    assert_eq!(fired(&scan(&scratch, "--json").json(2), "advisory"), ["malware", "old", "older"]);
}

#[test]
fn a_record_stays_until_a_later_one_withdraws_it() {
    let scratch = dataset();
    scratch.write("first.zip", zipped(&[flaw()]));
    scratch.text(&["sync", "--advisories", "first.zip"]);
    std::fs::remove_dir_all(scratch.path("data/work")).unwrap();
    scratch.text(&["sync", "--from", "in"]);
    assert_eq!(rows(&scratch).len(), 1);
    let mut withdrawn = flaw();
    (withdrawn["withdrawn"], withdrawn["modified"]) =
        (json!("2026-02-01T00:00:00Z"), json!("2026-02-01T00:00:00Z"));
    scratch.write("later.json", withdrawn.to_string());
    for source in ["later.json", "first.zip"] {
        scratch.text(&["sync", "--advisories", source]);
        assert_eq!(rows(&scratch), []);
    }
}

#[test]
fn dumps_come_through_the_endpoint_and_a_bad_record_costs_no_other() {
    let scratch = dataset();
    scratch.write("site/ecosystems.txt", "Debian\nnpm\n");
    scratch.write(
        "site/npm/all.zip",
        zipped(&[record("BAD-1", "tides", json!([{"opened": "1"}])), flaw()]),
    );
    let (address, _) = serve(scratch.path("site"));
    assert!(
        scratch.error(&["sync", "--endpoint", &format!("osv={address}")]).contains("BAD-1.json")
    );
    assert_eq!(rows(&scratch).len(), 1);
    assert!(scratch.error(&["sync", "--advisories", "in"]).contains("holds no OSV record"));
}

#[test]
fn a_damaged_table_costs_no_advisory() {
    let scratch = dataset();
    scratch.write("flaw.json", flaw().to_string());
    scratch.text(&["sync", "--advisories", "flaw.json"]);
    let damage = || scratch.write("snapshots/latest/advisory_records.parquet", "PAR1");
    damage();
    scratch.text(&["sync"]);
    assert_eq!(rows(&scratch).len(), 1);

    damage();
    std::fs::remove_dir_all(scratch.path("data/work/advisories")).unwrap();
    assert!(scratch.error(&["sync"]).contains("advisories would be lost"));
    scratch.text(&["sync", "--advisories", "flaw.json"]);
    assert_eq!(rows(&scratch).len(), 1);
}

#[test]
fn an_outage_of_osv_does_not_fail_a_crawl_of_everything() {
    let Setup { scratch, mock: _registries } = Setup::new(World::default());
    let (address, _) = serve(scratch.path("nothing"));
    for (all, status) in [("--all", 0), ("--osv", 1)] {
        let ran = run(&scratch, &format!("sync {all} --endpoint osv={address}"));
        assert!(ran.status == status && ran.stderr.contains("OSV"), "{}", ran.stderr);
    }
}
