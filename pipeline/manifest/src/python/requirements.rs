//! Requirements as PEP 508, pip, setuptools, Poetry, Pipenv and uv write them.

use std::collections::BTreeSet;

use pep440_rs::Version;
use serde_json::Value as Json;

use crate::cargo::written;
use crate::versions::Version as _;
use crate::{Dependencies, Folder, Requirement, entries, join, parent, texts};

/// The machine that markers are judged for.
const MACHINE: &[(&str, &str)] = &[
    ("implementation_name", "cpython"),
    ("os_name", "posix"),
    ("platform_python_implementation", "cpython"),
    ("platform_system", "linux"),
    ("sys_platform", "linux"),
];
const PYTHON: [u64; 3] = [3, 12, 9];
/// Files that one `requirements.txt` may include, directly or not.
const MOST_FILES: usize = 100;

/// A distribution's name as PEP 503 compares it.
pub fn normalize(name: &str) -> String {
    let lower = name.trim().to_lowercase();
    Vec::from_iter(lower.split(['-', '_', '.']).filter(|word| !word.is_empty())).join("-")
}

pub fn parse(line: &str) -> Option<Requirement> {
    let line = line.split(" #").next()?.split(" --").next()?.trim();
    let (line, marker) = line.split_once(';').unwrap_or((line, ""));
    let (name, rest) = match line.split_once("#egg=") {
        Some((address, name)) => (name.split(['&', '[']).next()?, format!("@ {address}")),
        None => {
            let end = line.find(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c));
            let (name, rest) = line.split_at(end.unwrap_or(line.len()));
            let rest = rest.trim_start();
            let after_extras = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'));
            (name, after_extras.map_or(rest, |(_, rest)| rest).to_owned())
        }
    };
    if !name.starts_with(|c: char| c.is_ascii_alphanumeric()) || rest.starts_with([':', '+', '/']) {
        return None;
    }
    let written = rest.trim().trim_matches(['(', ')']).to_owned();
    let place = written.strip_prefix('@').map(|place| place.trim().to_owned());
    let marker = marker.replace(['"', '\''], "").to_lowercase();
    let extra = marker.split_once("extra").and_then(|(_, rest)| {
        rest.split(|c: char| " =()".contains(c)).find(|word| !word.is_empty()).map(str::to_owned)
    });
    Some(Requirement {
        name: normalize(name),
        range: place.as_deref().map_or_else(|| written.replace(' ', ""), tagged_range),
        written,
        place,
        group: extra,
        is_for_others: !holds(&marker),
        alias_of: None,
    })
}

/// The version that an address such as `git+URL@v1.2.0` names.
fn tagged_range(place: &str) -> String {
    let tag = place.rsplit('@').next().and_then(|tag| tag.strip_prefix('v'));
    tag.and_then(|tag| tag.parse::<Version>().ok()).map(|it| format!("=={it}")).unwrap_or_default()
}

/// Whether a marker, in lower case and without quotes, holds. A test that is not known does.
fn holds(marker: &str) -> bool {
    let test = |test: &str| {
        let test = test.replace([' ', '(', ')'], "");
        let of_python = ["python_version", "python_full_version"].iter().find_map(|name| {
            let parts = if *name == "python_version" { 2 } else { 3 };
            Version::new(&PYTHON[..parts]).is_in(test.strip_prefix(name)?)
        });
        let of_machine = MACHINE.iter().find_map(|(name, own)| {
            let (operator, value) = test.strip_prefix(name)?.split_at_checked(2)?;
            matches!(operator, "==" | "!=").then(|| (value == *own) == (operator == "=="))
        });
        of_python.or(of_machine).unwrap_or(true)
    };
    marker.split(" or ").any(|all| all.split(" and ").all(test))
}

/// An egg's `requires.txt`, whose sections are `[EXTRA:MARKER]`.
pub fn of_egg(text: &str) -> Vec<Requirement> {
    let mut found = Vec::new();
    let mut section = ("", "");
    for line in text.lines().map(str::trim) {
        if let Some(name) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            section = name.split_once(':').unwrap_or((name, ""));
        } else if let Some(requirement) = parse(&format!("{line};{}", section.1)) {
            let group = Some(section.0.to_owned()).filter(|extra| !extra.is_empty());
            found.push(Requirement { group, ..requirement });
        }
    }
    found
}

