//! The analyzer's front end for Java, Kotlin and class files.
//!
//! Three readers fill one syntax tree (`syntax`), which is lowered to the shared evaluator
//! (`lower`, `runtime`).
//! `builtins` models the standard and JSON libraries, and `libraries` the MCP SDKs and frameworks.

mod builtins;
mod front;
mod libraries;
mod lower;
mod project;
mod runtime;
mod syntax;

use mcp_passport_analyzer_engine::front_end::Reader;

pub const READER: Reader = Reader {
    ecosystem: "maven",
    endings: &[".java", ".kt", ".class"],
    front_end: front::front_end,
};

/// The names that nearly every module needs.
mod prelude {
    pub use std::rc::Rc;

    pub use mcp_passport_analyzer_engine::{
        Cause, Flow, Hint, Kind, ObjectId, Place, Signal, Str, Type as Sort, Unknown, Value, cause,
    };

    pub use crate::project::{Site, Type};
    pub use crate::runtime::{Args, Machine, Objects, Special};
    pub use crate::syntax::{Class, ClassKind, Method};
}
