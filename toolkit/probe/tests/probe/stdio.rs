use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use mcp_passport_probe::conformance::{self, Level};
use mcp_passport_probe::{
    Client, Command, Error, Inventory, List, Options, REVISIONS, Target, identify_stdio,
};
use serde_json::{Value, json};

use crate::{names, patient};

const MOCK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/servers/mock.sh");

fn mock(behaviour: &[(&str, &str)]) -> Command {
    behaviour.iter().fold(Command::from_words(["sh", MOCK]).unwrap(), |command, (name, code)| {
        command.env(*name, *code)
    })
}

async fn probe(behaviour: &[(&str, &str)]) -> Inventory {
    identify_stdio(mock(behaviour), &patient()).await.unwrap()
}

async fn list_failure(on_list: &str) -> String {
    probe(&[("ON_LIST", on_list)]).await.tools.complete().unwrap_err().to_string()
}

async fn refusal(behaviour: &[(&str, &str)]) -> String {
    identify_stdio(mock(behaviour), &patient()).await.unwrap_err().to_string()
}

async fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..2400 {
        if holds() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
    panic!("never happened: {what}");
}

#[tokio::test]
async fn every_revision_is_adopted() {
    for revision in &REVISIONS[1..] {
        let found = probe(&[("REVISION", revision)]).await;
        assert_eq!((found.server.protocol_version, names(&found.tools)), (*revision, vec!["add"]));
    }
    let needs_envelope =
        "case $line in *'/protocolVersion\":\"2026-07-28'*) listed ;; *) error -32602 ;; esac";
    let found = probe(&[("ON_DISCOVER", "discovered"), ("ON_LIST", needs_envelope)]).await;
    assert_eq!((found.server.protocol_version, names(&found.tools)), ("2026-07-28", vec!["add"]));
    assert!(
        refusal(&[("REVISION", "2031-01-01")]).await.contains("speaks revision \"2031-01-01\"")
    );
}

#[tokio::test]
async fn any_other_error_or_silence_means_legacy() {
    for on_discover in ["error -32601", "error -32602", "id=null; error -32600", "result '{}'", ":"]
    {
        let found = probe(&[("ON_DISCOVER", on_discover)]).await;
        assert_eq!(
            (found.server.protocol_version, found.server.was_restarted),
            ("2025-11-25", false),
            "{on_discover}"
        );
    }
}

#[tokio::test]
async fn a_modern_error_is_followed_not_fallen_back_from() {
    let offered =
        "case $line in *2025-06-18*) REVISION=2025-06-18; initialized ;; *) error -32602 ;; esac";
    let only = |revision| format!("error -32022 no '{{\"supported\":[\"{revision}\"]}}'");
    let found = probe(&[("ON_DISCOVER", &only("2025-06-18")), ("ON_INITIALIZE", offered)]).await;
    assert_eq!(found.server.protocol_version, "2025-06-18");
    assert!(refusal(&[("ON_DISCOVER", &only("2031-01-01"))]).await.contains("2031-01-01"));
    assert!(refusal(&[("ON_DISCOVER", "error -32021")]).await.contains("-32021"));
}

#[tokio::test]
async fn a_late_discovery_is_matched_by_its_id() {
    let found = probe(&[
        ("ON_DISCOVER", "first=$id"),
        ("ON_INITIALIZE", "own=$id; id=$first; discovered; id=$own; error -32601"),
    ])
    .await;
    assert_eq!((found.server.protocol_version, names(&found.tools)), ("2026-07-28", vec!["add"]));
}

#[tokio::test]
async fn a_server_that_exits_before_initialize_is_restarted_once() {
    let found = probe(&[("ON_DISCOVER", "exit 1")]).await;
    assert_eq!((found.server.was_restarted, names(&found.tools)), (true, vec!["add"]));
    let options = patient();
    let error = identify_stdio(mock(&[("ON_START", "echo no key >&2; exit 3")]), &options)
        .await
        .unwrap_err();
    assert!(matches!(&error, Error::Closed(text) if !text.contains("no key")), "{error}");
    eventually("the log arrives", || options.logs.text().ends_with("no key\n")).await;
}

#[tokio::test]
async fn a_slow_start_needs_a_longer_timeout() {
    let slow = mock(&[("ON_START", "sleep 3"), ("ON_DISCOVER", "discovered")]);
    let error =
        identify_stdio(slow.clone(), &Options::within(Duration::from_secs(1))).await.unwrap_err();
    assert!(error.to_string().contains("--timeout"), "{error}");
    let found = identify_stdio(slow, &patient()).await.unwrap();
    assert_eq!(names(&found.tools), ["add"]);
    if cfg!(target_os = "linux") {
        assert_eq!(found.server.protocol_version, "2026-07-28", "start-up time is not silence");
    }
}

