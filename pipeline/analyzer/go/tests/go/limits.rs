//! Source that is too deep or damaged gives gaps, and never a crash.

use mcp_passport_analyzer_engine::{Outcome, Package, Report};

use crate::analyze;

fn program(statements: &str) -> String {
    format!(
        "package main\nimport (\"github.com/mark3labs/mcp-go/mcp\"; \
         \"github.com/mark3labs/mcp-go/server\")\nfunc main() {{\ns := \
         server.NewMCPServer(\"s\", \"1\")\ns.AddTool(mcp.NewTool(\"first\"), \
         nil)\n{statements}\nserver.ServeStdio(s)\n}}\n"
    )
}

fn report(source: &str) -> Report {
    let files = [("go.mod", "module example.test/deep-mcp\n"), ("main.go", source)];
    let files = files.map(|(path, text)| (path.to_owned(), text.as_bytes().into())).into();
    analyze(
        &Package {
            ecosystem: "golang".to_owned(),
            name: "deep-mcp".to_owned(),
            files,
            ..Package::default()
        },
        &[],
    )
}

#[test]
fn deep_nesting_is_a_gap_on_the_list() {
    for (open, inner, close) in [
        ("(", "1", ")"),
        ("[]any{", "1", "}"),
        ("func() any { return ", "1", " }()"),
        ("", "1", "+1"),
    ] {
        let report =
            report(&program(&format!("_ = {}{inner}{}", open.repeat(2_000), close.repeat(2_000))));
        assert_eq!((report.outcome, report.tools.len()), (Outcome::Partial, 1), "{open}");
        assert_eq!(report.gaps[0].cause, "limit", "{open}");
    }
}

#[test]
fn source_with_any_one_punctuation_mark_missing_never_crashes() {
    let source = program(
        "type T[K any] struct{ A []K `json:\"a\"` }\nfor i, v := range (T[int]{A: []int{1}}).A \
         { switch x := any(v).(type) { case int: defer println(i, x, 'a') } }",
    );
    for at in (source.find("type T").unwrap()..source.len())
        .filter(|at| source.as_bytes()[*at].is_ascii_punctuation())
    {
        let reason =
            report(&format!("{}{}", &source[..at], &source[at + 1..])).reason.unwrap_or_default();
        assert!(!reason.contains("crashed"), "without byte {at}: {reason}");
    }
}
