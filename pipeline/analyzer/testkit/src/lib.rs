//! The analyzer's tests are data: packages in, reports out. This crate runs them for each front
//! end.

pub mod cases;
pub mod conformance;
pub mod folder;
pub mod idioms;
pub mod oracle;

mod compare;

use mcp_passport_analyzer_engine::{Package, Report};

/// A package and its dependencies in, a report out.
pub type Analyze = fn(&Package, &[Package]) -> Report;
