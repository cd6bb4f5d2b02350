//! A credential reaches no output, in any part or spelling.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use serde_json::json;

use super::{configure, mock_entry, read, run};
use crate::live::MOCK;
use crate::support::{Scratch, tool};

#[test]
fn a_repeated_credential_is_masked_in_every_spelling() {
    let basic = format!("Basic {}", STANDARD.encode("me:canary-horse"));
    let encoded = STANDARD.encode("someone:canary-horse");
    let url_safe = URL_SAFE_NO_PAD.encode("x:canary???>>>");
    for (name, value, repeated) in [
        ("HEADER", "Bearer canary-horse", "canary-horse"),
        ("HEADER", &basic, "canary-horse"),
        ("HEADERS", r#"{"Authorization": "Bearer canary-horse"}"#, "canary-horse"),
        ("OPTIONS", "--verbose --api-key canary-horse", "canary-horse"),
        ("DATABASE", "Server=db;User Id=me;Password=canary-horse", "canary-horse"),
        ("DATABASE", "postgres://me:can%40ary1@db/x", "can@ary1"),
        ("DATABASE", "mongodb://me:canary@a:1,b:2/x", "me:canary@a"),
        ("DATABASE", "jdbc:mysql://db/x?password=canary-horse", "canary-horse"),
        ("COOKIE", "a=b; session=canary-horse", "canary-horse"),
        ("PASSWORD", "canary7", "canary7"),
        ("API_KEY", "canary+a/b c", "canary%2ba%2Fb%20c"),
        ("API_KEY", "canary+a/b c", "canary%2Ba/b+c"),
        ("API_KEY", "canary+a/b", "canary%252Ba%252Fb"),
        ("API_KEY", "canary\"é/\\😀", r#"canary\"\u00e9\/\\\ud83d\ude00"#),
        ("API_KEY", "canary<&>'", "canary&lt;&amp;&gt;&#x27;"),
        ("API_KEY", "canary-horse", &encoded),
        ("API_KEY", "canary???>>>", &url_safe),
        ("API_KEY", "canary-horse", "63616e6172792d686f727365"),
    ] {
        let scratch = Scratch::new();
        configure(&scratch, mock_entry(json!({name: value})));
        scratch
            .write("tools.json", json!([tool("a", &format!("Uses {repeated} now"))]).to_string());
        run(&scratch, "pin --timeout 120");
        run(&scratch, "scan --probe-live --timeout 120 --save-baseline base.json");
        let variable = shell_words::quote(&format!("{name}={value}")).into_owned();
        let start = "--env 'ON_START=TOOLS=$(cat tools.json)' --timeout 120";
        let live = run(&scratch, &format!("dump {start} --env {variable} -- sh '{MOCK}'")).stdout;
        for output in [read(&scratch, "mcp-passport.lock"), read(&scratch, "base.json"), live] {
            let line = output.lines().find(|line| line.contains("Uses")).unwrap();
            let is_masked = line.contains("Uses [withheld] now") || line.contains(":[withheld]@");
            assert!(is_masked, "{value}: {line}");
        }
    }
}

#[test]
fn ordinary_words_and_settings_are_not_masked() {
    let scratch = Scratch::new();
    let variables =
        json!({"API_KEY": "test", "MAX_TOKENS": "4096", "GREETING": "welcome everybody"});
    configure(&scratch, mock_entry(variables));
    let description = "A test for everybody, of 4096 tokens";
    scratch.write("tools.json", json!([tool("a", description)]).to_string());
    assert_eq!(run(&scratch, "pin --timeout 120").status, 0);
    assert!(read(&scratch, "mcp-passport.lock").contains(description));
}

#[test]
fn a_lock_that_holds_a_credential_still_fits_and_does_not_print_it() {
    let scratch = Scratch::new();
    configure(&scratch, mock_entry(json!({"HEADER": "Bearer canary-horse"})));
    scratch.write("tools.json", json!([tool("a", "Uses canary-horse")]).to_string());
    run(&scratch, "pin --timeout 120");
    let earlier =
        read(&scratch, "mcp-passport.lock").replace("Uses [withheld]", "Uses canary-horse");
    scratch.write("mcp-passport.lock", earlier);
    let ran = run(&scratch, "scan --probe-live --timeout 120");
    assert!(ran.status == 0 && !ran.stdout.contains("canary"), "{}", ran.stdout);
    run(&scratch, "pin --timeout 120");
    assert!(!read(&scratch, "mcp-passport.lock").contains("canary"));
}
