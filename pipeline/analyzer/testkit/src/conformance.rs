//! Each conformance server's report must equal, field for field, what the real libraries listed for
//! it.

use std::fs;
use std::path::Path;

use mcp_passport_analyzer_engine::{CONDITIONAL_EXTRAS, CONDITIONAL_TOOLS, Gap, Item, Package};
use serde_json::{Map, Value as Json};

use crate::Analyze;
use crate::compare::differences;
use crate::folder::read_package;

/// Checks each server in a folder against the `recording.json` beside its source.
pub fn check_folder(analyze: Analyze, root: &Path) {
    let cases: Vec<_> = fs::read_dir(root)
        .expect("the conformance folder")
        .flatten()
        .map(|case| case.path())
        .collect();
    assert!(!cases.is_empty());
    let faults: Vec<String> = cases.iter().flat_map(|case| check(analyze, case)).collect();
    assert!(faults.is_empty(), "{} differences:\n{}", faults.len(), faults.join("\n"));
}

fn check(analyze: Analyze, case: &Path) -> Vec<String> {
    let mut package = read_package(case);
    let recording = package.files.remove("recording.json").expect("a recording");
    let recording: Json = serde_json::from_slice(&recording).expect("a recording is JSON");
    compare(analyze, &case.file_name().unwrap_or_default().to_string_lossy(), &package, &recording)
}

/// Each way in which a package's report differs from a recording.
pub fn compare(analyze: Analyze, name: &str, package: &Package, recording: &Json) -> Vec<String> {
    let report = analyze(package, &[]);
    // A recording shows the default settings alone.
    let is_of_default = |gap: &&Gap| ![CONDITIONAL_TOOLS, CONDITIONAL_EXTRAS].contains(&&*gap.path);
    let mut faults: Vec<String> =
        report.gaps.iter().filter(is_of_default).map(|gap| format!("{name}: {gap:?}")).collect();
    let lists = [
        ("tools", "name", &report.tools),
        ("prompts", "name", &report.prompts),
        ("resources", "uri", &report.resources),
        ("resourceTemplates", "uriTemplate", &report.resource_templates),
    ];
    for (kind, key, items) in lists {
        let defaults = || items.iter().filter(|item: &&Item| item.conditional.is_none());
        faults.extend(
            defaults().flat_map(|item| &item.gaps).map(|gap| format!("{name}/{kind}: {gap:?}")),
        );
        let recorded = by_key(recording[kind].as_array().into_iter().flatten(), key);
        let found = by_key(defaults().map(|item| &item.definition), key);
        differences(&format!("{name}/{kind}"), &recorded, &found, false, &mut faults);
    }
    differences(
        &format!("{name}/instructions"),
        &recording["instructions"],
        &report.instructions.into(),
        false,
        &mut faults,
    );
    faults
}

fn by_key<'a>(definitions: impl Iterator<Item = &'a Json>, key: &str) -> Json {
    let entries = definitions.map(|definition| {
        (definition[key].as_str().unwrap_or_default().to_owned(), definition.clone())
    });
    entries.collect::<Map<_, _>>().into()
}
