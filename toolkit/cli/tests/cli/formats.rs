//! What a release stored must open in every later one. `tests/fixtures/dataset-format-N/` is never
//! edited.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;

use mcp_passport_store::{checkpoint, snapshot};
use parquet::file::reader::{FileReader, SerializedFileReader};
use serde_json::Value as Json;

use crate::support::{Scratch, files_below};

fn fixture(version: u32) -> Scratch {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(format!("tests/fixtures/dataset-format-{version}"));
    assert!(
        folder.exists(),
        "format {version} needs its fixture: the inputs, data/work and snapshots/latest of a sync"
    );
    let scratch = Scratch::new();
    for file in files_below(&folder) {
        scratch
            .write(file.strip_prefix(&folder).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
    }
    scratch
}

fn add_keys(value: &Json, path: String, shape: &mut BTreeSet<String>) {
    match value {
        Json::Object(fields) => {
            fields.iter().for_each(|(key, value)| add_keys(value, format!("{path}/{key}"), shape))
        }
        Json::Array(items) => {
            items.iter().for_each(|item| add_keys(item, format!("{path}/*"), shape))
        }
        Json::Null => {}
        Json::Bool(_) => _ = shape.insert(format!("{path}: boolean")),
        Json::Number(_) => _ = shape.insert(format!("{path}: number")),
        Json::String(_) => _ = shape.insert(format!("{path}: string")),
    }
}

/// Every column and key below a root, with its type.
fn shape(scratch: &Scratch, root: &str) -> BTreeSet<String> {
    let mut shape = BTreeSet::new();
    add_keys(&scratch.passports(root), "passports".into(), &mut shape);
    let root = scratch.path(root);
    for file in
        ["data/work", "snapshots/latest"].iter().flat_map(|folder| files_below(&root.join(folder)))
    {
        let name = file
            .strip_prefix(&root)
            .unwrap()
            .to_string_lossy()
            .replace(|c: char| c.is_ascii_digit(), "");
        if name.ends_with(".json") {
            add_keys(&serde_json::from_slice(&fs::read(&file).unwrap()).unwrap(), name, &mut shape);
        } else if name.ends_with(".parquet") {
            let table = SerializedFileReader::new(File::open(&file).unwrap()).unwrap();
            shape.extend(table.metadata().file_metadata().schema_descr().columns().iter().map(
                |column| {
                    format!(
                        "{name}/{}: {} {}",
                        column.path(),
                        column.physical_type(),
                        column.converted_type()
                    )
                },
            ));
        }
    }
    shape
}

#[test]
fn every_stored_format_opens_whole() {
    for version in 1..=snapshot::FORMAT_VERSION.max(checkpoint::FORMAT_VERSION) {
        let stored = fixture(version).passports(".");
        for lost in ["data", "snapshots"] {
            let scratch = fixture(version);
            assert!(scratch.text(&["show", "fixture-mcp@1.0.0"]).contains("look"));
            fs::remove_dir_all(scratch.path(lost)).unwrap();
            let output = scratch.run(&["sync"]);
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success() && !said.contains("note:"), "{said}");
            for (at, release) in
                stored["fixture-mcp"]["versions"].as_array().unwrap().iter().enumerate()
            {
                let now = &scratch.passports(".")["fixture-mcp"]["versions"][at];
                for key in ["version", "toolset_contract_hash", "artifact_digest", "instructions"] {
                    assert_eq!(now[key], release[key], "format {version} without {lost}: {key}");
                }
            }
        }
    }
}

#[test]
fn an_index_of_the_first_release_is_searched_without_its_source() {
    let scratch = fixture(1);
    fs::remove_file(scratch.path("snapshots/latest/passports.json.gz")).unwrap();
    for catalog in ["snapshots/latest", "snapshots/latest/catalog.idx"] {
        let hits = scratch.json(&["search", "looking", "--registry", "npm", "--catalog", catalog]);
        assert_eq!(hits[0]["package_name"], "fixture-mcp");
    }
}

#[test]
fn nothing_is_removed_or_retyped_within_a_format_version() {
    let formats = [("data", checkpoint::FORMAT_VERSION), ("snapshots", snapshot::FORMAT_VERSION)];
    for (folder, version) in formats {
        let scratch = fixture(version);
        scratch.text(&["sync", "--from", "in", "--root", "fresh"]);
        let mut stored = shape(&scratch, ".");
        stored.retain(|entry| entry.starts_with("data") == (folder == "data"));
        assert!(stored.len() > 100);
        assert_eq!(
            Vec::from_iter(stored.difference(&shape(&scratch, "fresh"))),
            [""; 0],
            "raise FORMAT_VERSION, and add its fixture"
        );
    }
}
