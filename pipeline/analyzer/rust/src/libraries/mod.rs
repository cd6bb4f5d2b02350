//! What libraries do through procedural macros: derives, and attributes that write code.

pub mod catalog;
mod clap;
pub mod json_rpc;
mod rmcp;
mod rust_mcp_sdk;
pub mod schemars;
pub mod serde;
pub mod strum;
pub mod web;

use crate::Machine;
use crate::engine::{Flow, Signal, Value};
use crate::project::item::Item;
use crate::project::program::Program;
use crate::project::types::Ty;
use crate::runtime::values::Values;
use crate::syntax::{Snippet, Syntax};

/// What the attributes of an `impl` add.
#[derive(Default)]
pub struct Expansion {
    pub members: Option<Snippet>,
    pub beside: Option<Snippet>,
}

/// The items that an item's attributes add next to it.
pub fn items_beside(program: &Program, item: &Item) -> Vec<Snippet> {
    let texts = [
        rmcp::definition_function(program, item),
        rmcp::calling_function(program, item),
        rust_mcp_sdk::tool_functions(item),
    ];
    texts.into_iter().flatten().map(|text| Snippet::generated(text, item.syntax.place())).collect()
}

pub fn expand_impl(program: &Program, block: &Item) -> Expansion {
    rmcp::expand_impl(program, block)
}

/// A library's macro that stands where an item does, and that its model cannot write as
/// `macro_rules!`.
pub fn expand_item_macro(program: &Program, name: &str, arguments: &Syntax) -> Option<Snippet> {
    program.version_of("rmcp").filter(|_| name == "tool_box")?;
    Some(Snippet::generated(rmcp::tool_box(arguments)?, arguments.place()))
}

/// An associated function that a derive gives a type.
pub fn derived_function(
    m: &mut Machine,
    ty: &Ty,
    name: &str,
    values: &[Value],
) -> Flow<Option<Value>> {
    let derives = |derive: &str| ty.declared().is_some_and(|item| item.attributes.derives(derive));
    Ok(Some(match (name, values) {
        ("json_schema", []) if derives("JsonSchema") => rust_mcp_sdk::json_schema(m, ty)?,
        ("json_schema", [generator]) => {
            schemars::generate(m, &m.read(generator.clone()), ty, "own_schema")?
        }
        ("parse" | "from_args" | "try_parse", []) if derives("Parser") || derives("StructOpt") => {
            match (name, clap::parse(m, ty)) {
                ("try_parse", Ok(parsed)) => m.some(parsed),
                ("try_parse", Err(Signal::Throw(message))) => m.error(message),
                (_, parsed) => parsed?,
            }
        }
        _ => return Ok(strum::function(m, ty, name, values)),
    }))
}
