//! Reading text out of definitions.

use mcp_passport_model::text;
use serde_json::Value;

pub fn name_of(definition: &Value) -> Option<&str> {
    definition["name"].as_str().filter(|name| !name.is_empty())
}

pub fn description_of(definition: &Value) -> &str {
    definition["description"].as_str().unwrap_or_default().trim()
}

pub fn is_variation_selector(c: char) -> bool {
    matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

/// Whether `c` draws nothing, though a model reads it.
pub fn is_invisible(c: char) -> bool {
    !c.is_ascii() && !c.is_control() && (text::is_invisible(c) || is_variation_selector(c))
}

/// The first `most` characters of `text`, marked if cut.
pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}
