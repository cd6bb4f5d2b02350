//! The outline of a language with braces, whose formatters change only white space and commas.

use std::sync::LazyLock;

use regex::Regex;

use super::Outline;

/// A comment, a text in each of its spellings, a word, or any other letter.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r###"(?xs) //[^\n]* | /\*.*?\*/
        | """.*?""" | r\#\#".*?"\#\# | r\#".*?"\# | @"[^"]*" | `[^`]*`
        | "(?:\\.|[^"\\])*" | '(?:\\.[^'\n]{0,8}|[^'\\\n])'
        | [[:word:]]+ | [[:^space:]]"###;
    Regex::new(pattern).expect("a valid pattern")
});

/// Each block is taken for a function: a method has nothing to do with the class around it.
pub fn outline_by_braces(text: &str, outline: &mut Outline) {
    let is_comment = |token: &str| token.starts_with("//") || token.starts_with("/*");
    let tokens: Vec<_> = TOKEN.find_iter(text).filter(|it| !is_comment(it.as_str())).collect();
    let mut ends = vec![text.len(); tokens.len()];
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match token.as_str() {
            "{" => open.push(at),
            "}" => open.pop().into_iter().for_each(|start| ends[start] = token.end()),
            _ => {}
        }
    }
    let mut depth = 0_usize;
    outline.open_function(0..text.len() as u32);
    for (token, end) in tokens.iter().zip(ends) {
        match token.as_str() {
            "{" => {
                depth += 1;
                outline.open_block(token.start() as u32..end as u32);
            }
            "}" if depth > 0 => {
                depth -= 1;
                outline.close();
            }
            "," | ";" => {}
            "(" => {
                outline.note_call();
                outline.token("(");
            }
            other => outline.token(other),
        }
    }
    (0..=depth).for_each(|_| outline.close());
}
