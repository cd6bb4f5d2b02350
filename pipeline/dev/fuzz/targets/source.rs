//! A front end and the evaluator. The input takes the place of the file FUZZ_FILE in the package at
//! FUZZ_PACKAGE.

#![no_main]

use std::sync::LazyLock;

use mcp_passport_analyzer::{Package, analyze};
use mcp_passport_analyzer_testkit::folder::read_package;

static SUBJECT: LazyLock<(Package, String)> = LazyLock::new(|| {
    let [folder, file] = ["FUZZ_PACKAGE", "FUZZ_FILE"].map(|name| std::env::var(name).expect(name));
    (read_package(folder.as_ref()), file)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut package, file) = SUBJECT.clone();
    package.files.insert(file, bytes.into()).expect("FUZZ_FILE is in the package");
    assert!(analyze(&package, &[]).tools.iter().all(|tool| tool.definition["name"].is_string()));
});
