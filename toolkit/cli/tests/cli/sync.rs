use std::fs;
use std::process::Stdio;
use std::time::Instant;

use serde_json::json;

use crate::support::{SAMPLES, Scratch, tool};

fn with_releases(count: usize) -> Scratch {
    let scratch = Scratch::new();
    for n in 0..count {
        let tools =
            json!([tool("shared", "The same everywhere."), tool("own", &format!("Number {n}."))]);
        scratch.npm_server(
            &format!("in/{n}.tgz"),
            &format!("kit-{}", n / 3),
            &format!("1.{n}.0"),
            &tools,
        );
    }
    scratch
}

#[test]
fn workers_folders_and_shards_do_not_change_a_byte() {
    let scratch = with_releases(9);
    scratch.text(&["sync", "--from", "in", "--root", "one", "--workers", "1"]);
    fs::rename(scratch.path("in"), scratch.path("moved")).unwrap();
    scratch.text(&["sync", "--from", "moved", "--root", "two", "--workers", "2"]);
    assert_eq!(scratch.snapshot("one"), scratch.snapshot("two"));

    scratch.text(&["sync", "--from", "moved", "--root", "a", "--shard", "1/2"]);
    scratch.text(&[
        "sync",
        "--from",
        "moved",
        "--root",
        "b",
        "--shard",
        "2/2",
        "--merge",
        "a/snapshots/latest",
    ]);
    assert_ne!(scratch.snapshot("one"), scratch.snapshot("a"));
    assert_eq!(scratch.snapshot("one"), scratch.snapshot("b"));
}

#[test]
fn a_run_killed_at_any_point_ends_the_same() {
    let scratch = with_releases(12);
    let started = Instant::now();
    scratch.text(&["sync", "--from", "in", "--root", "clean"]);
    let whole_run = started.elapsed();
    for tenths in [1, 3, 2, 7, 4, 1, 6, 9, 2, 5] {
        let mut command = scratch.command(&["sync", "--from", "in", "--root", "killed"]);
        let mut process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole_run * tenths / 10);
        process.kill().unwrap();
        process.wait().unwrap();
    }
    scratch.text(&["sync", "--from", "in", "--root", "killed"]);
    assert_eq!(scratch.snapshot("clean"), scratch.snapshot("killed"));
}

#[test]
fn a_spent_budget_says_what_is_left_and_later_runs_finish() {
    let scratch = with_releases(4);
    let hurried = ["sync", "--from", "in", "--workers", "1", "--time-budget", "0.000001"];
    assert!(scratch.text(&hurried).contains("to fetch"));
    assert!((0..40).any(|_| scratch.json(&hurried)["finished"] == true));
    scratch.text(&["sync", "--from", "in", "--root", "clean"]);
    assert_eq!(scratch.snapshot("."), scratch.snapshot("clean"));
}

#[cfg(unix)]
#[test]
fn a_signal_checkpoints_and_exits_0() {
    use std::io::{BufRead, BufReader};
    let scratch = with_releases(90);
    for signal in ["INT", "TERM"] {
        let mut command =
            scratch.command(&["sync", "--from", "in", "--workers", "1", "--root", signal]);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut notes = BufReader::new(process.stderr.take().unwrap());
        notes.read_line(&mut String::new()).unwrap();
        std::process::Command::new("sh")
            .arg("-c")
            .arg(format!("kill -{signal} {}", process.id()))
            .status()
            .unwrap();
        let output = process.wait_with_output().unwrap();
        assert!(
            output.status.success()
                && String::from_utf8_lossy(&output.stdout).contains("Progress is saved")
        );
    }
}

#[test]
fn only_what_changed_is_redone() {
    let scratch = with_releases(3);
    let first = scratch.json(&["sync", "--from", "in"]);
    fs::write(scratch.path("in/0.tgz"), fs::read(scratch.path("in/0.tgz")).unwrap()).unwrap();
    let second = scratch.json(&["sync", "--from", "in"]);
    assert_eq!((&second["extract"]["done"], &second["is_new"]), (&json!(0), &json!(false)));
    assert_eq!(first["dataset_version"], second["dataset_version"]);

    scratch.npm_server("in/new.tgz", "kit-0", "1.10.0", &json!([]));
    assert_eq!(
        scratch.json(&["sync", "--from", "in"])["extract"],
        json!({"done": 1, "reused": 3, "left": 0})
    );
    let passports = scratch.passports(".");
    let versions: Vec<_> =
        passports["kit-0"]["versions"].as_array().unwrap().iter().map(|v| &v["version"]).collect();
    assert_eq!(versions, ["1.10.0", "1.2.0", "1.1.0", "1.0.0"]);
    assert!(
        scratch
            .path("snapshots")
            .join(first["dataset_version"].as_str().unwrap())
            .join("manifest.json")
            .exists()
    );
}

