//! Works out what an MCP server would list by evaluating its source.
//!
//! The crate knows nothing of the network, the clock or the disk: equal packages give equal reports.

mod dify;
mod javascript;
mod models;
mod python;
mod walk;

use mcp_passport_analyzer_core::front_end::Reader;
use mcp_passport_analyzer_core::{engine, front_end};

pub use mcp_passport_analyzer_core::{
    EnvironmentVariable, Evidence, Gap, Item, Launch, Library, Need, Outcome, Package, Report, needs_content,
};

/// Changes whenever the same package may give a different report, so that stored results are redone.
pub const VERSION: u32 = 3;

const READERS: &[Reader] = &[
    Reader {
        ecosystem: "npm",
        endings: &[".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"],
        front_end: javascript::front_end,
    },
    Reader { ecosystem: "pypi", endings: &[".py"], front_end: python::front_end },
    mcp_passport_analyzer_go::READER,
    mcp_passport_analyzer_rust::READER,
    mcp_passport_analyzer_jvm::READER,
    mcp_passport_analyzer_dotnet::READER,
];

/// Analyses one package. `dependencies` holds the packages that an earlier report's `needs` asked for.
pub fn analyze(package: &Package, dependencies: &[Package]) -> Report {
    dify::report(package).unwrap_or_else(|| mcp_passport_analyzer_core::analyze(READERS, package, dependencies))
}
