//! A file as people save it gives the same result as a clean one.

use serde_json::json;

use super::{configure, mock_entry, read, run};
use crate::support::{Scratch, foreign_passport, tool};

#[test]
fn a_tool_list_reads_the_same_however_it_was_saved() {
    let scratch = Scratch::new();
    let clean = r#"[{"name":"a","description":"Tide \ufffd 😀 \\ud83c","inputSchema":{"required":["x"]},"annotations":{"readOnlyHint":true}}]"#;
    let reply = format!(r#"{{"jsonrpc":"2.0","id":1,"result":{{"tools":{clean}}}}}"#);
    let notice = r#"{"jsonrpc":"2.0","method":"notifications/message"}"#;
    let dumped = clean.replace(r#""inputSchema""#, r#""output_schema":null,"input_schema""#);
    let results = |text: &str| {
        scratch.write("saved", text);
        ["hash saved", "dump saved", "check --json saved"].map(|line| run(&scratch, line).json(0))
    };
    let expected = results(clean);
    scratch.write("clean.json", clean);
    for saved in [
        clean.replace(r"\ufffd", r"\ud83c").replace('😀', r"\ud83d\ude00"),
        dumped.replace("readOnlyHint", "read_only_hint"),
        format!(": ping\r\n\r\ndata: {notice}\r\n\r\nevent: message\r\ndata: {reply}\r\n"),
        format!("HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n\r\n{reply}"),
        format!("{notice}\n{reply}\n"),
    ] {
        assert_eq!(results(&saved), expected, "{saved}");
        assert_eq!(run(&scratch, "diff clean.json saved --fail-on low").status, 0, "{saved}");
    }
    scratch.write("saved", format!("data: {reply}\n\ndata: {reply}\n\n"));
    assert!(run(&scratch, "hash saved").stderr.contains("several"));
}

#[test]
fn half_an_emoji_loses_no_config_and_no_live_list() {
    let scratch = Scratch::new();
    configure(&scratch, mock_entry(json!({"NOTE": "HALF"})));
    scratch.write(".mcp.json", read(&scratch, ".mcp.json").replace("HALF", r"\ud83c"));
    scratch.write("tools.json", r#"[{"name": "a", "description": "\udf0a"}]"#);
    let report = run(&scratch, "scan --probe-live --timeout 120 --json").json(0);
    assert_eq!(report["servers"][0]["live_probe"]["tools_count"], 1);
}

#[test]
fn a_file_without_servers_gives_none_and_a_misplaced_server_is_an_error() {
    let scratch = Scratch::new();
    let repository = r#""repository": {"type": "git", "url": "https://host.invalid/a"}"#;
    for (file, content, status) in [
        ("copy.toml", "model = 'x'\n[tui]\ntheme = 'y'".to_owned(), 0),
        ("desktop.json", r#"{"preferences": {"sidebar": true}}"#.into(), 0),
        ("api.json", r#"{"openapi": "3", "servers": [{"url": "https://host.invalid"}]}"#.into(), 0),
        ("nameless.json", format!(r#"{{"private": true, {repository}}}"#), 0),
        ("hooks.json", r#"{"env": {}, "status": {"type": "command", "command": "x"}}"#.into(), 0),
        ("links.json", r#"{"scripts": {}, "bugs": {"url": "https://host.invalid"}}"#.into(), 0),
        ("package.json", format!(r#"{{"name": "a", {repository}}}"#), 1),
        ("server.json", format!(r#"{{"name": "a/b", "remotes": [], {repository}}}"#), 1),
        ("typo.json", r#"{"mcpservers": {"a": {"url": "https://host.invalid"}}}"#.into(), 1),
        ("astray.json", r#"{"tools": {"a": {"command": "npx"}}}"#.into(), 1),
    ] {
        scratch.write(file, content);
        let report = run(&scratch, &format!("scan --json --config {file}")).json(status);
        assert_eq!(report["servers"], json!([]), "{file}");
    }
}

#[test]
fn a_version_is_found_in_any_spelling() {
    let scratch = Scratch::new();
    let mut passport = foreign_passport("kit", "", &[tool("a", "")]);
    passport["ecosystem"] = "pypi".into();
    passport["purl"] = "pkg:pypi/kit".into();
    scratch.write("passports.json.gz", passport.to_string());
    configure(&scratch, json!({"command": "uvx", "args": ["kit==1.0"]}));
    for line in
        ["show kit@1.0", "export-sbom kit==1", "show pkg:pypi/kit@v1.0.0", "detect-drift .mcp.json"]
    {
        assert_eq!(run(&scratch, line).status, 0, "{line}");
    }
    assert_eq!(run(&scratch, "show kit@1.0.0rc1").status, 1);
}

#[test]
fn a_registered_domain_is_shown_and_fits_an_earlier_baseline() {
    for (host, shown, earlier) in [
        ("api.widgetfactory.example", "*.widgetfactory.example", "*.*.example"),
        ("mcp.microsoft365.com", "*.microsoft365.com", "*.*.com"),
        ("acme.co.uk", "acme.co.uk", "*.co.uk"),
        ("tenant.acme.com.au", "*.acme.com.au", "*.com.au"),
        ("tenant.trycloudflare.com", "*.trycloudflare.com", "*.*.com"),
    ] {
        let scratch = Scratch::new();
        configure(&scratch, json!({"url": format!("https://{host}/mcp")}));
        let report = run(&scratch, "scan --json --save-baseline base.json").json(0);
        assert_eq!(report["servers"][0]["url"], format!("https://{shown}/mcp"));
        scratch.write("base.json", read(&scratch, "base.json").replace(shown, earlier));
        assert_eq!(run(&scratch, "scan --diff base.json --fail-on-drift").status, 0, "{host}");
    }
}