#[test]
fn the_last_snapshot_is_enough_to_go_on_from() {
    let scratch = with_releases(4);
    scratch.text(&["sync", "--from", "in/0.tgz", "in/3.tgz"]);
    fs::remove_dir_all(scratch.path("data")).unwrap();
    scratch.text(&["sync", "--from", "in/1.tgz", "in/2.tgz"]);
    scratch.text(&["sync", "--from", "in", "--root", "clean"]);
    assert_eq!(scratch.snapshot("."), scratch.snapshot("clean"));
}

#[test]
fn other_bytes_under_one_version_are_recorded() {
    let scratch = with_releases(1);
    scratch.text(&["sync", "--from", "in"]);
    let digest = scratch.passports(".")["kit-0"]["versions"][0]["artifact_digest"].clone();
    scratch.npm_server("in/0.tgz", "kit-0", "1.0.0", &json!([tool("own", "Changed.")]));
    scratch.text(&["sync", "--from", "in"]);
    assert_eq!(scratch.passports(".")["kit-0"]["versions"][0]["other_digests"], json!([digest]));

    scratch.npm_server("in/twin.tgz", "kit-0", "1.0.0", &json!([]));
    assert_eq!(
        scratch.json(&["sync", "--from", "in", "--root", "both"])["row_counts"]["quarantine"],
        1
    );
}

#[test]
fn a_bad_package_costs_only_itself() {
    let scratch = with_releases(1);
    scratch.write("in/broken-2.0.0.tgz", "not an archive");
    scratch.npm_server("in/unnamable.tgz", "../up", "1.0.0", &json!([]));
    scratch.write("in/python/pyproject.toml", "[project]\nname = 'kit-0'\nversion = '1'");
    assert_eq!(scratch.json(&["sync", "--from", "in"])["row_counts"]["quarantine"], 1);
    let passports = scratch.passports(".");
    assert_eq!(
        passports.as_object().unwrap().keys().collect::<Vec<_>>(),
        ["broken", "kit-0", "pkg:pypi/kit-0"]
    );
    assert_eq!(passports["broken"]["versions"][0]["status"], "failed");
    assert_eq!(passports["broken"]["versions"][0]["toolset_contract_hash"], json!(null));
    assert_eq!(passports["pkg:pypi/kit-0"]["aliases"], json!(["python"]));
}

#[test]
fn a_damaged_bundle_is_made_again() {
    let scratch = with_releases(1);
    scratch.text(&["sync", "--from", "in"]);
    let folder =
        fs::read_dir(scratch.path("data/work/bundles")).unwrap().next().unwrap().unwrap().path();
    fs::write(fs::read_dir(folder).unwrap().next().unwrap().unwrap().path(), "torn").unwrap();
    fs::remove_dir_all(scratch.path("data/work/extract")).unwrap();
    let summary = scratch.json(&["sync", "--from", "in"]);
    assert_eq!((&summary["finished"], &summary["is_new"]), (&json!(true), &json!(false)));
}

#[test]
fn a_run_that_cannot_do_its_job_says_why() {
    let scratch = with_releases(1);
    scratch.write("empty/notes.txt", "");
    assert!(scratch.error(&["sync", "--from", "missing"]).contains("cannot read missing"));
    assert!(scratch.error(&["sync", "--from", "empty"]).contains("does not hold"));
    let lock = fs::File::open(scratch.path("data/work/lock")).unwrap();
    lock.lock().unwrap();
    assert!(scratch.error(&["sync", "--from", "in"]).contains("another run"));
    lock.unlock().unwrap();
    scratch.write("data/work/crawl/checkpoint.json", r#"{"format_version": 99}"#);
    assert!(scratch.error(&["sync", "--from", "in"]).contains("format version 99"));
}

#[test]
fn with_no_source_a_first_run_reads_the_samples() {
    let scratch = Scratch::new();
    scratch.text(&["sync", "--root", "embedded"]);
    scratch.text(&["sync", "--root", "named", "--from", SAMPLES]);
    assert_eq!(scratch.snapshot("embedded"), scratch.snapshot("named"));
}
