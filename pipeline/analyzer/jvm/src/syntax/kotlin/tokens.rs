//! Splits Kotlin source into tokens.

use crate::syntax::literals;

const OPERATORS: [&str; 22] = [
    "===", "!==", "..<", "?.", "?:", "::", "->", "==", "!=", "<=", ">=", "&&", "||", "++", "--",
    "+=", "-=", "*=", "/=", "%=", "..", "!!",
];
const TEMPLATE_DEPTH: usize = 50;

#[derive(Clone, PartialEq)]
pub enum Lexeme {
    /// A word or an operator.
    Plain,
    /// A name in backticks, or in a template.
    Quoted,
    Number,
    Character(String),
    /// A literal piece of a string, which comes between `"` tokens. Code in a string comes between
    /// parentheses.
    Text(String),
    End,
}

#[derive(Clone)]
pub struct Token<'a> {
    pub lexeme: Lexeme,
    pub text: &'a str,
    pub offset: usize,
    pub starts_line: bool,
    pub follows_space: bool,
}

struct Lexer<'a> {
    source: &'a str,
    at: usize,
    tokens: Vec<Token<'a>>,
    starts_line: bool,
    follows_space: bool,
}

/// Gives the offset of what cannot be read, on failure.
pub fn split(source: &str) -> Result<Vec<Token<'_>>, usize> {
    let at = if source.starts_with("#!") { source.find('\n').unwrap_or(0) } else { 0 };
    let mut lexer =
        Lexer { source, at, tokens: Vec::new(), starts_line: true, follows_space: true };
    lexer.code(0).ok_or(lexer.at)?;
    lexer.starts_line = true;
    lexer.push(Lexeme::End, "", 0);
    Ok(lexer.tokens)
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())
}

fn number_length(text: &str) -> usize {
    let mut length = word_length(text);
    let digits_follow = |at: usize| text.as_bytes().get(at + 1).is_some_and(u8::is_ascii_digit);
    if text[length..].starts_with('.') && digits_follow(length) {
        length += 1 + word_length(&text[length + 1..]);
    }
    if text[..length].ends_with(['e', 'E'])
        && !text.starts_with("0x")
        && text[length..].starts_with(['+', '-'])
    {
        length += 1 + word_length(&text[length + 1..]);
    }
    length
}

impl<'a> Lexer<'a> {
    fn push(&mut self, lexeme: Lexeme, text: &'a str, length: usize) {
        let starts_line = std::mem::take(&mut self.starts_line);
        let follows_space = std::mem::take(&mut self.follows_space);
        self.tokens.push(Token { lexeme, text, offset: self.at, starts_line, follows_space });
        self.at += length;
    }

    /// Reads to the end or, inside a template, to its closing brace.
    fn code(&mut self, templates: usize) -> Option<()> {
        let mut braces = 0;
        loop {
            let rest = &self.source[self.at..];
            let Some(first) = rest.chars().next() else { return (templates == 0).then_some(()) };
            match first {
                _ if first.is_whitespace() => {
                    self.at += first.len_utf8();
                    self.follows_space = true;
                    self.starts_line |= first == '\n';
                }
                '/' if rest.starts_with("//") => self.at += rest.find('\n').unwrap_or(rest.len()),
                '/' if rest.starts_with("/*") => self.comment()?,
                '}' if braces == 0 && templates > 0 => return Some(()),
                '"' | '$' => self.string(templates)?,
                '`' => {
                    let name = rest[1..].split_once('`')?.0;
                    self.push(Lexeme::Quoted, name, name.len() + 2);
                }
                '\'' => {
                    let start = if rest[1..].starts_with('\\') { 3 } else { 1 };
                    let end = start + rest.get(start..)?.find('\'')?;
                    self.push(Lexeme::Character(literals::unescape(&rest[1..end])), "", end + 1);
                }
                _ if rest
                    .strip_prefix('.')
                    .unwrap_or(rest)
                    .starts_with(|c: char| c.is_ascii_digit()) =>
                {
                    let length = number_length(rest);
                    self.push(Lexeme::Number, &rest[..length], length);
                }
                _ => {
                    braces += i32::from(first == '{') - i32::from(first == '}');
                    let operator = || {
                        OPERATORS
                            .iter()
                            .find(|operator| rest.starts_with(**operator))
                            .map_or(first.len_utf8(), |operator| operator.len())
                    };
                    let length = Some(word_length(rest))
                        .filter(|length| *length > 0)
                        .unwrap_or_else(operator);
                    self.push(Lexeme::Plain, &rest[..length], length);
                }
            }
        }
    }

    fn comment(&mut self) -> Option<()> {
        let mut open = 0;
        loop {
            let step = match self.source.as_bytes().get(self.at..self.at + 2)? {
                b"/*" => 1,
                b"*/" => -1,
                _ => 0,
            };
            open += step;
            self.at += if step == 0 { 1 } else { 2 };
            if open == 0 {
                return Some(());
            }
        }
    }

    fn string(&mut self, templates: usize) -> Option<()> {
        let opening = self.source[self.at..].trim_start_matches('$');
        let prefix = self.source.len() - self.at - opening.len();
        let quote = ["\"\"\"", "\""]
            .into_iter()
            .find(|quote| opening.starts_with(quote))
            .filter(|_| templates < TEMPLATE_DEPTH)?;
        self.push(Lexeme::Plain, "\"", prefix + quote.len());
        let mut start = self.at;
        let piece = |lexer: &mut Self, start: usize| {
            let text = &lexer.source[start..lexer.at];
            lexer.push(
                Lexeme::Text(if quote.len() == 1 {
                    literals::unescape(text)
                } else {
                    text.to_owned()
                }),
                "",
                0,
            );
        };
        let marker = "$".repeat(prefix.max(1));
        loop {
            let rest = &self.source[self.at..];
            let template = rest.strip_prefix(&marker).filter(|after| {
                after.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '{')
            });
            if let Some(after) = template {
                piece(self, start);
                self.at += marker.len();
                if after.starts_with('{') {
                    self.push(Lexeme::Plain, "(", 1);
                    self.code(templates + 1)?;
                    self.push(Lexeme::Plain, ")", 1);
                } else {
                    self.push(Lexeme::Quoted, &after[..word_length(after)], word_length(after));
                }
                start = self.at;
            } else if rest.starts_with(quote) && (quote.len() == 1 || !rest.starts_with("\"\"\"\""))
            {
                piece(self, start);
                self.push(Lexeme::Plain, "\"", quote.len());
                return Some(());
            } else {
                let escape = usize::from(quote.len() == 1 && rest.starts_with('\\'));
                self.at += escape + rest[escape..].chars().next()?.len_utf8();
            }
        }
    }
}
