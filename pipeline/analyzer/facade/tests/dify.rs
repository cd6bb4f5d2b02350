//! Packages that declare their tools, and need no front end.

use std::path::Path;

use mcp_passport_analyzer::analyze;
use mcp_passport_analyzer_testkit::cases;

#[test]
fn reports_say_what_the_cases_expect() {
    cases::check_folder(analyze, &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"));
}
