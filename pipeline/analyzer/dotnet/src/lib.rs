//! C# source and .NET assemblies, read into one table of types and evaluated by one runtime.
//!
//! Libraries are modelled in C#, under `models/`. Reflection and schema generation are native.

mod builtins;
mod front;
mod libraries;
mod lower;
mod project;
mod runtime;
mod syntax;

use mcp_passport_analyzer_engine as engine;
use mcp_passport_analyzer_engine::front_end::Reader;

pub const READER: Reader = Reader { ecosystem: "nuget", endings: &[".cs"], front_end: front::open };
