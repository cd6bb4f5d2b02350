//! Values of different types that are held alike. Where the source does not state which type is
//! meant, and that matters, the result is unknown.

use mcp_passport_analyzer_engine::{OtherWidths, TextTags};

use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextTag {
    /// It was put in a JSON tree, and may be a node that prints with quotes.
    JsonLeaf,
    /// What `orEmpty()` made of null: a text, or any collection.
    AnyEmpty,
}

#[derive(Clone, Default)]
pub struct Lookalikes {
    pub texts: TextTags<TextTag>,
    pub widths: OtherWidths,
}

/// An operation that notes its operand's width.
pub fn with_other_width(m: &mut Machine, value: Value) -> Flow {
    m.runtime.lookalikes.widths.note(&value);
    Ok(value)
}

/// Whether two numbers are equal, but may be in boxes of different types.
pub fn may_differ_in_width(m: &Machine, a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Int(whole), Value::Float(real)) | (Value::Float(real), Value::Int(whole)) => {
            *whole as f64 == *real
        }
        _ => a.is(b) && m.runtime.lookalikes.widths.contains(a),
    }
}

/// The same for two keys that count as equal, and for the numbers inside them.
pub fn may_be_two_keys(m: &Machine, a: &Value, b: &Value) -> bool {
    let (Value::Object(x), Value::Object(y)) = (a, b) else { return may_differ_in_width(m, a, b) };
    let mut parts =
        m.heap[*x].list().into_iter().flatten().zip(m.heap[*y].list().into_iter().flatten());
    x != y && parts.any(|(a, b)| may_differ_in_width(m, a, b))
}

pub fn tag_of(m: &Machine, value: &Value) -> Option<TextTag> {
    m.runtime.lookalikes.texts.of(value)
}

pub fn tagged(m: &mut Machine, value: Value, tag: TextTag) -> Value {
    m.runtime.lookalikes.texts.tagged(value, Some(tag))
}

pub fn plain(m: &Machine, value: Value) -> Value {
    m.runtime.lookalikes.texts.plain(value)
}

pub fn unknown(m: &Machine, sort: Sort) -> Value {
    m.unknown_from_any([], sort, "depends on a type that the source does not state nearby")
}

/// What a tagged text is, once it is declared with a basic type.
pub fn declared_as(m: &mut Machine, value: Value, basic: &str) -> Value {
    match (tag_of(m, &value), basic) {
        (Some(_), "String") => plain(m, value),
        (Some(TextTag::AnyEmpty), "List" | "Collection") => m.list("List", Vec::new()),
        (Some(TextTag::AnyEmpty), "Set") => m.list("Set", Vec::new()),
        (Some(TextTag::AnyEmpty), "Map") => m.map("Map", Vec::new()),
        _ => value,
    }
}

/// Tags the texts of a JSON tree that has just been made.
pub fn as_nodes(m: &mut Machine, tree: Value) -> Value {
    let id = match &tree {
        Value::Object(id) if m.tag(&tree).starts_with("Json") => *id,
        Value::Maybe(maybe) => return as_nodes(m, maybe.value.clone()).maybe(&maybe.guard),
        _ => return tagged(m, tree, TextTag::JsonLeaf),
    };
    let mut object = m.heap[id].clone();
    match &mut object.kind {
        Kind::List(items) => items.iter_mut().for_each(|it| *it = as_nodes(m, it.clone())),
        Kind::Map(map) => map.values_mut().for_each(|(_, it)| *it = as_nodes(m, it.clone())),
        _ => return tree,
    }
    m.heap.edit(id).kind = object.kind;
    tree
}
