//! Client configurations and the runners' command lines in them. The input's first byte chooses the
//! format.

#![no_main]

use std::sync::LazyLock;

use mcp_passport_workstation::redact::Published;
use mcp_passport_workstation::{Layout, Machine, Search, show_all};

static HOME: LazyLock<tempfile::TempDir> =
    LazyLock::new(|| tempfile::tempdir().expect("a temporary folder"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((format, text)) = bytes.split_first() else { return };
    let file =
        HOME.path().join(["config.json", "config.toml", "config.yaml"][usize::from(*format) % 3]);
    std::fs::write(&file, text).expect("room for the input");
    let machine = Machine::of_home(HOME.path(), Layout::NATIVE);
    let found = Search { files: vec![file], ..Search::default() }
        .run(&machine)
        .expect("no client is named");
    let count = found.entries.len();
    assert_eq!(show_all(found.entries, &machine, &|_| Published::Nothing).len(), count);
});
