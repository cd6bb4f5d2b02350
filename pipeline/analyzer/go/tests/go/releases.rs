//! The conformance servers at other versions of their libraries.

use std::fs;

use mcp_passport_analyzer_testkit::{conformance, folder::read_package};
use serde_json::{Map, Value as Json};

use crate::{analyze, data};

/// Applies `[pointer, value]`, or `[pointer]` for a field that is absent.
fn apply(recording: &mut Json, change: &Json) {
    let (owner, key) = change[0].as_str().unwrap().rsplit_once('/').unwrap();
    let key = key.replace("~1", "/").replace("~0", "~");
    match (recording.pointer_mut(owner).unwrap(), change.get(1).cloned()) {
        (Json::Array(items), Some(value)) => items[key.parse::<usize>().unwrap()] = value,
        (Json::Object(fields), Some(value)) => {
            fields.insert(key, value);
        }
        (owner, _) => {
            owner.as_object_mut().unwrap().remove(&key);
        }
    }
}

#[test]
fn servers_match_their_recordings_at_other_versions() {
    let mut faults = Vec::new();
    let mut count = 0;
    for case in fs::read_dir(data("conformance")).unwrap().flatten() {
        let original = read_package(&case.path());
        let Some(releases) = original.text("releases.json") else { continue };
        for (pins, changes) in serde_json::from_str::<Map<String, Json>>(releases).unwrap() {
            let mut recording: Json =
                serde_json::from_str(original.text("recording.json").unwrap()).unwrap();
            changes.as_array().unwrap().iter().for_each(|change| apply(&mut recording, change));
            let required: String =
                pins.split(' ').map(|pin| format!("require {}\n", pin.replace('@', " "))).collect();
            let mut package = original.clone();
            let manifest = format!("{}\n{required}", original.text("go.mod").unwrap());
            package.files.insert("go.mod".to_owned(), manifest.as_bytes().into());
            faults.extend(conformance::compare(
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
