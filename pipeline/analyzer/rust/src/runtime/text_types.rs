//! Tells apart the types whose values are all held as text.
//!
//! A run keeps one copy of a text for each such type, so a text's address says which it is. Every
//! operation that makes a new text gives a plain one.

use rustc_hash::FxHashMap;

use crate::Machine;
use crate::engine::{Str, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextType {
    /// `Value::String`.
    Json,
    Path,
    OsString,
    Character,
    /// What `char::to_uppercase` gives: shown as a text, and walked by its characters.
    Characters,
    Bytes,
}

const ALL: [TextType; 6] = {
    use TextType::*;
    [Json, Path, OsString, Character, Characters, Bytes]
};

/// By the plain text, its copy for each type.
pub type TypedTexts = FxHashMap<Str, [Option<Str>; ALL.len()]>;

/// None for a `String`, and for what is not a known text.
pub fn of(m: &Machine, value: &Value) -> Option<TextType> {
    let text = value.as_str()?;
    let copies = m.runtime.typed_texts.get(text)?;
    ALL.into_iter().find(|ty| copies[*ty as usize].as_ref().is_some_and(|copy| copy.is(text)))
}

/// A known text as one of this type. Any other value is left as it is.
pub fn typed(m: &mut Machine, value: Value, ty: impl Into<Option<TextType>>) -> Value {
    match (value, ty.into()) {
        (Value::Str(text), Some(ty)) => {
            let entry = m.runtime.typed_texts.entry(text.clone()).or_default();
            entry[ty as usize].get_or_insert_with(|| text.as_str().into()).clone().into()
        }
        (value, _) => plain(m, value),
    }
}

pub fn plain(m: &Machine, value: Value) -> Value {
    let known = value.as_str().and_then(|text| m.runtime.typed_texts.get_key_value(text));
    known.map_or(value, |(plain, _)| plain.clone().into())
}

/// As [`Value::is`], where equal texts of different types differ.
pub fn is_same(a: &Value, b: &Value) -> bool {
    if let (Value::Str(a), Value::Str(b)) = (a, b) { a.is(b) } else { a.is(b) }
}
