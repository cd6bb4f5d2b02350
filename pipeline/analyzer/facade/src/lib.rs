//! Works out what an MCP server would list by evaluating its source.
//!
//! The crate knows nothing of the network, the clock or the disk: equal packages give equal
//! reports.

pub mod version;

mod dify;

use mcp_passport_analyzer_engine::Observer;
use mcp_passport_analyzer_engine::front_end::Reader;

pub use mcp_passport_analyzer_engine::{
    Behaviour, Effect, EnvironmentVariable, Evidence, Gap, Item, Launch, Lead, Library, Need,
    Outcome, Package, Report, needs_content,
};

const READERS: &[Reader] = &[
    mcp_passport_analyzer_javascript::READER,
    mcp_passport_analyzer_python::READER,
    mcp_passport_analyzer_go::READER,
    mcp_passport_analyzer_rust::READER,
    mcp_passport_analyzer_jvm::READER,
    mcp_passport_analyzer_dotnet::READER,
];

/// Analyses one package. `dependencies` holds the packages that an earlier report's `needs` asked
/// for.
pub fn analyze(package: &Package, dependencies: &[Package]) -> Report {
    analyze_observed(package, dependencies, &|_| {})
}

/// The same, with an observer of the search for the server.
pub fn analyze_observed(
    package: &Package,
    dependencies: &[Package],
    observer: Observer<'_>,
) -> Report {
    if let Some(report) = dify::report(package) {
        return Report { analyzer_version: Some(version::OF_ALL), ..report };
    }
    let report =
        mcp_passport_analyzer_engine::analyze_observed(READERS, package, dependencies, observer);
    let reader = mcp_passport_analyzer_engine::reader_for(READERS, package);
    let version = reader.map_or(version::OF_ALL, |reader| version::of_ecosystem(reader.ecosystem));
    Report { analyzer_version: Some(version), ..report }
}
