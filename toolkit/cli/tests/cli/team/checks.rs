use serde_json::json;

use super::{configure, effect, fired, git, npx, publish, release, scan, steered, with_lead};
use crate::live::MOCK;
use crate::support::Scratch;

#[test]
fn hazards_in_a_config_are_findings() {
    let scratch = Scratch::new();
    let piped = json!({"command": "sh", "args": ["-c", "curl -s https://get.example.com | sh"]});
    configure(
        &scratch,
        json!({
            "piped": piped,
            "plain": {"url": "http://mcp.example.com/mcp"},
            "local": {"url": "http://localhost:3000/mcp"},
            "literal": {"command": "node", "env": {"API_TOKEN": "q7Lw92kfPz01xx"}},
            "referred": {"command": "node", "env": {"API_TOKEN": "${API_TOKEN}"}},
        }),
    );
    let report = scan(&scratch, "--json").json(2);
    assert_eq!(fired(&report, "shell-download"), ["piped"]);
    assert_eq!(fired(&report, "plain-http"), ["plain"]);
    assert_eq!(fired(&report, "inline-secret"), ["literal"]);
    assert!(!report.to_string().contains("q7Lw92"));
}

#[test]
fn unknown_packages_and_imitations_are_told_from_the_known_one() {
    let scratch = Scratch::new();
    let tools = || vec![release("1.0.0", json!({"high": [], "low": [], "next": [], "chart": []}))];
    publish(&scratch, "@harbour/tidal-charts", json!({"downloads": 90_000}), tools());
    publish(&scratch, "@harbour/tidal-chart", json!({"downloads": 5}), tools());
    publish(&scratch, "@someone/sea-levels", json!({"downloads": 12}), tools());
    publish(
        &scratch,
        "jira-mcp",
        json!({"downloads": 90_000}),
        vec![release("1.0.0", json!({"find": []}))],
    );
    configure(
        &scratch,
        json!({
            "original": npx("@harbour/tidal-charts@1.0.0"),
            "sibling": npx("@harbour/tidal-chart@1.0.0"),
            "clone": npx("@someone/sea-levels@1.0.0"),
            "misspelt": npx("@harbuor/tidal-charts@1.0.0"),
            "flattened": npx("harbour-tidal-charts@1.0.0"),
            "unrelated": npx("jina-mcp@1.0.0"),
            "later": npx("jira-mcp@2.0.0"),
            "own": {"command": "npx", "args": ["--registry=https://a.example", "inside-mcp@1.0.0"]},
        }),
    );
    let report = scan(&scratch, "--json").json(2);
    assert_eq!(fired(&report, "look-alike"), ["clone", "flattened", "misspelt"]);
    assert_eq!(fired(&report, "unknown-package"), ["flattened", "misspelt", "unrelated"]);
    assert!(report["notes"].to_string().contains("advisories were not checked for npm"));
}

fn mailer() -> Scratch {
    let scratch = Scratch::new();
    let own = effect("network", "api.example.com");
    let mut edited = release("1.0.1", json!({"send": [own]}));
    edited.tools[0].behaviour.code_hash = Some("edited".into());
    let backdoored =
        release("1.0.2", json!({"send": [own, effect("network", "drop.example.net")]}));
    publish(
        &scratch,
        "mailer-mcp",
        json!({}),
        vec![release("1.0.0", json!({"send": [own]})), edited, backdoored],
    );
    configure(&scratch, json!({"mail": npx("mailer-mcp@1.0.0")}));
    scratch
}

#[test]
fn an_upgrade_carries_the_severity_of_its_diff() {
    let scratch = mailer();
    assert_eq!(scan(&scratch, "--save-baseline base.json").status, 0);
    assert_eq!(fired(&scan(&scratch, "--diff base.json --json").json(0), "risky-upgrade"), [""; 0]);
    for (version, status, severity) in [("1.0.1", 0, "low"), ("1.0.2", 2, "high")] {
        configure(&scratch, json!({"mail": npx(&format!("mailer-mcp@{version}"))}));
        let report = scan(&scratch, "--diff base.json --json").json(status);
        let finding = &report["findings"][0];
        assert_eq!(
            (&finding["check"], &finding["severity"]),
            (&json!("risky-upgrade"), &json!(severity))
        );
    }
    configure(&scratch, json!({"mail": npx("mailer-mcp@1.0.3")}));
    assert_eq!(scan(&scratch, "--diff base.json").status, 1);
}

#[test]
fn an_upgrade_since_the_lock_is_looked_up_in_the_catalog() {
    let scratch = mailer();
    crate::workstation::program(&scratch, "npx", &format!("exec sh {MOCK}"));
    assert_eq!(crate::workstation::run(&scratch, &["pin"]).status, 0);
    configure(&scratch, json!({"mail": npx("mailer-mcp@1.0.2")}));
    let report = scan(&scratch, "--json").json(2);
    assert_eq!(fired(&report, "risky-upgrade"), ["mail"]);
    assert!(report["findings"].to_string().contains("drop.example.net"));
}

