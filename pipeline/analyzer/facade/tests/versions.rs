//! A result's version follows the source that gave it, and nothing else.

#[path = "../src/source_digest.rs"]
mod source_digest;

use std::fs;

use mcp_passport_analyzer::{Package, analyze, version};

const SOURCE: [(&str, &str); 3] =
    [("Cargo.toml", "[package]\n"), ("src/lib.rs", "mod a;\n"), ("models/sdk/a.py", "a = 1\n")];

fn digest_with(changes: &[(&str, &str)]) -> u32 {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in SOURCE.iter().chain(changes) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    source_digest::number(&[source_digest::of_crate(folder.path()).unwrap()])
}

#[test]
fn code_models_and_the_manifest_change_the_digest() {
    for change in [("src/lib.rs", "mod b;\n"), ("models/sdk/b.py", ""), ("Cargo.toml", "[lib]\n")] {
        assert_ne!(digest_with(&[change]), digest_with(&[]), "{change:?}");
    }
}

#[test]
fn line_ends_litter_tests_and_packing_do_not() {
    let changes = [
        ("src/lib.rs", "mod a;\r\n"),
        ("src/.DS_Store", "x"),
        ("models/sdk/__pycache__/a.pyc", "x"),
        ("tests/new.rs", "x"),
        ("Cargo.toml.orig", "[package]\n"),
        ("Cargo.toml", "# rewritten\n"),
    ];
    assert_eq!(digest_with(&changes), digest_with(&[]));
}

#[test]
fn a_script_has_the_version_of_its_language() {
    let version_of = |file: &str| {
        let files = [(file.to_owned(), b"".as_slice().into())].into();
        let package = Package { ecosystem: "generic".to_owned(), files, ..Package::default() };
        analyze(&package, &[]).analyzer_version.unwrap()
    };
    assert_eq!(version_of("a.py"), version::of_ecosystem("pypi"));
    assert_eq!(version_of("a.kt"), version::of_ecosystem("maven"));
    assert_eq!(version_of("a.txt"), version::OF_ALL);
    assert_ne!(version_of("a.py"), version_of("a.js"));
    assert!(version::is_current(version_of("a.py").into()));
    assert!(!version::is_current(3));
}
