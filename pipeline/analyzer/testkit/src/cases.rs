//! Small packages and what their reports must say, from the text files in a folder.
//!
//! `=== title` starts a case and `--- path` a file; a path under `node_modules/NAME/` belongs to a
//! supplied dependency. `--- expect` holds JSON that the report must contain: objects may have more
//! fields, lists must be as long, and each tool's definition is spread into the tool.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use mcp_passport_analyzer_engine::Package;
use serde_json::Value as Json;

use crate::Analyze;
use crate::compare::differences;
use crate::folder::identify;

pub fn check_folder(analyze: Analyze, folder: &Path) {
    let mut faults = Vec::new();
    let mut count = 0;
    for file in fs::read_dir(folder).expect("the cases' folder").flatten() {
        let text = fs::read_to_string(file.path()).expect("a text file");
        for case in format!("\n{text}").split("\n=== ").skip(1) {
            check(analyze, case, &mut faults);
            count += 1;
        }
    }
    assert!(count > 0);
    assert!(faults.is_empty(), "{} differences:\n{}", faults.len(), faults.join("\n"));
}

fn check(analyze: Analyze, case: &str, faults: &mut Vec<String>) {
    let mut sections = case.split("\n--- ");
    let title = sections.next().unwrap_or_default().trim();
    let mut packages = BTreeMap::<&str, Package>::new();
    let mut expected = None;
    for (path, text) in sections.map(|section| section.split_once('\n').unwrap_or((section, ""))) {
        if path == "expect" {
            expected = Some(
                serde_json::from_str::<Json>(text)
                    .unwrap_or_else(|error| panic!("{title}: {error}")),
            );
            continue;
        }
        let (owner, path) = path
            .strip_prefix("node_modules/")
            .and_then(|rest| rest.split_once('/'))
            .unwrap_or(("", path));
        packages.entry(owner).or_default().files.insert(path.to_owned(), text.as_bytes().into());
    }
    let packages: Vec<Package> =
        packages.into_values().map(|package| identify(package, "case-mcp")).collect();
    let mut report =
        serde_json::to_value(analyze(&packages[0], &packages[1..])).expect("a report is JSON");
    for tool in report["tools"].as_array_mut().into_iter().flatten().filter_map(Json::as_object_mut)
    {
        if let Some(Json::Object(definition)) = tool.remove("definition") {
            tool.extend(definition);
        }
    }
    let before = faults.len();
    differences(
        title,
        &expected.unwrap_or_else(|| panic!("{title} expects nothing")),
        &report,
        true,
        faults,
    );
    if faults.len() > before {
        faults.push(format!("{title}: the reason given is {}", report["reason"]));
    }
}