/// Poetry's dependencies, or a Pipfile's.
pub fn of_table(table: &Json) -> impl Iterator<Item = Requirement> {
    entries(table).filter(|(name, _)| *name != "python").map(|(name, declared)| {
        let range = declared.as_str().or(declared["version"].as_str()).unwrap_or_default();
        let mut requirement = Requirement {
            name: normalize(name),
            range: poetry_range(range),
            group: (declared["optional"] == true).then(String::new),
            written: written(declared),
            ..Requirement::default()
        };
        requirement.place = place_in(&requirement.written);
        requirement
    })
}

/// Another index has the same releases.
fn place_in(written: &str) -> Option<String> {
    (written.contains(':') && !written.starts_with("registry:")).then(|| written.to_owned())
}

fn poetry_range(range: &str) -> String {
    let lowest = range.trim_start_matches(['^', '~']);
    let mut parts = lowest.split('.').map(|part| part.parse::<u32>().unwrap_or(0));
    let major = parts.next().unwrap_or(0);
    let minor = parts.next().unwrap_or(0);
    match range.chars().next() {
        Some('^') if major > 0 => format!(">={lowest},=={major}.*"),
        Some('^' | '~') if !range.starts_with("~=") => format!(">={lowest},=={major}.{minor}.*"),
        Some('0'..='9') => format!("=={range}"),
        Some('*') => String::new(),
        _ => range.to_owned(),
    }
}

/// The `[tool.uv]` of a project or a script.
pub fn apply_uv_settings(settings: &Json, found: &mut Dependencies) {
    let constraints = texts(&settings["constraint-dependencies"]).filter_map(parse);
    found.constraints.extend(constraints);
    for overriding in texts(&settings["override-dependencies"]).filter_map(parse) {
        for own in found.requirements.iter_mut().filter(|own| own.name == overriding.name) {
            *own = Requirement { group: own.group.take(), ..overriding.clone() };
        }
        found.constraints.push(overriding);
    }
    for (name, source) in entries(&settings["sources"]) {
        let source = written(source);
        let named = found.requirements.iter_mut().filter(|own| own.name == normalize(name));
        for own in named.filter(|_| !source.is_empty()) {
            own.place = place_in(&source);
            own.written.clone_from(&source);
        }
    }
}

/// Reads the `requirements.txt` or `Pipfile` of a tree. Where a manifest has requirements too, these
/// only narrow them.
pub fn add_beside(folder: Folder, found: &mut Dependencies) {
    let mut beside = Dependencies::default();
    add_file(folder, "requirements.txt", &mut beside);
    if let Ok(Some(pipfile)) = folder.toml("Pipfile") {
        beside.requirements.extend(of_table(&pipfile["packages"]));
    }
    found.constraints.append(&mut beside.constraints);
    if found.requirements.iter().any(Requirement::is_installed) {
        found.constraints.extend(beside.requirements.into_iter().filter(Requirement::is_installed));
    } else {
        found.requirements.splice(..0, beside.requirements);
    }
}

/// A file in pip's format, with those that it includes.
pub fn add_file(folder: Folder, file: &str, found: &mut Dependencies) {
    let mut unread = Vec::from_iter(join(folder.path, file).map(|path| (path, false)));
    let mut seen = BTreeSet::new();
    while let Some((path, only_constrains)) = unread.pop().filter(|_| seen.len() < MOST_FILES) {
        let text = Folder::root(folder.files).text(&path).filter(|_| seen.insert(path.clone()));
        let text = text.unwrap_or_default().replace("\\\r\n", " ").replace("\\\n", " ");
        for line in text.lines().map(str::trim) {
            let argument = |options: [&str; 2]| {
                let rest = options.iter().find_map(|option| line.strip_prefix(option))?;
                rest.trim_start_matches([' ', '=']).split_whitespace().next()
            };
            let beside = |file: &str| join(parent(&path), file);
            if let Some(file) = argument(["--requirement", "-r"]) {
                unread.extend(beside(file).map(|path| (path, only_constrains)));
            } else if let Some(file) = argument(["--constraint", "-c"]) {
                unread.extend(beside(file).map(|path| (path, true)));
            } else if only_constrains {
                found.constraints.extend(parse(line).filter(Requirement::is_installed));
            } else {
                found.requirements.extend(parse(argument(["--editable", "-e"]).unwrap_or(line)));
            }
        }
    }
}
