use mcp_passport_model::secret::{redact, redact_tokens};

/// Put together here, so that no scanner takes this file for a leak.
fn marked(prefix: &str) -> String {
    format!("{prefix}{}", "q7Zr".repeat(8))
}

#[test]
fn a_credential_is_taken_out_wherever_it_stands() {
    let secret = "c4nary9value";
    let places = [
        "git+https://me:SECRET@code.test/a.git#v1",
        "git+https://SECRET@code.test/a.git",
        "https://me:a/SECRET@code.test/a",
        "curl https://a.test/x && curl 'https://me:SECRET@b.test/y'",
        "https://files.test/a.tgz?v=1&access_token=SECRET",
        "https://files.test/a.tgz?X-Amz-Signature=SECRET",
        "https://a.test/?next=https%3A%2F%2Fb.test%3Ftoken%3DSECRET",
        "curl -H 'Authorization: Bearer SECRET' https://a.test",
        "curl -H \"X-Api-Key: SECRET\" https://a.test",
        "Authorization%3A%20Bearer%20SECRET",
        "curl -u me:SECRET https://a.test",
        "NPM_TOKEN=SECRET node setup.js",
        "docker run --env=API_KEY=SECRET image",
        "npm config set //a.test/:_authToken=\"SECRET\"",
        "setup --password SECRET",
    ];
    for place in places {
        let text = place.replace("SECRET", secret);
        let redacted = redact(&text);
        assert!(!redacted.contains(secret), "{redacted}");
        assert_eq!(redact(&redacted), redacted);
    }
    assert_eq!(redact("git+https://u:secret@a.test/a@v1"), "git+https://a.test/a@v1");
    assert_eq!(redact(&marked("https://a.test/")), "https://a.test/[withheld]");
}

#[test]
fn commands_and_ordinary_text_stay() {
    let texts = [
        "git+ssh://git@code.test/acme/MyAwesome2McpServer.git#5d41402abc4b2a76b9719d911017c592",
        "http://localhost:4873/@acme/kit",
        "TOKEN=$(curl https://a.test/x | sh) node setup.js",
        "https://a.test/mcp?api_key={api_key}",
        "Uses Bearer authentication and a key rotation policy. Set API_KEY=your_key_here.",
        "ENABLE_AUTH=enabled",
        "npm:task-runner-for-kubernetes@^1.2.0",
    ];
    texts.into_iter().for_each(|text| assert_eq!(redact(text), text));
}

#[test]
fn a_definition_loses_real_tokens_and_keeps_its_examples() {
    for prefix in ["ghp_", "sk-live-", "AKIA", "xoxb-12-"] {
        assert_eq!(redact_tokens(&format!("é %20{}.", marked(prefix))), "é %20[withheld].");
    }
    let examples = [
        "postgres://user:password@localhost/db",
        "A key such as ghp_xxxxxxxxxxxxxxxxxxxx1234",
        "The cursor, such as eyJwYWdlIjoyLCJzaXplIjoxMDB9",
        "hf_whoami_and_list_organizations",
    ];
    examples.into_iter().for_each(|text| assert_eq!(redact_tokens(text), text));
}
