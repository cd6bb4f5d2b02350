use std::io::{Read, Write};
use std::net::TcpListener;

use serde_json::json;

use super::{column, configure, project, run, tools};
use crate::live::MOCK;
use crate::support::Scratch;

#[test]
fn a_failed_probe_says_why_and_has_no_hash_or_grade() {
    let scratch = Scratch::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            _ = stream.read(&mut [0; 4096]);
            _ = write!(
                stream,
                "HTTP/1.1 401 No\r\nWWW-Authenticate: Bearer\r\nContent-Length: 0\r\n\r\n"
            );
            _ = stream.read_to_end(&mut Vec::new());
        }
    });
    configure(
        &scratch,
        json!({
            "a": {"url": url},
            "b": {"command": "sh", "args": [MOCK], "env": {"ON_LIST": "error -32603"}},
            "c": {"command": "sh", "args": [MOCK], "env": {"TOKEN": "${UNSET_TOKEN}"}},
            "d": {"command": "sh", "args": [MOCK], "disabled": true},
        }),
    );
    let report = run(&scratch, &["scan", "--probe-live", "--json"]).json(1);
    let expected = [
        "claude-code:a: needs authorization (HTTP 401); give its entry a header, or a URL \
         target --header or --bearer",
        "claude-code:b: it answered with error -32603",
        "claude-code:c: not probed: the variable UNSET_TOKEN is not set",
    ];
    assert_eq!(report["errors"], json!(expected));
    for field in ["/live_probe/grade", "/live_probe/toolset_canonical_hash"] {
        assert_eq!(column(&report["servers"], field), json!([null, null, null, null]));
    }
    assert!(
        run(&scratch, &["scan", "--timeout", "0.2", "--", "sleep", "60"])
            .stdout
            .contains("raise --timeout")
    );
}

#[test]
fn arguments_may_name_the_entrys_own_variables() {
    let scratch = Scratch::new();
    scratch.write("settings.env", "# note\nexport SHELL_NAME='sh'");
    let entry = json!({"command": "env", "args": ["${SHELL_NAME}", "${SCRIPT}"], "env": {"SCRIPT": MOCK}, "envFile": "${workspaceFolder}/settings.env"});
    configure(&scratch, json!({"a": entry}));
    assert_eq!(
        run(&scratch, &["scan", "--probe-live", "--json"]).json(0)["servers"][0]["live_probe"]["tools_count"],
        1
    );
}

#[test]
fn an_automatic_passport_is_taken_up_by_validate_and_sync() {
    let scratch = project(&tools());
    assert_eq!(run(&scratch, &["scan", "--auto-passport"]).status, 0);
    assert_eq!(scratch.json(&["validate"])["valid"], 1);
    scratch.npm_server("in/other.tgz", "other", "1.0.0", &json!([]));
    scratch.text(&["sync", "--from", "in"]);
    assert_eq!(scratch.passports(".")["tides"]["versions"][0]["tool_signatures"][1]["name"], "b");
}
