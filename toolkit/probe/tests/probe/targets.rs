use mcp_passport_probe::{Remote, Target, resolve_shim};
use serde_json::json;

fn shown(text: &str) -> String {
    Target::parse(text).map_or_else(|error| error.to_string(), |target| target.to_string())
}

#[test]
fn targets_are_read_without_expansion() {
    assert_eq!(
        shown("npx:@demo/mcp@1.2 --dir 'my files'"),
        "npx -y @demo/mcp@1.2 --dir 'my files'"
    );
    assert_eq!(shown("MODE=a node $HOME/*.js"), "node '$HOME/*.js'");
    assert_eq!(shown(" HTTP://localhost:80/mcp "), "http://localhost/mcp");
    assert_eq!(shown("node 'x"), "the command line has an unclosed quote");
    assert_eq!(shown(""), "the command is empty");
    assert!(shown("ws://localhost").contains("no MCP transport"));
}

#[test]
fn credentials_are_withheld_wherever_they_were_given() {
    for text in [
        "server --token canary --verbose",
        "server --api-key=canary",
        "docker run -e GITHUB_TOKEN=canary image",
        "docker run --env=DB_PASSWORD=canary image",
        "proxy --header 'X-Tenant: canary'",
        "server postgres://app:canary@db/main",
        "server ghp_canary0123456789abcdefgh",
        "https://me:canary@host.invalid/s/canary0123456789abcdef/mcp?k=canary#canary",
    ] {
        let target = Target::parse(text).unwrap();
        assert!(!format!("{target} {target:?}").contains("canary"), "{target}");
    }
}

#[test]
fn credentials_that_a_server_repeats_are_masked() {
    let remote = Remote::parse("http://localhost/")
        .unwrap()
        .bearer("canary-123")
        .unwrap()
        .header("X-Key", "test")
        .unwrap();
    let secrets = Target::Http(remote).secrets();
    assert_eq!(
        secrets.mask("bad token canary-123, bad key test, latest"),
        "bad token [withheld], bad key [withheld], latest"
    );
    let mut reply = json!({"canary-123": ["got Bearer canary-123", "Runs a test"]});
    assert!(secrets.mask_json(&mut reply));
    assert_eq!(reply, json!({"[withheld]": ["got [withheld]", "Runs a test"]}));
}

#[test]
fn a_windows_shim_is_found_before_the_shell_script_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["npx", "npx.cmd"] {
        std::fs::write(folder.path().join(name), "").unwrap();
    }
    assert_eq!(
        resolve_shim("npx", folder.path().as_os_str(), ".COM;.EXE;.CMD"),
        Some(folder.path().join("npx.cmd"))
    );
    assert_eq!(resolve_shim("uvx", folder.path().as_os_str(), ".COM;.EXE;.CMD"), None);
}
