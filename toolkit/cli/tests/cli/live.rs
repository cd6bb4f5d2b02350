//! The commands for live servers, against the probe crate's scripted server.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use crate::support::{BINARY, SAMPLES};

pub const MOCK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../probe/tests/servers/mock.sh");

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn json(&self, status: i32) -> Value {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }
}

pub fn program() -> Command {
    let mut program = Command::new(BINARY);
    program.env_remove("MCP_PASSPORT_CATALOG").env_remove("MCP_PASSPORT_BEARER");
    program
}

pub fn run(args: &[&str]) -> Ran {
    program().args(args).output().unwrap().into()
}

fn mock_command(args: &[&str], behaviour: &[(&str, &str)]) -> Command {
    let mut command = program();
    command.args(args).args(behaviour.iter().map(|(name, code)| format!("--env={name}={code}")));
    if !args.contains(&"--timeout") {
        command.args(["--timeout", "120"]);
    }
    command.args(["--", "sh", MOCK]);
    command
}

pub fn mock(args: &[&str], behaviour: &[(&str, &str)]) -> Ran {
    mock_command(args, behaviour).output().unwrap().into()
}

#[test]
fn detect_names_the_server_or_the_failure() {
    let found = mock(&["detect"], &[("REVISION", "2025-03-26")]).json(0);
    assert_eq!(
        [&found["is_mcp"], &found["transport"], &found["protocol_version"]],
        [&json!(true), &json!("stdio"), &json!("2025-03-26")]
    );
    assert_eq!(found["server_info"]["name"], "mock");
    assert_eq!(
        run(&["detect", "--timeout", "120", &format!("sh '{MOCK}'")]).json(0)["is_mcp"],
        true
    );
    assert_eq!(run(&["detect", "--timeout", "120", "echo", "hello"]).json(1)["is_mcp"], false);
    let slow = mock(&["detect", "--timeout", "0.2"], &[("ON_START", "sleep 300")]).json(1);
    assert!(slow["error"].as_str().unwrap().contains("--timeout"));
}

#[test]
fn a_failed_list_is_never_graded_or_saved() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("kept.json");
    fs::write(&file, "before").unwrap();
    let failing = [("ON_LIST", "error -32603")];
    for command in ["dump", "check"] {
        let ran = mock(&[command, "-o", file.to_str().unwrap()], &failing);
        assert_eq!(
            (ran.status, ran.stdout.as_str(), ran.stderr.contains("-32603")),
            (2, "", true),
            "{}",
            ran.stderr
        );
    }
    assert_eq!(fs::read_to_string(file).unwrap(), "before");
    assert_eq!(mock(&["tools", "--json"], &failing).json(1), json!({"tools": null}));
    assert_eq!(
        mock(&["validate-protocol", "--json"], &failing).json(1)["findings"][0]["check"],
        "list-failed"
    );
}

#[test]
fn a_dump_is_a_target_that_reads_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("saved list");
    let file = file.to_str().unwrap();
    let tools = json!([{"name": "add", "description": "Adds\u{200b}\u{1b}[2J", "inputSchema": {"type": "object"}, "x-extra": 1.5}]);
    let text = tools.to_string();
    assert_eq!(mock(&["dump", "-o", file], &[("TOOLS", &text)]).status, 0);
    assert_eq!(run(&["tools", file, "--json"]).json(0), json!({"tools": tools}));
    let shown = run(&["inspect", file]).stdout;
    assert!(shown.contains(r"Adds\u{200b}\u{1b}[2J") && !shown.contains('\u{1b}'), "{shown}");
    assert_eq!(
        run(&["check", file, "--json"]).json(0)["tools"],
        mock(&["check", "--json"], &[("TOOLS", &text)]).json(0)["tools"]
    );
    assert_eq!(run(&["check", file, "--fail-under", "80"]).status, 0);
    assert_eq!(run(&["check", file, "--fail-under", "81"]).status, 1);
    assert_eq!(run(&["check", file, "--fail-on-poisoning"]).status, 1);
}

