use std::fs;

use mcp_passport_model::hash::sha256;
use serde_json::{Value, json};

use super::{column, project, run, tools};
use crate::support::{Scratch, tool};

#[test]
fn the_lock_holds_tools_and_skills_and_an_excuse_expires() {
    let scratch = project(&tools());
    scratch.write(".claude/skills/plan/SKILL.md", "Plan a trip.");
    for args in
        [&["pin"][..], &["pin", "--skills"], &["scan", "--probe-live"], &["scan", "--skills"]]
    {
        assert_eq!(run(&scratch, args).status, 0, "{args:?}");
    }
    let lock: Value =
        serde_json::from_slice(&fs::read(scratch.path("mcp-passport.lock")).unwrap()).unwrap();
    assert_eq!(lock["servers"]["claude-code:tides"]["live"]["tools"], tools());
    assert!(run(&scratch, &["pin"]).stdout.contains("is unchanged"));

    scratch.write(".claude/skills/plan/run.sh", "echo");
    assert_eq!(
        run(&scratch, &["scan", "--skills", "--json"]).json(2)["findings"][0]["message"],
        "run.sh was added"
    );
    scratch.write("tools.json", tools().to_string().replace("Gets.", "Takes."));
    let result =
        run(&scratch, &["scan", "--probe-live", "--sarif"]).json(2)["runs"][0]["results"][0].take();
    assert_eq!(result["ruleId"], "rug-pull");
    for (expires, status) in [("9999-12-31", 0), ("2001-01-01", 2)] {
        let excuse = json!({"id": result["partialFingerprints"]["mcpPassport/v1"], "reason": "read it", "expires": expires});
        scratch.write(
            "mcp-passport.ignore.json",
            json!({"version": 1, "ignore": [excuse]}).to_string(),
        );
        assert_eq!(run(&scratch, &["scan", "--probe-live"]).status, status);
    }
}

#[test]
fn a_toolprint_lock_is_honoured() {
    let scratch = project(
        &json!([{"name": "a", "description": "e\u{301}", "inputSchema": {"b": 1.0, "10": 0, "9": 0}, "_meta": {}}]),
    );
    let hash = sha256(r#"{"description":"é","inputSchema":{"9":0,"10":0,"b":1},"name":"a"}"#);
    scratch.write(
        "toolprint.lock",
        json!({"lockfileVersion": 1, "servers": {"tides": {"tools": {"a": {"hash": hash}}}}})
            .to_string(),
    );
    assert_eq!(run(&scratch, &["scan", "--probe-live"]).status, 0);
    scratch.write("tools.json", json!([tool("a", "Other")]).to_string());
    assert_eq!(run(&scratch, &["scan", "--probe-live"]).status, 2);
}

#[test]
fn toolprints_skills_are_checked() {
    let scratch = Scratch::new();
    let hash = sha256(
        r#"{"description":"Trips","frontmatter":"description: 'Trips'\n","instructions":"Go.\n","name":"plan","path":"plan/SKILL.md"}"#,
    );
    let pins = json!({"skills:skills": {"skills": {"plan": {"hash": hash}}}});
    scratch.write("toolprint.lock", json!({"lockfileVersion": 1, "servers": pins}).to_string());
    for (body, status) in [("Go.", 0), ("Stay.", 2)] {
        scratch.write(
            "skills/plan/SKILL.md",
            format!("---\r\ndescription: 'Trips'\r\n---\r\n{body}\r\n"),
        );
        assert_eq!(run(&scratch, &["scan", "--skills=skills", "--fail-on=info"]).status, status);
    }
}

#[test]
fn the_lock_is_the_same_everywhere_and_applies_however_the_config_is_named() {
    let [scratch, elsewhere] = [project(&tools()), project(&tools())];
    let lock = |scratch: &Scratch| fs::read_to_string(scratch.path("mcp-passport.lock")).unwrap();
    assert_eq!([&scratch, &elsewhere].map(|scratch| run(scratch, &["pin"]).status), [0, 0]);
    assert_eq!(lock(&scratch), lock(&elsewhere));
    assert_eq!(run(&scratch, &["scan"]).status, 1, "the lists were not checked");

    scratch.write("below/.mcp.json", "");
    assert_eq!(
        run(&scratch, &["scan", "below", "--json"]).json(0)["out_of_scope"],
        json!(["claude-code:tides"])
    );
    scratch.write("tools.json", tools().to_string().replace("Gets.", "Takes."));
    for place in [".mcp.json", "--client=cursor", "--all-clients"] {
        assert_eq!(run(&scratch, &["scan", "--probe-live", place]).status, 2, "{place}");
    }
    run(&scratch, &["scan", "--probe-live", "--output=earlier.json"]);
    assert_eq!(
        run(&scratch, &["scan", "--probe-live", "--baseline=earlier.json", "--fail-on-new"]).status,
        0
    );

    scratch.write("tools.json", "7");
    assert_eq!(
        (run(&scratch, &["pin"]).status, lock(&scratch)),
        (1, lock(&elsewhere)),
        "a failed probe keeps its pin"
    );
}

#[test]
fn a_withheld_change_is_found_where_the_lock_was_pinned() {
    let scratch = project(&tools());
    assert_eq!(run(&scratch, &["pin"]).status, 0);
    scratch.write(
        ".mcp.json",
        fs::read_to_string(scratch.path(".mcp.json")).unwrap().replace("TOOLS=", "true; TOOLS="),
    );
    let findings = run(&scratch, &["scan", "--json"]).json(2)["findings"].take();
    assert_eq!(column(&findings, "/message"), json!(["env changed in a value that is withheld"]));
    assert!(run(&scratch, &["pin"]).stdout.contains("accepted for claude-code:tides: env changed"));
    assert_eq!(run(&scratch, &["scan", "--probe-live"]).status, 0);
}
