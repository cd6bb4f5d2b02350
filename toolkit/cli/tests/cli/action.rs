//! The GitHub Action's scripts, with a stand-in for `gh`. The `live` check runs these.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::live::Ran;
use crate::support::BINARY;

/// Runs a script with the program on the `PATH`, and `gh` as a function that lists `COMMENTS` and
/// records writes.
fn script(name: &str, folder: &Path, variables: &[(&str, &str)]) -> Ran {
    let programs = Path::new(BINARY).parent().unwrap();
    let gh = r#"gh() { case $* in *--method*) echo "$*" ;; *) echo "$COMMENTS" ;; esac; }"#;
    let mut bash = Command::new("bash");
    bash.args([
        "-c",
        &format!("{gh}; . '{}/../../.github/action/{name}'", env!("CARGO_MANIFEST_DIR")),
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
