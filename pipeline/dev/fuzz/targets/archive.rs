//! Archives, and the manifests in them.

#![no_main]

use std::io::Cursor;

use mcp_passport_unpack::{Options, archive};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = Options {
        needs_content: mcp_passport_analyzer::needs_content,
        should_stop: &|| false,
        exclude: &[],
    };
    let packages =
        archive("input.zip", Cursor::new(bytes), options).expect("nothing stops the reading");
    assert!(!packages.is_empty());
    for path in packages.iter().flat_map(|package| package.files.keys()) {
        assert!(
            !path.starts_with('/') && path.split('/').all(|part| part != ".."),
            "{path} leaves the package"
        );
    }
});
