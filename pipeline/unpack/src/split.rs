//! Finds the packages among a set of files.

use std::collections::{BTreeMap, BTreeSet};

use mcp_passport_manifest::cargo::WORKSPACE_MANIFEST;
use mcp_passport_manifest::npm::TREE_LOCKS;
use mcp_passport_manifest::python::wheel_metadata;
use mcp_passport_manifest::{Folder, RESOLVED, ancestors, parent};
use mcp_passport_model::hash::Hasher;
use mcp_passport_model::version::UNVERSIONED;

use crate::local::{ARCHIVE_SUFFIXES, is_private, language_of};
use crate::manifest::{self, Tree, python};
use crate::{Files, Problem, Unpacked, stated, withhold};

const MAX_PACKAGES: usize = 5_000;
/// A manifest below one of these is test data or a copy, not a package of the tree.
const NOT_PACKAGES: [&str; 12] = [
    "test",
    "tests",
    "__tests__",
    "fixtures",
    "__fixtures__",
    "test-fixtures",
    "testdata",
    "__mocks__",
    "vendor",
    "third_party",
    "dist",
    "build",
];
/// One resolution serves a whole workspace, so its members get a copy.
const SHARED_LOCK_FILES: [(&str, &str); 3] =
    [("pypi", "uv.lock"), ("pypi", "poetry.lock"), ("cargo", "Cargo.lock")];

/// A registry's artifact is one package, whatever it bundles. Any other archive is a source tree.
pub fn archive(file_name: &str, files: Files, problem: Option<Problem>) -> Vec<Unpacked> {
    let is_wheel = wheel_metadata(&files).is_some();
    let (top, mut files) =
        if is_wheel { (String::new(), files) } else { without_common_folder(files) };
    let (stem, suffix) = stem_and_suffix(file_name);
    files.remove(RESOLVED);
    let (kind, read): (_, manifest::Reader) = if is_wheel {
        ("wheel", python::built)
    } else if files.contains_key("PKG-INFO") {
        ("sdist", python::built)
    } else if files.contains_key("package.json") && (top == "package/" || suffix == ".tgz") {
        files.retain(|path, _| !TREE_LOCKS.contains(&path.as_str()));
        ("npm-tarball", manifest::npm::read)
    } else if files.contains_key("Cargo.toml.orig") || suffix == ".crate" {
        ("crate", manifest::cargo::read)
    } else {
        return match problem {
            Some(problem) if manifest::all_in(Tree::new(&files, stem).folder("")).is_empty() => {
                vec![by_file_name(file_name, problem)]
            }
            _ => {
                files.retain(|path, _| !is_private(path));
                withhold::private_files(&mut files, &[]);
                tree(stem, files, problem, "archive")
            }
        };
    };
    let reading = read(Tree::new(&files, stem).folder(""));
    vec![match reading {
        Ok(Some(package)) => finished(package, files, problem, kind),
        Ok(None) => by_file_name(
            file_name,
            problem.unwrap_or(Problem::failed("its manifest names no package")),
        ),
        Err(reason) => by_file_name(file_name, problem.unwrap_or(manifest::unreadable(&reason))),
    }]
}

pub fn script(file_name: &str, files: Files, problem: Option<Problem>) -> Unpacked {
    let mut package =
        manifest::named("generic", file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem));
    package.release.dependencies = python::declared(Tree::new(&files, "").folder(""));
    finished(package, files, problem, "script")
}

/// A release whose manifest cannot be read, named as its file is: `name-1.2.3.tgz`.
pub fn by_file_name(file_name: &str, problem: Problem) -> Unpacked {
    let (stem, suffix) = stem_and_suffix(file_name);
    let (ecosystem, kind) = match suffix {
        ".tgz" => ("npm", "npm-tarball"),
        ".whl" => ("pypi", "wheel"),
        ".crate" => ("cargo", "crate"),
        _ => ("generic", "archive"),
    };
    let starts_version = |(at, _): &(usize, &str)| {
        let rest = &stem[at + 1..];
        rest.starts_with(|c: char| c.is_ascii_digit())
            && rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('.')
    };
    let (name, version) = stem
        .match_indices('-')
        .find(starts_version)
        .map_or((stem, ""), |(at, _)| (&stem[..at], &stem[at + 1..]));
    let version =
        if kind == "wheel" { version.split('-').next().unwrap_or_default() } else { version };
    finished(
        Unpacked { version: version.into(), ..manifest::named(ecosystem, name) },
        Files::new(),
        Some(problem),
        kind,
    )
}

