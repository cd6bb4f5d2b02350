//! One-line programs that each give a text, held to what the real toolchain made of them.
//!
//! `LANGUAGE.txt` has a `--- path` section for each file of a server whose one tool is described by
//! `idiom()`.
//! `IDIOMS` in one of them stands for `--- function`, with its `NAME` and `BODY` filled in. The
//! bodies are listed by what the analyzer must say of them: `--- exact` or `--- gap`.
//! `xtask record idioms` writes the real answers to `LANGUAGE.json`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use mcp_passport_analyzer_engine::{Package, Report};

use crate::Analyze;
use crate::folder::identify;

const GROUPS: [&str; 2] = ["exact", "gap"];

pub fn check_file(analyze: Analyze, path: &Path) {
    let text = format!("\n{}", fs::read_to_string(path).expect("the idioms"));
    let mut files: BTreeMap<&str, &str> =
        text.split("\n--- ").skip(1).filter_map(|it| it.split_once('\n')).collect();
    let function = files.remove("function").expect("a function").replace("NAME", "idiom");
    let groups = GROUPS.map(|group| (group, files.remove(group).unwrap_or_default()));
    assert!(!groups[0].1.is_empty());
    let recording = fs::read(path.with_extension("json")).expect("a recording");
    let recording: BTreeMap<String, String> =
        serde_json::from_slice(&recording).expect("a text for each body");

    let mut faults = Vec::new();
    for (group, body) in
        groups.iter().flat_map(|(group, bodies)| bodies.lines().map(move |body| (*group, body)))
    {
        let real = recording.get(body).unwrap_or_else(|| panic!("not recorded: {body}"));
        let idiom = function.replace("BODY", body);
        let file = |(path, text): (&&str, &&str)| {
            ((*path).to_owned(), text.replace("IDIOMS", &idiom).as_bytes().into())
        };
        let package = Package { files: files.iter().map(file).collect(), ..Package::default() };
        let (found, said) = verdict(&analyze(&identify(package, "idioms"), &[]), real);
        if found != group {
            faults.push(format!("{found}, not {group}: {body}\n    really {real:?}; {said}"));
        }
    }
    assert!(faults.is_empty(), "{} differences:\n{}", faults.len(), faults.join("\n"));
}

/// The group that a report puts an idiom in, and why.
fn verdict(report: &Report, real: &str) -> (&'static str, String) {
    match report.tools.first() {
        None if report.gaps.is_empty() && report.reason.is_none() => {
            ("wrong", "no tool is listed".to_owned())
        }
        None => ("gap", format!("{:?} {:?}", report.reason, report.gaps)),
        Some(tool) if !tool.gaps.is_empty() => ("gap", format!("{:?}", tool.gaps)),
        Some(tool) => {
            let description = &tool.definition["description"];
            (if description == real { "exact" } else { "wrong" }, format!("given as {description}"))
        }
    }
}
