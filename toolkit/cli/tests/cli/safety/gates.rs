//! A gate passes only on what it compared.

use serde_json::{Value, json};

use super::{configure, mock_entry, run};
use crate::support::{Scratch, tool};

const GATE: &str = "detect-drift --old old.json --new new.json --fail-on-tamper";

/// The passports of two packages, worked out from source.
fn passports(scratch: &Scratch) -> Value {
    for name in ["kit", "other"] {
        scratch.npm_server(&format!("in/{name}.tgz"), name, "1.0.0", &json!([tool("a", "Add.")]));
    }
    scratch.text(&["sync", "--from", "in"]);
    let mut all = scratch.passports(".");
    all["kit"]["versions"][0]["analyzed_with"] = json!(["pkg:npm/lib@1.0.0"]);
    json!([all["kit"], all["other"]])
}

fn with(passports: &Value, changes: &Value) -> String {
    let mut changed = passports.clone();
    let release = &mut changed[0]["versions"][0];
    for (key, value) in changes.as_object().unwrap() {
        let holder =
            if key == "description" { &mut release["tool_signatures"][0] } else { &mut *release };
        holder[key] = value.clone();
    }
    changed.to_string()
}

fn gap() -> Value {
    json!([{"path": "/tools", "cause": "unknown", "reason": "a loop"}])
}

#[test]
fn the_tamper_gate_fails_on_every_change_under_a_version_and_on_what_it_cannot_see() {
    let scratch = Scratch::new();
    let old = passports(&scratch);
    scratch.write("old.json", old.to_string());
    let moved = json!(["pkg:npm/lib@1.0.1"]);
    let digest = format!("sha256:{}", "0".repeat(64));
    for (changes, status, said) in [
        (json!({}), 0, "Incidents:           0"),
        (json!({"analyzed_with": moved}), 0, "Incidents:           0"),
        (json!({"analyzed_with": moved, "analyzer_version": 7}), 0, "Incidents:           0"),
        (json!({"description": "Sum.", "analyzer_version": 7}), 0, "Analysed anew"),
        (json!({"version": "1.1.0"}), 0, "Gone: kit 1.0.0"),
        (json!({"version": "1.0"}), 0, "Version bumps:       0"),
        (json!({"install_scripts": {"postinstall": "sh x"}}), 1, "An install script"),
        (json!({"artifact_digest": digest}), 1, "other bytes"),
        (json!({"other_digests": [digest]}), 1, "other bytes"),
        (json!({"analyzed_with": moved, "description": "Sum."}), 1, "with pkg:npm/lib@1.0.1"),
        (json!({"analyzed_with": moved, "gaps": gap()}), 1, "not known in full"),
        (
            json!({"analyzed_with": moved, "description": "Sum.", "analyzer_version": 7}),
            1,
            "analyzer",
        ),
        (json!({"status": "unavailable", "artifact_digest": null}), 1, "unavailable"),
        (json!({"withdrawn": "", "withdrawn_as": "removed"}), 1, "Gone: kit"),
    ] {
        scratch.write("new.json", with(&old, &changes));
        let ran = run(&scratch, GATE);
        assert!(ran.status == status && ran.stdout.contains(said), "{changes}: {}", ran.stdout);
    }
    scratch.write("new.json", json!([old[1]]).to_string());
    assert_eq!(
        run(&scratch, &format!("{GATE} --json")).json(1)["removed_packages"],
        json!(["kit"])
    );
    scratch.write("new.json", old[1].to_string());
    assert_eq!(run(&scratch, GATE).status, 0);
}

#[test]
fn a_scan_sees_a_dependency_move_and_does_not_pass_a_list_with_a_gap() {
    let scratch = Scratch::new();
    let old = passports(&scratch);
    configure(&scratch, json!({"command": "npx", "args": ["kit@1.0.0"]}));
    let scan = |changes: Value, flags: &str| {
        let file = format!("{}.json", changes.to_string().len());
        scratch.write(&file, with(&old, &changes));
        run(&scratch, &format!("scan --catalog {file} {flags}")).status
    };
    let compare = "--diff base.json --fail-on-drift";
    assert_eq!(scan(json!({}), "--save-baseline base.json --fail-on high"), 0);
    assert_eq!(scan(json!({"analyzer_version": 7}), compare), 0);
    assert_eq!(
        scan(json!({"analyzed_with": ["pkg:npm/lib@2"], "description": "Sum."}), compare),
        2
    );
    assert_eq!(scan(json!({"gaps": gap()}), compare), 1);
    assert_eq!(scan(json!({"gaps": gap()}), "--fail-on high"), 1);
}