/// Each manifest makes a package of the files below it, less those of nested packages of its own
/// kind.
pub fn tree(
    tree_name: &str,
    mut files: Files,
    mut problem: Option<Problem>,
    kind: &str,
) -> Vec<Unpacked> {
    files.retain(|path, _| !path.ends_with(RESOLVED));
    let tree = Tree::new(&files, tree_name);
    let mut folders: BTreeSet<&str> =
        files.keys().filter(|path| manifest::is_manifest(path)).map(|p| parent(p)).collect();
    folders.retain(|folder| !is_test_data(folder));
    folders.insert("");
    if folders.len() > MAX_PACKAGES {
        problem
            .get_or_insert(Problem::refused(format!("it holds more than {MAX_PACKAGES} packages")));
    }
    if problem.is_some() {
        folders = BTreeSet::from([""]);
    }
    let mut found: BTreeMap<(&str, String), Unpacked> = BTreeMap::new();
    for path in folders {
        let folder = tree.folder(path);
        let mut packages = manifest::all_in(folder);
        let is_in_python_package =
            ancestors(path).any(|outer| found.contains_key(&(outer, "pypi".into())));
        if !is_in_python_package
            && !packages.iter().any(|package| matches!(&*package.ecosystem, "pypi" | "generic"))
        {
            packages.extend(python::by_requirements(folder));
        }
        found.extend(
            packages.into_iter().map(|package| ((path, package.ecosystem.clone()), package)),
        );
    }

    let is_package =
        |folder: &str, ecosystem: &str| found.contains_key(&(folder, ecosystem.into()));
    let has_owner = |path: &str, language: &str| {
        ancestors(parent(path)).any(|f| is_package(f, language) || is_package(f, "generic"))
    };
    let is_stray_server = |(path, contents): (&String, &std::sync::Arc<[u8]>)| {
        language_of(path)
            .is_some_and(|language| !has_owner(path, language) && !is_test_data(parent(path)))
            && contents.windows(3).any(|word| word.eq_ignore_ascii_case(b"mcp"))
    };
    if found.is_empty() || problem.is_none() && files.iter().any(is_stray_server) {
        found.insert(("", "generic".into()), manifest::named("generic", tree_name));
    }

    let mut names = BTreeSet::new();
    let package_of = |((folder, ecosystem), package): (&(&str, String), &Unpacked)| {
        let mut package =
            Unpacked { folder: folder.trim_end_matches('/').into(), ..package.clone() };
        if !names.insert(package.purl()) {
            let place = package.folder.replace(|c: char| !c.is_ascii_alphanumeric(), ".");
            package.version = format!(
                "{}+{place}",
                if package.version.is_empty() { UNVERSIONED } else { &package.version }
            );
        }
        let mut own = files_of(&files, folder, ecosystem, &found);
        own.append(&mut package.files);
        let mut package = finished(package, own, problem.clone(), kind);
        add_undigested(&mut package, *tree.folder(folder));
        package
    };
    found.iter().map(package_of).collect()
}

/// Adds what analysis reads beyond the files that a tree's digest is over. Stored digests must
/// still fit.
fn add_undigested(package: &mut Unpacked, folder: Folder) {
    if package.problem.is_some() {
        return;
    }
    if let Some(dependencies) = package.resolved.take() {
        package.files.insert(RESOLVED.to_owned(), dependencies.to_file().into());
    }
    for path in folder.paths().filter(|path| !path.contains('/')) {
        if manifest::ecosystem_of(path) == Some("generic") {
            let contents = folder.files[&format!("{}{path}", folder.path)].clone();
            package.files.insert(path.to_owned(), contents);
        }
    }
}

