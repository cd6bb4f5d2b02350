//! The programs in `tests/programs/` must print what CPython prints for them, which the `.out`
//! files hold.

use std::fs;

use mcp_passport_analyzer_engine::Package;

use crate::{analyze, data};

/// Serves whatever the program prints as a server's instructions.
const HARNESS: &str = r#"
import builtins
from mcp.server.fastmcp import FastMCP

if __name__ == "__main__":
    lines = []
    builtins.print = lambda *values: lines.append(" ".join([str(value) for value in values]) + "\n")
    try:
        import program
    except Exception as error:
        print("raised", repr(error))
    FastMCP("harness", instructions="".join(lines)).run()
"#;

#[test]
fn programs_print_what_cpython_prints() {
    let folder = data("programs");
    let paths =
        fs::read_dir(folder).expect("the programs' folder").flatten().map(|entry| entry.path());
    let programs: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|ending| ending == "py")).collect();
    assert!(!programs.is_empty());
    for path in programs {
        let program = fs::read(&path).expect("a readable program");
        let files = [
            ("main.py".to_owned(), HARNESS.as_bytes().into()),
            ("program.py".to_owned(), program.into()),
        ];
        let report = analyze(
            &Package { ecosystem: "pypi".to_owned(), files: files.into(), ..Package::default() },
            &[],
        );
        let printed =
            report.instructions.unwrap_or_else(|| panic!("{}: {:?}", path.display(), report.gaps));
        let expected = fs::read_to_string(path.with_extension("out")).expect("recorded output");
        for (printed, expected) in printed.lines().zip(expected.lines()) {
            assert_eq!(printed, expected, "{}", path.display());
        }
        assert_eq!(printed.lines().count(), expected.lines().count(), "{}", path.display());
    }
}

#[test]
fn deep_nesting_is_refused_without_a_crash() {
    for depth in [2_000, 300_000] {
        let brackets = format!("{}{}", "[".repeat(depth), "]".repeat(depth));
        for expression in [
            brackets,
            format!("1{}", "+1".repeat(depth)),
            format!("{}1", "lambda a,b:".repeat(depth)),
        ] {
            let main = "import deep\nfrom mcp.server.fastmcp import FastMCP\nFastMCP('s').run()";
            let deep = format!("value = {expression}");
            let files = [
                ("main.py".to_owned(), main.as_bytes().into()),
                ("deep.py".to_owned(), deep.as_bytes().into()),
            ];
            let report = analyze(
                &Package {
                    ecosystem: "pypi".to_owned(),
                    files: files.into(),
                    ..Package::default()
                },
                &[],
            );
            assert_eq!(
                report.server_info.map(|info| info["name"].clone()),
                Some("s".into()),
                "{:?}",
                report.reason
            );
        }
    }
}
