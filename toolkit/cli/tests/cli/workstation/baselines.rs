use std::fs;

use serde_json::{Value, json};

use super::{column, configure, project, run, tools};
use crate::live::{MOCK, Ran};
use crate::support::{Scratch, tool};

type Edit = fn(&mut Value);

#[test]
fn every_kind_of_tool_change_is_drift_and_a_new_order_is_not() {
    let scratch = project(&tools());
    assert_eq!(run(&scratch, &["scan", "--probe-live", "--save-baseline", "base.json"]).status, 0);
    let saved = fs::read_to_string(scratch.path("base.json")).unwrap();
    assert!(saved.contains("\"hash_version\": 1"));
    let compare = || {
        run(&scratch, &["scan", "--probe-live", "--diff", "base.json", "--fail-on-drift", "--json"])
    };
    let edits: [(&str, Edit); 12] = [
        ("", |tools| tools.as_array_mut().unwrap().push(tool("c", ""))),
        ("", |tools| drop(tools.as_array_mut().unwrap().pop())),
        ("/description", |tools| tools[0]["description"] = "Takes.".into()),
        ("/outputSchema", |tools| tools[0]["outputSchema"] = json!({"type": "object"})),
        ("/inputSchema/required", |tools| tools[0]["inputSchema"]["required"] = json!(["unit"])),
        ("/title", |tools| tools[0]["title"] = "B".into()),
        ("/annotations/destructiveHint", |tools| {
            tools[0]["annotations"]["destructiveHint"] = false.into()
        }),
        ("/inputSchema/properties/new", |tools| {
            tools[0]["inputSchema"]["properties"]["new"] = json!({})
        }),
        ("/inputSchema/properties/unit/type", |tools| {
            tools[0]["inputSchema"]["properties"]["unit"]["type"] = "integer".into()
        }),
        ("/inputSchema/properties/unit/enum", |tools| {
            tools[0]["inputSchema"]["properties"]["unit"]["enum"] = json!(["m", "ft"])
        }),
        ("/inputSchema/properties/unit/default", |tools| {
            tools[0]["inputSchema"]["properties"]["unit"]["default"] = "ft".into()
        }),
        ("/inputSchema/properties/at/properties/x/minimum", |tools| {
            tools[0]["inputSchema"]["properties"]["at"]["properties"]["x"]["minimum"] = 0.into()
        }),
    ];
    for (path, edit) in edits {
        let mut changed = tools();
        edit(&mut changed);
        scratch.write("tools.json", changed.to_string());
        let found = compare().json(2)["drift"]["changes"][0]["path"].take();
        assert!(found.as_str().unwrap().starts_with(path), "{found} for {path}");
    }
    let mut reordered = tools();
    reordered.sort_all_objects();
    reordered.as_array_mut().unwrap().reverse();
    scratch.write("tools.json", reordered.to_string());
    assert_eq!(compare().status, 0);
    assert_eq!(
        run(&scratch, &["scan", "--diff", "base.json", "--fail-on-drift"]).status,
        1,
        "the tools were not checked"
    );
    scratch.write("tools.json", "7");
    assert_eq!(compare().json(1)["drift"]["changes"], json!([]), "a failed list is no removal");
    assert_eq!(fs::read_to_string(scratch.path("base.json")).unwrap(), saved);
}

#[test]
fn a_changed_config_is_drift_even_where_it_is_withheld() {
    let scratch = Scratch::new();
    let server = |command: &str, script: &str| json!({"a": {"command": command, "args": [script]}});
    configure(&scratch, server("node", "a.js"));
    assert_eq!(
        run(&scratch, &["scan", "--save-baseline", "base.json", "--sign-key", "key"]).status,
        0
    );
    let theirs = json!({"server_name": "a", "client_name": ".mcp.json", "command": "node", "args": ["a.js"], "env": {}, "url": null, "tools": []});
    scratch.write(
        "theirs.json",
        json!({"snapshot_version": "1.0.0", "servers": [theirs]}).to_string(),
    );
    for baseline in ["base.json", "theirs.json"] {
        let drift = |servers: Value, status| {
            configure(&scratch, servers);
            run(&scratch, &["scan", "--diff", baseline, "--fail-on-drift", "--json"]).json(status)["drift"]["changes"]
                [0]
            .clone()
        };
        assert_eq!(drift(server("deno", "a.js"), 2)["new"], "deno");
        assert_eq!(drift(server("node", "b.js"), 2)["field"], "args");
        assert_eq!(drift(json!({}), 2)["drift"], "server_removed");
        assert_eq!(drift(server("node", "a.js"), 0), Value::Null);
    }
    let verified = || run(&scratch, &["scan", "--diff", "base.json", "--verify-key", "key.pub"]);
    assert_eq!(verified().status, 0);
    assert_eq!(
        run(&scratch, &["scan", "--save-baseline=other.json", "--sign-key=other"]).status,
        0
    );
    for (baseline, cause) in
        [("other.json", "signed with another key"), ("theirs.json", "it is not signed")]
    {
        assert!(
            run(&scratch, &["scan", "--diff", baseline, "--verify-key=key.pub"])
                .stderr
                .contains(cause)
        );
    }
    scratch.write(
        "base.json",
        fs::read_to_string(scratch.path("base.json")).unwrap().replace("node", "deno"),
    );
    assert!(verified().stderr.contains("signature does not hold"));
    for (content, cause) in
        [("", "it is empty"), ("{}", "it has no"), ("{\"a\": canary", "not valid JSON at line 1")]
    {
        scratch.write("base.json", content);
        assert!(verified().stderr.contains(cause));
    }
}

