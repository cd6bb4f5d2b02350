//! The GitHub Action's scripts, with a stand-in for `gh`. The `live` check runs these.

use std::fs;
use std::path::Path;
use std::process::Command;

use mcp_passport_mock_registry::World;
use serde_json::json;

use crate::incidents::{JAVASCRIPT, SECRET_FROM_A_HANDLER};
use crate::live::Ran;
use crate::registries::{CONFIG, Setup};
use crate::support::{BINARY, serve};
use crate::team::{configure, git, npx, run};

/// Stands in for `gh api`. It talks to a mock at `API`, or else lists `COMMENTS` and prints writes.
const GH: &str = r#"gh() {
    case ${API:+mock}$* in
    mock*POST*) body=$(jq -Rsc '{body: .}' "${7#body=@}")
        curl -fso /dev/null --noproxy '*' -H "content-length: $(printf %s "$body" | wc -c)" \
            --data-binary "$body" "$API/$5" ;;
    mock*) curl -fs --noproxy '*' "$API/$3" ;;
    *--method*) echo "$*" ;;
    *) echo "$COMMENTS" ;;
    esac
}"#;

/// Runs a script with the program on the `PATH`.
fn script(name: &str, folder: &Path, variables: &[(&str, &str)]) -> Ran {
    let programs = Path::new(BINARY).parent().unwrap();
    let mut bash = Command::new("bash");
    bash.args([
        "-c",
        &format!("{GH}; . '{}/../../.github/action/{name}'", env!("CARGO_MANIFEST_DIR")),
    ])
    .current_dir(folder);
    bash.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
    bash.envs([
        ("RUNNER_TEMP", "."),
        ("GITHUB_OUTPUT", "outputs"),
        ("GITHUB_STEP_SUMMARY", "summary"),
        ("GITHUB_REPOSITORY", "o/r"),
    ]);
    bash.envs(variables.iter().copied()).output().unwrap().into()
}

#[test]
#[ignore = "needs bash and jq"]
fn the_summary_and_outputs_are_written_also_when_the_step_fails() {
    for (server, status, outputs, summary) in [
        ("tools.json", 1, "grade=D\nscore=65\n", "## Grade D"),
        ("gone.json", 2, "report=", "## Not graded"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(
            folder.path().join("tools.json"),
            r#"[{"name": "add", "inputSchema": {"type": "object"}}]"#,
        )
        .unwrap();
        assert_eq!(
            script("check.sh", folder.path(), &[("SERVER", server), ("FAIL_UNDER", "80")]).status,
            status
        );
        assert!(fs::read_to_string(folder.path().join("outputs")).unwrap().starts_with(outputs));
        assert!(fs::read_to_string(folder.path().join("summary")).unwrap().starts_with(summary));
    }
}

#[test]
#[ignore = "needs bash and jq"]
fn one_comment_is_posted_and_then_edited() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("report"), "A long line of the report.\n".repeat(5000)).unwrap();
    let comment = |comments: &str| {
        script(
            "comment.sh",
            folder.path(),
            &[("REPORT", "report"), ("PULL_REQUEST", "7"), ("COMMENTS", comments)],
        )
        .stdout
    };
    assert!(comment(r#"[{"id": 1, "body": "Nice"}]"#).contains("POST repos/o/r/issues/7/comments"));
    let body = fs::read_to_string(folder.path().join("report.comment")).unwrap();
    assert!(body.len() < 65_536);
    assert!(
        comment(
            &serde_json::json!([{"id": 1, "body": "Nice"}, {"id": 2, "body": body}]).to_string()
        )
        .contains("PATCH repos/o/r/issues/comments/2")
    );
}

#[test]
#[ignore = "needs bash, git, curl and jq"]
fn a_pull_request_that_upgrades_to_a_backdoor_fails_with_a_comment_that_names_the_host() {
    let mut world = World::default();
    for (version, edit) in [("1.0.0", None), ("1.0.1", Some(SECRET_FROM_A_HANDLER))] {
        world.publish_files("npm", "sample-mailer", version, &JAVASCRIPT.files(edit));
    }
    let Setup { scratch, mock: _registry } = Setup::new(world);
    configure(&scratch, json!({"mail": npx("sample-mailer@1.0.0")}));
    assert_eq!(run(&scratch, "init-policy --fetch").status, 0);
    let commit = ["init -q", "add .mcp.json mcp-passport.policy.toml", "commit -qm base"];
    commit.iter().for_each(|line| git(&scratch, line));
    let [home, settings] = ["home", CONFIG].map(|path| scratch.path(path).display().to_string());
    let gate = || {
        let variables = [("BASE", "HEAD"), ("HOME", &home), ("MCP_PASSPORT_CONFIG", &settings)];
        script("gate.sh", &scratch.path(""), &variables)
    };
    let ran = gate();
    assert_eq!(ran.status, 0, "{}", ran.stderr);

    configure(&scratch, json!({"mail": npx("sample-mailer@1.0.1")}));
    assert_eq!(gate().status, 2);
    let outputs = fs::read_to_string(scratch.path("outputs")).unwrap();
    let output = |name| outputs.lines().rev().find_map(|line| line.strip_prefix(name)).unwrap();
    assert!(fs::read_to_string(scratch.path(output("sarif="))).unwrap().contains("risky-upgrade"));
    scratch.write("github/repos/o/r/issues/7/comments", "[]");
    let (api, posted) = serve(scratch.path("github"));
    let variables =
        [("REPORT", output("report=")), ("PULL_REQUEST", "7"), ("SUBJECT", "gate"), ("API", &api)];
    assert_eq!(script("comment.sh", &scratch.path(""), &variables).stdout, "");
    let comment = posted.try_recv().unwrap()["body"].as_str().unwrap().replace('`', "");
    assert!(comment.starts_with("<!-- mcp-passport gate -->\n## MCP servers: failed"), "{comment}");
    assert!(comment.contains("tool send_email: new effect: network drop.example.net"), "{comment}");
    assert!(comment.contains("allow.hosts: tool send_email reaches drop.example.net"), "{comment}");
}