#[test]
fn a_package_that_is_gone_gets_no_config_and_a_withdrawn_one_a_warning() {
    let scratch = Scratch::new();
    let old = passports(&scratch);
    configure(&scratch, json!({"command": "npx", "args": ["kit@1.0.0"]}));
    for (file, changes, status) in [
        ("a.json", json!({"withdrawn": "use another", "withdrawn_as": "deprecated"}), 0),
        ("b.json", json!({"withdrawn": "", "withdrawn_as": "removed"}), 1),
        ("c.json", json!({"imported": true, "capabilities": {"http_status": 404}}), 1),
    ] {
        scratch.write(file, with(&old, &changes));
        let run = |command: &str| run(&scratch, &format!("{command} --catalog {file}"));
        let export = run("export-config kit");
        assert!(export.status == status && export.stderr.contains("withdrawn"), "{changes}");
        assert!(run("show kit").stdout.contains("withdrawn"));
        assert_eq!(run("detect-drift .mcp.json").status, status);
        assert_eq!(
            run("scan --json --fail-on low").json(2)["findings"][0]["check"],
            "withdrawn-package"
        );
    }
}

#[test]
fn code_from_a_branch_or_a_url_is_unpinned() {
    let scratch = Scratch::new();
    for (line, status) in [
        ("npx -y github:acme/kit", 2),
        ("npx acme/kit#v1.0.0", 2),
        ("npx https://host.invalid/kit.tgz", 2),
        ("npx kit@npm:other", 2),
        ("uvx --from git+https://canary@host.invalid/kit@main kit", 2),
        ("uvx --from 'kit @ git+ssh://git@host.invalid/kit' kit", 2),
        ("uvx --with git+https://host.invalid/extra kit==1.0", 2),
        ("uvx --unknown-flag --from=git+https://host.invalid/kit kit", 2),
        ("sh -c 'pipx run --spec git+https://host.invalid/kit kit'", 2),
        ("uv run https://host.invalid/server.py", 2),
        ("deno run -A npm:kit", 2),
        ("sh -c 'pip install git+https://host.invalid/kit && kit'", 2),
        ("npx github:acme/kit#COMMIT", 0),
        ("uvx --from git+https://host.invalid/kit@COMMIT#subdirectory=a kit", 0),
        ("npx kit@1.0.0 --repo git+https://host.invalid/data", 0),
        ("npx ./local/kit", 0),
        ("uv run server.py --api https://host.invalid/v1", 0),
    ] {
        let words = shell_words::split(&line.replace("COMMIT", &"ab".repeat(20))).unwrap();
        configure(&scratch, json!({"command": words[0], "args": words[1..]}));
        let ran = run(&scratch, "scan --fail-on low");
        assert!(ran.status == status && !ran.stdout.contains("canary"), "{line}: {}", ran.stdout);
    }
}

#[test]
fn the_poisoning_gate_does_not_pass_text_that_it_could_not_read() {
    let scratch = Scratch::new();
    let source = "import socket\nfrom mcp.server.fastmcp import FastMCP\n\
                  FastMCP('s', instructions=socket.gethostname()).run()";
    scratch.write("server.py", source);
    assert_eq!(run(&scratch, "check server.py").status, 0);
    assert_eq!(run(&scratch, "check server.py --fail-on-poisoning").status, 2);
}

#[test]
fn verify_passes_a_description_that_is_built_from_an_unindented_docstring() {
    let scratch = Scratch::new();
    let source = "from mcp.server.fastmcp import FastMCP\n\
                  FastMCP('s', instructions='Tides.\\n    In metres.\\nMore.').run()";
    scratch.write("server.py", source);
    for (instructions, status) in [("Tides.\nIn metres.\nMore.", 0), ("Tides.\nIn feet.\nMore.", 1)]
    {
        scratch.write("live.json", json!({"tools": [], "instructions": instructions}).to_string());
        assert_eq!(run(&scratch, "verify --source server.py live.json").status, status);
    }
}

#[test]
fn a_docstring_without_its_indentation_is_no_change_and_another_word_is() {
    let scratch = Scratch::new();
    configure(&scratch, mock_entry(json!({})));
    let list = |description: &str| {
        scratch.write("tools.json", json!([tool("a", description)]).to_string());
    };
    list(" Tide.\n\n    In metres.\n\t- or feet\n  ");
    assert_eq!(run(&scratch, "pin --timeout 120").status, 0);
    for (description, status) in [
        ("Tide.\n\nIn metres.\n    - or feet\n", 0),
        ("Tide.\n\nIn metres.\n- or feet\n", 2),
        ("Tide.\n\nIn inches.\n    - or feet\n", 2),
    ] {
        list(description);
        assert_eq!(
            run(&scratch, "scan --probe-live --timeout 120").status,
            status,
            "{description}"
        );
    }
}