#[test]
fn prompts_resources_instructions_and_the_version_are_compared() {
    let scratch = Scratch::new();
    let env = json!({
        "ON_INITIALIZE": "result \"$(cat hello.json)\"", "ON_OTHER": "result \"$(cat lists.json)\"",
    });
    configure(&scratch, json!({"a": {"command": "sh", "args": [MOCK], "env": env}}));
    let serve = |text: &str| {
        let capabilities = json!({"tools": {}, "prompts": {}, "resources": {}});
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "serverInfo": {"name": "a", "version": text}, "instructions": text});
        scratch.write("hello.json", hello.to_string());
        let lists = json!({"prompts": [{"name": "p", "description": text}], "resources": [{"uri": "r:", "name": text}], "resourceTemplates": []});
        scratch.write("lists.json", lists.to_string());
    };
    serve("1");
    assert_eq!(run(&scratch, &["scan", "--probe-live", "--save-baseline=base.json"]).status, 0);
    serve("2");
    let changes =
        run(&scratch, &["scan", "--probe-live", "--diff=base.json", "--json"]).json(0)["drift"]["changes"].take();
    assert_eq!(column(&changes, "/subject"), json!([null, "prompt", "resource", "instructions"]));
    assert_eq!(changes[0]["drift"], "version");
}

#[test]
fn a_release_is_compared_without_starting_it() {
    let scratch = Scratch::new();
    scratch.npm_server("in/old.tgz", "tides", "1.0.0", &json!([tool("a", "Gets.")]));
    scratch.npm_server("in/new.tgz", "tides", "1.1.0", &json!([tool("a", "Takes.")]));
    scratch.text(&["sync", "--from", "in"]);
    let pin = |version: &str| {
        configure(&scratch, json!({"a": {"command": "npx", "args": [format!("tides@{version}")]}}))
    };
    pin("1.0.0");
    assert_eq!(run(&scratch, &["scan", "--save-baseline=base.json"]).status, 0);
    let compare = || run(&scratch, &["scan", "--diff=base.json", "--fail-on-drift", "--json"]);
    assert_eq!(compare().status, 0);
    pin("1.1.0");
    assert_eq!(
        column(&compare().json(2)["drift"]["changes"], "/new"),
        json!(["npm:tides@1.1.0", 1, "Takes."])
    );
}

#[test]
fn what_was_not_looked_at_is_never_removed_and_no_baseline_is_lost() {
    let scratch = Scratch::new();
    let cursor = json!({"mcpServers": {"b": {"url": "https://a.acme.test/", "autoApprove": []}}})
        .to_string();
    configure(&scratch, json!({"a": {"command": "x"}}));
    scratch.write("home/.cursor/mcp.json", &cursor);
    assert_eq!(run(&scratch, &["scan", "--save-baseline=base.json"]).status, 0);
    let saved = fs::read(scratch.path("base.json")).unwrap();
    let drift = |args: &[&str], status| {
        run(&scratch, &[&["scan", "--diff=base.json", "--fail-on-drift", "--json"], args].concat())
            .json(status)["drift"]
            .take()
    };
    assert_eq!(drift(&["--no-auto"], 0)["out_of_scope"], json!(["cursor:b"]));
    assert_eq!(drift(&["--path=home"], 1)["changes"], json!([]));
    scratch
        .write("home/.cursor/mcp.json", cursor.replace("//a.", "//b.").replace("[]", r#"["x"]"#));
    assert_eq!(column(&drift(&[], 2)["changes"], "/field"), json!(["url", "other_settings"]));
    fs::remove_dir_all(scratch.path(if cfg!(target_os = "macos") {
        "home/Library"
    } else {
        "home/.config"
    }))
    .unwrap();
    assert!(drift(&[], 1)["not_compared"][0].as_str().unwrap().contains("another key"));

    scratch.write("home/.cursor/mcp.json", "{");
    assert_eq!(drift(&[], 1)["changes"], json!([]));
    for args in [
        &["--save-baseline=base.json"][..],
        &["--diff=base.json", "--save-baseline=./base.json"],
        &["--diff=base.json", "-obase.json"],
    ] {
        assert_eq!(run(&scratch, &[&["scan"], args].concat()).status, 1);
    }
    assert_eq!(fs::read(scratch.path("base.json")).unwrap(), saved);
}

#[test]
fn a_signed_baseline_and_a_lock_of_format_1_still_open() {
    let scratch = Scratch::new();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/workstation-format-1");
    for file in ["mcp.json", "baseline.json", "key.pub", "mcp-passport.lock"] {
        fs::copy(format!("{stored}/{file}"), scratch.path(file)).unwrap();
    }
    fs::copy(MOCK, scratch.path("mock.sh")).unwrap();
    let mut command = scratch.command(&[
        "scan",
        "--no-auto",
        "--probe-live",
        "--timeout=120",
        "--fail-on=info",
        "--json",
    ]);
    command.args(["--diff=baseline.json", "--verify-key=key.pub", "--fail-on-drift"]);
    command.env("PATH", std::env::var("PATH").unwrap()).env("MCP_PASSPORT_DIGEST_KEY", "fixture");
    let report = Ran::from(command.output().unwrap()).json(0);
    assert_eq!(report["drift"], json!({"changes": [], "not_compared": [], "out_of_scope": []}));
}
