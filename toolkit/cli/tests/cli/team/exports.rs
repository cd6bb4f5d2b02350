use serde_json::{Value as Json, json};

use super::{configure, effect, npx, publish, release, run, steered};
use crate::support::Scratch;

fn project() -> Scratch {
    let scratch = Scratch::new();
    let effects = [
        effect("network", "api.example.com"),
        effect("file_read", "/etc/mail"),
        steered("file_write"),
    ];
    publish(
        &scratch,
        "mailer",
        json!({"description": "<b>Mails</b>"}),
        vec![release("1.0.0", json!({"send": effects}))],
    );
    let mut open = release("1.0.0", json!({"guess": []}));
    open.tools[0].behaviour.effects_complete = false;
    publish(&scratch, "guesser", json!({}), vec![open]);
    configure(
        &scratch,
        json!({
            "mail": {
                "command": "npx", "args": ["-y", "mailer@1.0.0", "--quiet", "."],
                "env": {"MAIL_TOKEN": "${MAIL_TOKEN}"},
            },
            "guess": npx("guesser@1.0.0"),
            "docs": {"type": "http", "url": "https://mcp.example.com/mcp"},
            "denied": npx("other@1.0.0"),
        }),
    );
    allow(&scratch, "'npm:mailer', 'npm:guesser'");
    scratch
}

fn allow(scratch: &Scratch, packages: &str) {
    let policy = format!("[allow]\npackages = [{packages}]\nremotes = ['mcp.example.com']");
    scratch.write("mcp-passport.policy.toml", policy);
}

fn read(scratch: &Scratch, path: &str) -> Json {
    serde_json::from_slice(&std::fs::read(scratch.path("out").join(path)).unwrap()).unwrap()
}

#[test]
fn claude_code_gets_exact_commands_and_urls() {
    let scratch = project();
    assert_eq!(run(&scratch, "export-allowed -f claude-code -o out").status, 0);
    let allowed = json!([
        {"serverUrl": "https://mcp.example.com/mcp"},
        {"serverCommand": ["npx", "-y", "guesser@1.0.0"]},
        {"serverCommand": ["npx", "-y", "mailer@1.0.0", "--quiet", "."]},
    ]);
    let settings = json!({"allowManagedMcpServersOnly": true, "allowedMcpServers": allowed});
    assert_eq!(read(&scratch, "managed-settings.json"), settings);

    configure(
        &scratch,
        json!({"mail": {"command": "npx", "args": ["mailer@1.0.0", "opensesame"]}}),
    );
    let ran = run(&scratch, "export-allowed -f claude-code -o out");
    assert!(
        ran.status == 1 && ran.stderr.contains("an argument may be a secret"),
        "{}",
        ran.stderr
    );
    assert_eq!(read(&scratch, "managed-settings.json")["allowedMcpServers"], json!([]));
}

#[test]
fn the_registry_has_each_address_of_the_read_api_and_forgets_what_is_no_longer_allowed() {
    let scratch = project();
    assert_eq!(run(&scratch, "export-allowed -f registry -o out").status, 0);
    let list = read(&scratch, "v0.1/servers/index.html");
    assert_eq!(list["metadata"]["count"], 3);
    assert!(
        !std::fs::read_to_string(scratch.path("out/v0.1/servers/index.html"))
            .unwrap()
            .contains('<')
    );
    let entry = read(&scratch, "v0.1/servers/local.npm/mailer/versions/latest");
    assert_eq!(entry, read(&scratch, "v0.1/servers/local.npm/mailer/versions/1.0.0"));
    assert_eq!(entry, list["servers"][1]);
    let package = &entry["server"]["packages"][0];
    assert_eq!((&package["identifier"], &package["version"]), (&json!("mailer"), &json!("1.0.0")));
    assert_eq!(
        package["environmentVariables"][0],
        json!({"name": "MAIL_TOKEN", "isRequired": true, "isSecret": true})
    );

    scratch.write("out/v0.1/servers/notes.txt", "mine");
    allow(&scratch, "'npm:guesser'");
    assert_eq!(run(&scratch, "export-allowed -f registry -o out").status, 0);
    assert!(!scratch.path("out/v0.1/servers/local.npm/mailer").exists());
    assert!(scratch.path("out/v0.1/servers/notes.txt").exists());
}

#[test]
fn a_profile_is_given_only_where_effects_are_complete() {
    let scratch = project();
    let ran = run(&scratch, "export-allowed -f toolhive -o out");
    assert!(
        ran.status == 1
            && ran.stderr.contains("guess is left out: not all of its effects are known")
    );
    assert!(
        ran.stderr.contains("mail: it uses paths that are not fixed")
            && !scratch.path("out/guess.json").exists()
    );
    let outbound = json!({
        "insecure_allow_all": false, "allow_host": ["api.example.com"], "allow_port": [443],
    });
    let profile = json!({
        "name": "mail", "read": ["/etc/mail"], "write": [], "network": {"outbound": outbound},
    });
    assert_eq!(read(&scratch, "mail.json"), profile);

    run(&scratch, "export-allowed -f docker -o out");
    let registry = &read(&scratch, "catalog.yaml")["registry"];
    assert_eq!(Vec::from_iter(registry.as_object().unwrap().keys()), ["mail"]);
    assert_eq!(registry["mail"]["allowHosts"], json!(["api.example.com:443"]));
    assert_eq!(registry["mail"]["volumes"], json!(["/etc/mail:/etc/mail:ro"]));
}

#[test]
fn a_file_that_no_export_wrote_is_kept() {
    let scratch = project();
    scratch.write("out/managed-settings.json", "{}");
    assert!(
        run(&scratch, "export-allowed -f claude-code -o out").stderr.contains("is not overwritten")
    );
    assert_eq!(read(&scratch, "managed-settings.json"), json!({}));
}
