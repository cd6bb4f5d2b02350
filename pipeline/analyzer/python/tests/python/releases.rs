//! Each Python conformance server, pinned to other releases, must list what its `releases.json`
//! says.

use std::collections::BTreeMap;
use std::fs;

use mcp_passport_analyzer_testkit::conformance::compare;
use mcp_passport_analyzer_testkit::folder::read_package;
use serde_json::Value as Json;

use crate::{analyze, data};

#[test]
fn python_servers_match_the_recordings_of_other_releases() {
    let root = data("conformance");
    let mut faults = Vec::new();
    let mut count = 0;
    for case in fs::read_dir(root).expect("the conformance folder").flatten() {
        let mut package = read_package(&case.path());
        let Some(releases) = package.files.remove("releases.json") else { continue };
        let releases: BTreeMap<String, Vec<Vec<Json>>> =
            serde_json::from_slice(&releases).expect("changes by pins");
        let recording = package.files.remove("recording.json").expect("a recording");
        let script = package.text("server.py").expect("a script").to_owned();
        let declaration = script
            .lines()
            .find(|line| line.starts_with("# dependencies"))
            .expect("its dependencies");
        for (pins, changes) in releases {
            let mut recording: Json =
                serde_json::from_slice(&recording).expect("a recording is JSON");
            changes.iter().for_each(|change| apply(&mut recording, change));
            let pinned = format!("# dependencies = {}", Json::from_iter(pins.split(' ')));
            package.files.insert(
                "server.py".to_owned(),
                script.replace(declaration, &pinned).as_bytes().into(),
            );
            faults.extend(compare(
                analyze,
                &format!("{} with {pins}", package.name),
                &package,
                &recording,
            ));
            count += 1;
        }
    }
    assert!(count > 0);
    assert!(faults.is_empty(), "{} differences:\n{}", faults.len(), faults.join("\n"));
}

/// A change is a pointer and its new value, or a pointer alone for a field that is absent.
fn apply(recording: &mut Json, change: &[Json]) {
    let pointer = change[0].as_str().expect("a pointer");
    let (parent, key) = pointer.rsplit_once('/').expect("a pointer");
    let key = key.replace("~1", "/").replace("~0", "~");
    match (recording.pointer_mut(parent).expect("a recorded place"), change.get(1)) {
        (Json::Object(fields), Some(value)) => {
            fields.insert(key, value.clone());
        }
        (Json::Object(fields), None) => {
            fields.remove(&key);
        }
        (list, value) => {
            list[key.parse::<usize>().expect("a position")] = value.cloned().unwrap_or_default()
        }
    }
}
