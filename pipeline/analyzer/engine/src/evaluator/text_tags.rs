//! Tells apart types whose values are all held as text.
//!
//! A run keeps one copy of a text for each such type, so a text's address says which it is. Every
//! operation that makes a new text gives a plain one.

use rustc_hash::FxHashMap;

use super::{Str, Value};

/// By the plain text, its copy for each tag.
#[derive(Clone)]
pub struct TextTags<Tag>(FxHashMap<Str, Vec<(Tag, Str)>>);

impl<Tag> Default for TextTags<Tag> {
    fn default() -> Self {
        TextTags(FxHashMap::default())
    }
}

impl<Tag: Copy + PartialEq> TextTags<Tag> {
    /// None for a plain text, and for what is not a known text.
    pub fn of(&self, value: &Value) -> Option<Tag> {
        let text = value.as_str()?;
        self.0.get(text)?.iter().find(|(_, copy)| copy.is(text)).map(|(tag, _)| *tag)
    }

    /// A known text with this tag, or without any. Any other value is left as it is.
    pub fn tagged(&mut self, value: Value, tag: Option<Tag>) -> Value {
        let (Value::Str(text), Some(tag)) = (&value, tag) else { return self.plain(value) };
        let copies = self.0.entry(text.clone()).or_default();
        if let Some((_, copy)) = copies.iter().find(|(own, _)| *own == tag) {
            return copy.clone().into();
        }
        let copy = Str::from(text.as_str());
        copies.push((tag, copy.clone()));
        copy.into()
    }

    pub fn plain(&self, value: Value) -> Value {
        let known = value.as_str().and_then(|text| self.0.get_key_value(text));
        known.map_or(value, |(plain, _)| plain.clone().into())
    }
}
