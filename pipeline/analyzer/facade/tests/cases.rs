//! Packages that declare their tools, and those that the survey has a say in.

use std::path::Path;

use mcp_passport_analyzer::analyze;
use mcp_passport_analyzer_testkit::cases;

#[test]
fn reports_say_what_the_cases_expect() {
    cases::check_folder(analyze, &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"));
}
