//! No output replaces an input or a client's config, and no closed pipe panics.

use std::fs;

use serde_json::json;

use super::{configure, read, run};
use crate::support::{Scratch, foreign_passport, tool};

#[test]
fn no_output_replaces_an_input_or_a_config() {
    let scratch = Scratch::new();
    configure(&scratch, json!({"command": "node", "args": ["server.js"], "envFile": "keys.env"}));
    scratch.write("server.js", "// mine");
    scratch.write("keys.env", "A=b");
    scratch.write("broken.json", "{");
    scratch.write("copy.json", read(&scratch, ".mcp.json"));
    scratch.write("home/.codex/config.toml", "model = 'x'");
    scratch.write("tools.json", json!([tool("a", "")]).to_string());
    scratch.write("tree/server.py", "# mine");
    scratch.write("passports/kit.json", foreign_passport("kit", "", &[]).to_string());
    scratch.write("mcp-passport.ignore.json", r#"{"ignore": []}"#);
    std::os::unix::fs::symlink("tools.json", scratch.path("soft")).unwrap();
    fs::hard_link(scratch.path("tools.json"), scratch.path("hard")).unwrap();
    assert_eq!(run(&scratch, "scan --save-baseline base.json").status, 0);
    for line in [
        "scan --output .mcp.json",
        "scan --output server.js",
        "scan --output keys.env",
        "scan --output mcp-passport.ignore.json",
        "scan --output home/.config/mcp-passport/digest.key",
        "scan --config broken.json --save-baseline broken.json",
        "scan --diff base.json --output base.json",
        "scan --save-baseline base.json --output ./base.json",
        "pin --lockfile copy.json",
        "check tools.json --json-out soft",
        "check tools.json -o hard",
        "check tools.json -o copy.json",
        "check tree -o tree/server.py",
        "dump tools.json -o home/.codex/config.toml",
        "dump 'node server.js' -o server.js",
        "export-sbom --dir passports kit --output passports/kit.json",
        "detect-drift --old passports --new passports --output passports/kit.json",
        "snapshot --dir passports --output-json passports/kit.json",
        "build-index --dir passports --output passports/kit.json",
    ] {
        let file = line.rsplit(' ').next().unwrap();
        let before = read(&scratch, file);
        let ran = run(&scratch, line);
        assert!(ran.status != 0 && ran.stderr.contains("is not overwritten"), "{line}");
        assert_eq!(read(&scratch, file), before, "{line}");
    }
}

#[test]
fn an_earlier_result_is_written_again() {
    let scratch = Scratch::new();
    configure(&scratch, json!({"command": "node"}));
    scratch.write("tree/server.py", "from mcp.server.fastmcp import FastMCP\nFastMCP('s').run()");
    for line in [
        "scan --output report.json --save-baseline base.json",
        "check tree -f markdown -o tree/card.md --json-out tree/card.json",
        "check tree -f sarif -o tree/card.sarif --json-out /dev/null",
    ] {
        assert_eq!([run(&scratch, line).status, run(&scratch, line).status], [0, 0], "{line}");
    }
}

#[test]
fn a_closed_pipe_ends_no_work_and_is_no_panic() {
    let scratch = Scratch::new();
    scratch.npm_server("in/a.tgz", "kit", "1.0.0", &json!([tool("a", "")]));
    for args in [&["sync", "--from", "in"][..], &["show", "kit"], &["show", "none"], &["--help"]] {
        let (_, pipe) = std::io::pipe().unwrap();
        let mut command = scratch.command(args);
        let status = command.stdout(pipe.try_clone().unwrap()).stderr(pipe).status().unwrap();
        assert!(matches!(status.code(), Some(0 | 1)), "{args:?}: {status}");
    }
    assert!(scratch.passports(".")["kit"].is_object());
}