fn files_of(
    files: &Files,
    folder: &str,
    ecosystem: &str,
    found: &BTreeMap<(&str, String), Unpacked>,
) -> Files {
    let is_package =
        |folder: &str, ecosystem: &str| found.contains_key(&(folder, ecosystem.into()));
    let is_anothers = |path: &str| {
        let language = language_of(path).or_else(|| manifest::ecosystem_of(path));
        ancestors(parent(path)).take_while(|inner| inner.len() >= folder.len()).any(|inner| {
            (inner != folder && is_package(inner, ecosystem))
                || (ecosystem == "generic"
                    && language.is_some_and(|language| is_package(inner, language)))
        })
    };
    let below = files.range(folder.to_owned()..).take_while(|(path, _)| path.starts_with(folder));
    let mut own: Files = below
        .filter(|(path, _)| !is_anothers(path))
        .map(|(path, contents)| (path[folder.len()..].to_owned(), contents.clone()))
        .collect();
    for (_, lock_file) in SHARED_LOCK_FILES.iter().filter(|(owner, _)| *owner == ecosystem) {
        if let Some(contents) =
            ancestors(folder).find_map(|outer| files.get(&format!("{outer}{lock_file}")))
        {
            own.insert(lock_file.to_string(), contents.clone());
        }
    }
    own.extend(
        (ecosystem == "nuget")
            .then(|| manifest::nuget::surroundings(files, folder))
            .into_iter()
            .flatten(),
    );
    if ecosystem == "cargo" {
        let mut manifests =
            ancestors(folder).skip(1).filter_map(|outer| files.get(&format!("{outer}Cargo.toml")));
        let is_root = |contents: &&std::sync::Arc<[u8]>| {
            contents.windows(10).any(|text| text == b"[workspace")
        };
        own.extend(
            manifests.find(is_root).map(|root| (WORKSPACE_MANIFEST.to_owned(), root.clone())),
        );
    }
    own
}

pub fn finished(
    mut package: Unpacked,
    files: Files,
    problem: Option<Problem>,
    kind: &str,
) -> Unpacked {
    if package.version.is_empty() {
        package.version = UNVERSIONED.into();
    }
    if matches!(kind, "tree" | "script") {
        let mut hasher = Hasher::default();
        for (path, contents) in &files {
            hasher.update(format!("{path}\0{}\0", contents.len()));
            hasher.update(contents);
        }
        package.release.artifact_digest = Some(hasher.finish());
    }
    package.release.artifact_kind = Some(kind.into());
    package.release.stated_variables = stated::variables(Folder::root(&files));
    package.problem = problem.or(package.problem);
    if package.problem.is_none() {
        package.files = files;
    }
    package.package.redact();
    package.release.redact();
    package
}

fn is_test_data(folder: &str) -> bool {
    folder.split('/').any(|part| NOT_PACKAGES.contains(&part) || part.starts_with('.'))
}

pub fn without_common_folder(mut files: Files) -> (String, Files) {
    files.retain(|path, _| !path.starts_with("__MACOSX/"));
    let ends = files.keys().next().zip(files.keys().next_back());
    let common = ends
        .and_then(|(first, last)| ancestors(parent(first)).find(|folder| last.starts_with(folder)));
    let common = common.unwrap_or_default().to_owned();
    let files = files
        .into_iter()
        .map(|(mut path, contents)| (path.split_off(common.len()), contents))
        .collect();
    (common, files)
}

fn stem_and_suffix(file_name: &str) -> (&str, &'static str) {
    let suffix = ARCHIVE_SUFFIXES
        .into_iter()
        .find(|suffix| file_name.to_ascii_lowercase().ends_with(suffix));
    (&file_name[..file_name.len() - suffix.map_or(0, str::len)], suffix.unwrap_or_default())
}
