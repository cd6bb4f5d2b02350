//! Only what the product wrote is changed or deleted.

use std::fs;

use super::{listing, outline, remove};
use crate::support::{Scratch, files_below, server_files};

const SYNC: [&str; 3] = ["sync", "--from", "in"];

#[test]
fn a_file_in_a_reports_place_is_kept_and_named() {
    let names =
        ["index.html", "ecosystem-audit.md", "catalog/index.html", "catalog/app.js", "catalog"];
    for name in names.map(|name| format!("reports/{name}")) {
        let scratch = Scratch::new();
        scratch.npm_server("in/a.tgz", "a", "1.0.0", &listing("a"));
        scratch.write(&name, "Mine.");
        let output = scratch.run(&SYNC);
        assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains(&name));
        assert_eq!(fs::read(scratch.path(&name)).unwrap(), b"Mine.");
    }
}

#[test]
fn lost_and_cut_off_reports_come_back() {
    let scratch = Scratch::new();
    scratch.npm_server("in/a.tgz", "a", "1.0.0", &listing("a"));
    scratch.text(&SYNC);
    let contents = || {
        files_below(&scratch.path("reports"))
            .iter()
            .map(|it| fs::read(it).unwrap())
            .collect::<Vec<_>>()
    };
    let whole = contents();
    remove(&scratch, "reports/catalog/data/servers");
    scratch.text(&SYNC);
    assert!(contents() == whole);
    for (file, bytes) in files_below(&scratch.path("reports")).iter().zip(&whole) {
        fs::write(file, &bytes[..bytes.len() / 3]).unwrap();
    }
    scratch.text(&SYNC);
    assert!(contents() == whole);
}

#[test]
fn a_project_keeps_its_own_code_in_folders_of_our_names() {
    let scratch = Scratch::new();
    let [manifest, source] = server_files("kit", "1.0.0", "require('./reports/tools.js')");
    scratch.write("package.json", manifest);
    scratch.write("index.js", source);
    scratch.write("reports/tools.js", format!("module.exports = {};", listing("report")));
    scratch.text(&["sync", "--from", "."]);
    assert_eq!(outline(&scratch, "."), ["kit 1.0.0 complete report"]);
    assert_eq!(scratch.json(&["sync", "--from", "."])["is_new"], false);
}

#[test]
fn what_stands_where_we_must_write_stops_the_command() {
    for name in ["snapshots/latest", "snapshots/latest/page.png", "data/work/fetch/checkpoint.json"]
    {
        let scratch = Scratch::new();
        scratch.write(name, r#"{"mine": true}"#);
        assert!(scratch.error(&["sync"]).contains("use another --root"), "{name}");
        assert_eq!(fs::read(scratch.path(name)).unwrap(), br#"{"mine": true}"#);
    }
}
