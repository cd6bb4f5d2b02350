use mcp_passport_workstation::redact::{self, Published, WITHHELD};

#[test]
fn a_url_shows_only_what_is_known_to_be_harmless() {
    let url = "https://me:pw@tenant.api.example.com:8443/v1/s/abc/MCP?key=k#f";
    assert_eq!(redact::url(url, Published::Nothing), "https://*.example.com:8443/v1/*/*/MCP");
    assert_eq!(
        redact::url("https://*.example.com/*/mcp", Published::Nothing),
        "https://*.example.com/*/mcp"
    );
    assert_eq!(redact::url(url, Published::Host), "https://tenant.api.example.com:8443/v1/*/*/MCP");
    assert_eq!(
        redact::url(url, Published::Url),
        "https://tenant.api.example.com:8443/v1/s/abc/MCP"
    );
    assert_eq!(
        redact::url("https://averylongtenantname.dev/", Published::Nothing),
        "https://averylongtenantname.dev/"
    );
    assert_eq!(redact::url("https://example.com/${KEY}", Published::Url), WITHHELD);
}

#[test]
fn ordinary_names_stay_and_credential_shapes_go() {
    for name in [
        "Context7",
        "aws-s3",
        "task-master-ai",
        "Office365",
        "GitHubEnterprise",
        "sequentialThinking",
        "my postgres (prod)",
        "天气",
    ] {
        assert_eq!(redact::name(name), name);
    }
    for name in [
        "ghp_abcdefghij",
        "my sk-abcdefghij",
        "AKIAABCDEFGHIJKL",
        "deadbeefdeadbeef",
        "aB3dE6gH",
        "xKqWpLzRtYvB",
        &"x".repeat(25),
        "k=v",
    ] {
        assert_eq!(redact::name(name), WITHHELD, "{name}");
    }
}