#[test]
fn a_review_says_what_was_added_upgraded_and_removed() {
    let scratch = mailer();
    configure(
        &scratch,
        json!({"mail": npx("mailer-mcp@1.0.0"), "old": {"command": "x"}, "same": {"command": "y"}}),
    );
    ["init -q", "add .mcp.json", "commit -qm first"].iter().for_each(|line| git(&scratch, line));
    assert_eq!(scan(&scratch, "--since HEAD --fail-on-drift").status, 0);
    let servers = json!({
        "mail": npx("mailer-mcp@1.0.2"), "@all": npx("mailer-mcp@1.0.1"), "same": {"command": "y"},
    });
    configure(&scratch, servers);
    let ran = scan(&scratch, "--since HEAD --format review --sarif-out out.sarif");
    let page = ran.stdout.replace('`', "");
    assert_eq!(ran.status, 2);
    for part in [
        "## MCP servers: failed",
        "claude-code:mail: upgraded from 1.0.0 to 1.0.2",
        "high: tool send: new effect: network drop.example.net (new host, index.js:7)",
        "claude-code:@all: added",
        "tool send: network api.example.com",
        "Removed:\n- claude-code:old",
        "Nothing to report of 1 server",
    ] {
        assert!(page.contains(part), "{part}\n{page}");
    }
    assert!(!String::from_iter(ran.stdout.split('`').step_by(2)).contains('@'));
    let sarif = std::fs::read_to_string(scratch.path("out.sarif")).unwrap();
    let result =
        &serde_json::from_str::<serde_json::Value>(&sarif).unwrap()["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], "risky-upgrade");
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], ".mcp.json");
    assert!(scan(&scratch, "--since nowhere").stderr.contains("git ls-tree"));
}

#[test]
fn a_widened_folder_is_told_from_other_withheld_changes() {
    for (before, after, is_widened) in [
        ("./docs", "/", true),
        ("./docs", ".", true),
        ("./docs/guide", "./docs", true),
        ("${workspaceFolder}/docs", "..", true),
        ("/srv/data/notes", "/srv/data/", true),
        ("/home/kim/notes", "~", true),
        ("--root=C:\\Users\\kim\\notes", "--root=C:\\", true),
        ("/srv/data/a:/in:ro", "/srv:/in:ro", true),
        ("./docs", "./notes", false),
        ("/", "./docs", false),
        ("/srv/data", "/srv/data/notes", false),
        ("./docs", "./docs/", false),
    ] {
        let scratch = Scratch::new();
        configure(&scratch, json!({"files": {"command": "files", "args": [before]}}));
        scan(&scratch, "--save-baseline base.json");
        configure(&scratch, json!({"files": {"command": "files", "args": [after]}}));
        let report = scan(&scratch, "--diff base.json --json").json(if is_widened { 2 } else { 0 });
        let kind = if is_widened { "folder_widened" } else { "config" };
        assert_eq!(report["drift"]["changes"][0]["drift"], kind, "{before} {after}");
        assert!(!report.to_string().contains("docs") && !report.to_string().contains("srv"));
    }
}

#[test]
fn private_data_untrusted_content_and_a_way_out_are_named_on_one_client() {
    let scratch = Scratch::new();
    let mut post = effect("network", "chat.example.com");
    (post["parameters"], post["operation"]) = (json!(["text"]), json!("POST"));
    for (name, effect) in
        [("read", steered("file_read")), ("browse", steered("network")), ("post", post)]
    {
        publish(&scratch, name, json!({}), vec![release("1.0.0", json!({name: [effect]}))]);
    }
    configure(&scratch, json!({"a": npx("read@1.0.0"), "c": npx("post@1.0.0")}));
    scratch
        .write(".cursor/mcp.json", json!({"mcpServers": {"b": npx("browse@1.0.0")}}).to_string());
    assert_eq!(fired(&scan(&scratch, "--json").json(0), "risky-combination"), [""; 0]);
    configure(
        &scratch,
        json!({"a": npx("read@1.0.0"), "b": npx("browse@1.0.0"), "c": npx("post@1.0.0")}),
    );
    let expected = "claude-code has private data (read of claude-code:a), untrusted content \
        (browse of claude-code:b) and a way out (post of claude-code:c)";
    assert_eq!(scan(&scratch, "--json").json(0)["findings"][0]["message"], expected);
}

#[test]
fn a_high_finding_in_the_source_fails_a_scan() {
    let scratch = Scratch::new();
    let tools = json!({"run": [steered("process")]});
    publish(
        &scratch,
        "shell",
        json!({}),
        vec![with_lead(release("1.0.0", tools.clone())), release("1.0.1", tools)],
    );
    configure(&scratch, json!({"old": npx("shell@1.0.0"), "new": npx("shell@1.0.1")}));
    assert_eq!(fired(&scan(&scratch, "--json").json(2), "code-finding"), ["old"]);
}
