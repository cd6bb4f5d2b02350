//! The types whose values are all held as text.

use crate::Machine;
use crate::engine::Value;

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

/// None for a `String`, and for what is not a known text.
pub fn of(m: &Machine, value: &Value) -> Option<TextType> {
    m.runtime.text_types.of(value)
}

/// A known text as one of this type. Any other value is left as it is.
pub fn typed(m: &mut Machine, value: Value, ty: impl Into<Option<TextType>>) -> Value {
    m.runtime.text_types.tagged(value, ty.into())
}

pub fn plain(m: &Machine, value: Value) -> Value {
    m.runtime.text_types.plain(value)
}

/// As [`Value::is`], where equal texts of different types differ.
pub fn is_same(a: &Value, b: &Value) -> bool {
    if let (Value::Str(a), Value::Str(b)) = (a, b) { a.is(b) } else { a.is(b) }
}