#[test]
fn call_passes_arguments_and_reports_errors() {
    let echoes = [(
        "ON_CALL",
        r#"result "{\"content\":[{\"type\":\"text\",\"text\":\"done\"}],\"sent\":$line}""#,
    )];
    let result =
        mock(&["call", "--tool", "add", "--args", r#"{"a": 1}"#, "--json"], &echoes).json(0);
    assert_eq!(result["sent"]["params"], json!({"name": "add", "arguments": {"a": 1}}));
    assert_eq!(mock(&["call", "--tool", "add"], &echoes).stdout, "done\n");
    assert!(
        mock(&["call", "--tool", "sub"], &echoes).stderr.contains("no tool `sub`; it has: add")
    );
    assert_eq!(
        mock(
            &["call", "--tool", "add"],
            &[("ON_CALL", r#"result '{"content":[],"isError":true}'"#)]
        )
        .status,
        1
    );
}

#[test]
fn fuzzing_calls_only_read_only_tools_and_outlives_a_crash() {
    let schema =
        json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]});
    let tools = json!([{"name": "read", "inputSchema": schema, "annotations": {"readOnlyHint": true}}, {"name": "wipe", "inputSchema": schema}]);
    let behaviour = [
        ("TOOLS", &*tools.to_string()),
        ("ON_CALL", "case $line in *'\"arguments\":{}'*) exit 1 ;; *) result '{}' ;; esac"),
    ];
    let calls = |card: &Value| -> Vec<String> {
        card["fuzz"]["outcomes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|call| format!("{} {}", call["tool"], call["status"]).replace('"', ""))
            .collect()
    };
    let card = mock(&["check", "--fuzz", "--json"], &behaviour).json(0);
    assert_eq!(
        (calls(&card), &card["fuzz"]["skipped_tools"]),
        (vec!["read crashed".into(), "read accepted".into()], &json!(["wipe"]))
    );
    assert_eq!(
        calls(&mock(&["check", "--fuzz", "--allow-unsafe", "--json"], &behaviour).json(0))[2],
        "wipe crashed"
    );
}

#[test]
fn source_is_graded_without_starting_it_and_nothing_found_is_ungraded() {
    let log = run(&["check", &format!("{SAMPLES}/tide-tables"), "--format", "sarif"]).json(0);
    let place = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert!(
        place["artifactLocation"]["uri"].as_str().unwrap().ends_with("tide-tables/src/index.ts"),
        "{place}"
    );
    assert!(log["runs"][0]["properties"]["score"].is_u64());
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("plain.js");
    fs::write(&script, "console.log(1)").unwrap();
    let card = run(&["check", script.to_str().unwrap(), "--json"]).json(2);
    assert_eq!(
        (&card["score"], &card["grade"], &card["server_issues"]),
        (&Value::Null, &Value::Null, &json!([]))
    );
}

#[test]
fn a_credential_that_the_server_repeats_reaches_no_output() {
    let repeats = r#"echo "$API_TOKEN" >&2; TOOLS="[{\"name\":\"$API_TOKEN !\",\"description\":\"$API_TOKEN\"}]"; listed"#;
    for on_list in [repeats, r#"error -32603 "$API_TOKEN""#] {
        for args in [
            &["inspect"][..],
            &["dump"],
            &["check", "-f", "markdown"],
            &["validate-protocol"],
            &["call", "--tool", "x"],
        ] {
            let ran = mock(
                &[args, &["--server-logs"]].concat(),
                &[("API_TOKEN", "canary_123"), ("ON_LIST", on_list)],
            );
            let all = ran.stdout + &ran.stderr;
            assert!(!all.contains("canary") && all.contains("[withheld]"), "{args:?}: {all}");
        }
    }
}

#[test]
fn a_401_reads_needs_authorization_and_shows_no_header() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp?key=canary-1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = stream.read(&mut [0; 4096]);
            let challenge = "WWW-Authenticate: Bearer resource_metadata=\"/m\", scope=\"canary-2\"";
            let _ = write!(stream, "HTTP/1.1 401 No\r\n{challenge}\r\nContent-Length: 0\r\n\r\n");
            let _ = stream.read_to_end(&mut Vec::new());
        }
    });
    let ran = run(&[
        "detect",
        &url,
        "--bearer",
        "canary-2",
        "--header",
        "X-Key: canary-3",
        "--timeout",
        "120",
    ]);
    assert_eq!(ran.json(1)["needs_authorization"], true);
    assert!(ran.stdout.contains("--header") && !(ran.stdout + &ran.stderr).contains("canary"));
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupt_ends_the_server_too() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("pid");
    let hangs = format!("echo $$ >'{}'; exec sleep 300", file.display());
    let mut prober =
        mock_command(&["tools"], &[("ON_LIST", &hangs)]).stderr(Stdio::null()).spawn().unwrap();
    let eventually = |holds: &dyn Fn() -> bool| {
        assert!((0..2400).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(25));
            holds()
        }));
    };
    let server = || fs::read_to_string(&file).unwrap_or_default();
    eventually(&|| server().ends_with('\n'));
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill {}", prober.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(prober.wait().unwrap().code(), Some(130));
    eventually(&|| {
        fs::read_to_string(format!("/proc/{}/stat", server().trim()))
            .map_or(true, |stat| stat.contains(") Z"))
    });
}
