//! What a switch adds, alters or removes, through the gates, the dataset and `verify`.

use serde_json::{Value, json};

use super::{configure, run};
use crate::support::{Scratch, tool};

fn defaults() -> Value {
    json!([tool("sql", "Queries."), tool("drop", "Drops."), tool("wipe", "Wipes.")])
}

#[test]
fn no_gate_passes_where_the_search_for_switches_was_cut_short() {
    let scratch = Scratch::new();
    for version in ["1.0.0", "1.0.1"] {
        scratch.npm_server(&format!("in/{version}.tgz"), "kit", version, &defaults());
    }
    scratch.text(&["sync", "--from", "in"]);
    configure(&scratch, json!({"command": "npx", "args": ["kit@1.0.0"]}));
    let mut passport = scratch.passports(".")["kit"].clone();
    scratch.write("whole.json", passport.to_string());
    for release in passport["versions"].as_array_mut().unwrap() {
        release["gaps"] = json!([{"path": "/conditionalTools", "cause": "limit", "reason": "r"}]);
    }
    scratch.write("short.json", passport.to_string());
    for gate in [
        "diff kit@1.0.0 kit@1.0.1 --fail-on high",
        "detect-drift .mcp.json --fail-on-tamper",
        "scan --fail-on high",
    ] {
        for (catalog, status) in [("whole.json", 0), ("short.json", 1)] {
            let ran = run(&scratch, &format!("{gate} --catalog {catalog}"));
            assert_eq!(ran.status, status, "{gate}: {}{}", ran.stdout, ran.stderr);
        }
    }
}
