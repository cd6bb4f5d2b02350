//! Prints the analyzer's report for packages, one JSON line each. It builds without the pipeline,
//! and in a debug build reads the models from disk, which makes it the quick way to work on one.
//!
//! `cargo run -p mcp-passport-analyzer --example inspect -- ARCHIVE_OR_FOLDER[,DEPENDENCY...]...`

fn main() {
    mcp_passport_analyzer_testkit::inspect(mcp_passport_analyzer::analyze);
}