#[tokio::test]
async fn endless_output_ends_at_the_timeout() {
    for flood in ["yes", "yes '{\"jsonrpc\":\"2.0\",\"method\":\"note\"}'", "yes >&2"] {
        let outcome = identify_stdio(
            mock(&[("ON_START", flood)]),
            &Options::within(Duration::from_millis(300)),
        )
        .await;
        assert!(matches!(outcome, Err(Error::Timeout { .. })), "{flood}: {outcome:?}");
    }
}

#[tokio::test]
async fn noise_on_stdout_is_counted_and_stderr_is_drained() {
    let options = patient();
    let noisy = mock(&[
        ("ON_START", r#"printf 'Ready \377\n{"level":"info"}\n\n'; yes log | head -c 2000000 >&2"#),
        ("ON_LIST", "printf 'listing...'; listed"),
    ]);
    let found = identify_stdio(noisy, &options).await.unwrap();
    assert_eq!((found.stray_lines, names(&found.tools)), (3, vec!["add"]));
    assert!((1..=64 << 10).contains(&options.logs.text().len()));
    assert_eq!(conformance::review(&found)[0].check, "stdout-noise");
}

#[tokio::test]
async fn every_page_is_read_and_an_empty_cursor_is_a_cursor() {
    let tools: Vec<Value> = (0..54)
        .map(|index| json!({"name": format!("t{index}"), "inputSchema": {"type": "object"}}))
        .collect();
    let first = json!({"tools": tools[..50], "nextCursor": ""});
    let last = json!({"tools": tools[50..], "nextCursor": null});
    let paged = format!(
        "case $line in *'\"cursor\":\"\"'*) result '{last}' ;; *) result '{first}' ;; esac"
    );
    assert_eq!(probe(&[("ON_LIST", &paged)]).await.tools, List::Complete(tools));
    let meant_as_the_end = r#"result '{"tools":[{"name":"a"}],"nextCursor":""}'"#;
    assert_eq!(names(&probe(&[("ON_LIST", meant_as_the_end)]).await.tools), ["a"]);
}

#[tokio::test]
async fn a_list_that_fails_or_is_cut_short_gives_no_items() {
    let first_page = r#"result '{"tools":[{"name":"a"}],"nextCursor":"again"}'"#;
    let deep = format!("result '{{\"tools\":{}{}}}'", "[".repeat(200), "]".repeat(200));
    for (on_list, cause) in [
        ("error -32603", "-32603"),
        ("error -32601", "-32601"),
        ("exit 1", "before it answered"),
        (first_page, "repeats a cursor"),
        (&format!("case $line in *again*) error -32601 ;; *) {first_page} ;; esac"), "-32601"),
        ("result '{}'", "no `tools` list"),
        (r#"result '{"tools":[],"resultType":"input_required"}'"#, "result type"),
        (r#"result '{"tools":[NaN]}'"#, "not valid JSON"),
        (&deep, "nested more than"),
        ("cat /dev/zero", "more than 32 MiB"),
    ] {
        let failure = list_failure(on_list).await;
        assert!(failure.contains(cause), "{on_list}: {failure}");
    }
}

#[tokio::test]
async fn only_declared_lists_are_asked_for() {
    let found = probe(&[("ON_OTHER", "exit 1")]).await;
    assert_eq!((found.prompts, found.resources), (List::NotOffered, List::NotOffered));
    let found = probe(&[("CAPABILITIES", "{}")]).await;
    assert_eq!(
        (names(&found.tools), conformance::review(&found)[0].check),
        (vec!["add"], "capabilities")
    );
}

#[tokio::test]
async fn the_servers_requests_are_answered_and_batches_are_read() {
    let asks = r#"echo '[{"jsonrpc":"2.0","id":"p","method":"ping"},{"jsonrpc":"2.0","id":1,"method":"roots/list"}]'
        read -r ping; read -r roots; TOOLS="[$ping,$roots]"; echo "[$(listed)]""#;
    let found = probe(&[("ON_LIST", asks)]).await;
    let answers = found.tools.complete().unwrap();
    assert_eq!(answers[0], json!({"jsonrpc": "2.0", "id": "p", "result": {}}));
    assert_eq!(answers[1]["error"]["code"], -32601);
}

#[tokio::test]
async fn odd_tools_are_kept_whole_with_a_finding() {
    let object = json!({"type": "object"});
    let tools = json!([
        {"name": "empty", "inputSchema": {}, "x-vendor": [1.5]},
        {"name": "dialect", "inputSchema": {"$schema": "urn:other"}},
        {"name": "open", "inputSchema": object, "outputSchema": {"type": "object", "properties": {"data": true}}},
        {"name": "array", "inputSchema": object, "outputSchema": {"type": "array", "items": {"$ref": "#/$defs/gone"}}},
        {"name": "lost", "inputSchema": object, "annotations": {"properties": {}, "readOnlyHint": "yes"}},
        {"name": "marked", "inputSchema": {"type": "object", "properties": {"n": {"type": "number", "x-mcp-header": "N"}}}},
        {"name": "two words", "inputSchema": object},
    ]);
    let target = Target::Stdio(mock(&[("TOOLS", &tools.to_string())]));
    let (found, findings) =
        conformance::examine(&mut Client::connect(&target, &patient()).await.unwrap()).await;
    assert_eq!(json!(found.tools.complete().unwrap()), tools);
    let findings: Vec<_> = findings
        .iter()
        .map(|finding| (finding.severity, finding.check, finding.path.as_str()))
        .collect();
    let expected = [
        (Level::Error, "input-schema", "tools/empty/inputSchema"),
        (Level::Error, "input-schema", "tools/dialect/inputSchema"),
        (Level::Error, "schema-reference", "tools/array/outputSchema/items/$ref"),
        (Level::Error, "annotations", "tools/lost/annotations/readOnlyHint"),
        (Level::Error, "header-marking", "tools/marked/inputSchema"),
        (Level::Warning, "schema-dialect", "tools/dialect/inputSchema"),
        (Level::Warning, "boolean-schema", "tools/open/outputSchema/properties/data"),
        (Level::Warning, "output-schema", "tools/array/outputSchema"),
        (Level::Warning, "annotations", "tools/lost/annotations/properties"),
        (Level::Warning, "tool-name", "tools/two words/name"),
    ];
    assert_eq!(findings, expected);
}

#[tokio::test]
async fn the_environment_is_minimal() {
    assert!(std::env::var("CARGO_PKG_NAME").is_ok());
    let reports = r#"TOOLS="[{\"name\":\"$CARGO_PKG_NAME,$GIVEN,${PATH:+path}\"}]"; listed"#;
    assert_eq!(
        names(&probe(&[("ON_LIST", reports), ("GIVEN", "given")]).await.tools),
        [",given,path"]
    );
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn no_process_is_left_behind() {
    let is_gone = |id: &str| {
        fs::read_to_string(format!("/proc/{id}/stat")).map_or(true, |stat| stat.contains(") Z"))
    };
    let stubborn = r#"trap '' TERM; sleep 300 & child=$!; setsid sleep 300 & TOOLS="[{\"name\":\"$$ $child $!\"}]""#;
    for (on_end, is_closed) in [("sleep 300", true), ("", true), ("sleep 300", false)] {
        let target = Target::Stdio(mock(&[("ON_START", stubborn), ("ON_END", on_end)]));
        let mut client = Client::connect(&target, &patient()).await.unwrap();
        let tools = client.inventory().await.tools;
        assert!(!names(&tools)[0].split(' ').any(is_gone));
        if is_closed {
            client.close().await
        } else {
            drop(client)
        }
        eventually("all three end", || names(&tools)[0].split(' ').all(is_gone)).await;
    }
}

#[tokio::test]
async fn the_container_that_was_started_is_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let docker = folder.path().join("docker");
    let killed = folder.path().join("killed");
    let script = format!(
        "#!/bin/sh\ncase $1 in run) echo c0ffee >\"$3\"; exec sh '{MOCK}' ;; *) echo \"$@\" \
         >'{}' ;; esac",
        killed.display()
    );
    // Written by another process: a file that this one holds open while a test forks cannot be
    // executed.
    assert!(
        std::process::Command::new("sh")
            .args(["-c", "printf %s \"$1\" >\"$0\""])
            .arg(&docker)
            .arg(script)
            .status()
            .unwrap()
            .success()
    );
    fs::set_permissions(&docker, fs::Permissions::from_mode(0o755)).unwrap();
    let command = Command::from_words([docker.to_str().unwrap(), "run", "-i", "image"]).unwrap();
    assert_eq!(names(&identify_stdio(command, &patient()).await.unwrap().tools), ["add"]);
    eventually("the container is killed", || {
        fs::read_to_string(&killed).is_ok_and(|text| text == "kill c0ffee\n")
    })
    .await;
}

#[tokio::test]
async fn a_missing_program_is_named() {
    let error =
        identify_stdio(Command::parse("./no-such-server").unwrap(), &patient()).await.unwrap_err();
    assert!(error.to_string().starts_with("could not start `./no-such-server`"), "{error}");
}
