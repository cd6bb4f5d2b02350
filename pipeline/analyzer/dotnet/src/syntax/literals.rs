//! Numbers and the five kinds of string.

use super::tree::Syntax;
use crate::engine::{Node, Value, cause};
use crate::lower::Lowerer;
use crate::project::types;
use crate::runtime;

/// Stands for an interpolation while the text around it is decoded. It is not a character.
const MARK: char = '\u{ffff}';

pub fn number(text: &str) -> Option<Value> {
    let text = text.replace('_', "").to_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let integer = match digits.split_at_checked(2) {
        Some(("0x", digits)) => i64::from_str_radix(digits, 16),
        Some(("0b", digits)) => i64::from_str_radix(digits, 2),
        _ => digits.parse(),
    };
    integer
        .map(Value::Int)
        .ok()
        .or_else(|| text.trim_end_matches(['f', 'd', 'm']).parse().map(Value::Float).ok())
}

/// The text that a string or character literal stands for.
pub fn string(literal: &str) -> Option<String> {
    let literal = literal.strip_suffix("u8").unwrap_or(literal);
    let (prefix, quoted) = literal.split_at(literal.find(['"', '\''])?);
    let quotes = quoted.bytes().take_while(|byte| *byte == b'"').count();
    if quotes >= 3 && !prefix.contains('@') {
        return raw(quoted.get(quotes..quoted.len().checked_sub(quotes)?)?);
    }
    let mut inner = quoted.get(1..quoted.len() - 1)?.to_owned();
    if prefix.contains('$') {
        inner = inner.replace("{{", "{").replace("}}", "}");
    }
    if prefix.contains('@') { Some(inner.replace("\"\"", "\"")) } else { unescape(&inner) }
}

fn raw(inner: &str) -> Option<String> {
    let Some((_, rest)) = inner.split_once('\n') else { return Some(inner.to_owned()) };
    let (body, indent) = rest.rsplit_once('\n')?;
    let lines = body.strip_suffix('\r').unwrap_or(body).split('\n');
    let lines = lines.map(|line| {
        line.strip_prefix(indent).unwrap_or_else(|| line.trim_start_matches([' ', '\t']))
    });
    Some(lines.collect::<Vec<_>>().join("\n"))
}

fn unescape(text: &str) -> Option<String> {
    let mut units = Vec::<u16>::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let code = match if c == '\\' { chars.next() } else { None } {
            None => c.into(),
            Some(kind @ ('u' | 'x' | 'U')) => {
                let digits = std::iter::from_fn(|| chars.next_if(char::is_ascii_hexdigit));
                u32::from_str_radix(
                    &digits.take(if kind == 'U' { 8 } else { 4 }).collect::<String>(),
                    16,
                )
                .ok()?
            }
            Some(other) => "0abtnvfre"
                .find(other)
                .map_or(other.into(), |at| [0, 7, 8, 9, 10, 11, 12, 13, 27][at]),
        };
        match char::from_u32(code) {
            Some(c) => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
            None => units.push(code as u16),
        }
    }
    String::from_utf16(&units).ok()
}

/// A value on its way into a text. A decimal prints the zeros that it was written with, which are
/// not kept.
pub fn printed(value: types::Node, ty: Option<&types::Ty>) -> types::Node {
    match ty {
        Some(ty) if ty.is("Decimal") => {
            Node::unary(|m, _| Ok(runtime::unmodelled(m, "the text of a decimal")), value)
        }
        Some(ty) if ty.is("Boolean") => Node::unary(
            |_, value| {
                Ok(if let Value::Bool(flag) = value {
                    runtime::truth_text(flag).into()
                } else {
                    value
                })
            },
            value,
        ),
        // A node is held as its bare value, and prints as JSON does.
        Some(ty) if ty.is("JsonNode") => Node::unary(
            |_, node| Ok(if let Value::Bool(flag) = node { flag.to_string().into() } else { node }),
            value,
        ),
        _ => value,
    }
}

impl Lowerer {
    pub fn interpolated(&mut self, node: &Syntax) -> types::Node {
        let mut template = String::new();
        let mut holes = Vec::new();
        let mut done = node.bytes().start;
        let braces = node.text().bytes().take_while(|byte| *byte == b'$').count().max(1);
        for hole in node.all("interpolation") {
            // The grammar may count braces that belong to the text as part of the interpolation.
            let inner: Vec<Syntax> =
                hole.children().filter(|child| child.kind() != "interpolation_brace").collect();
            let (Some(first), Some(last)) = (inner.first(), inner.last()) else {
                return self.unsupported(node);
            };
            let start = node.source()[..first.bytes().start]
                .rfind('{')
                .map_or(0, |at| (at + 1).saturating_sub(braces));
            template.extend([
                node.source().get(done..start).unwrap_or(""),
                MARK.encode_utf8(&mut [0; 4]),
            ]);
            done = last.bytes().end
                + node.source()[last.bytes().end..].find('}').unwrap_or(0)
                + braces;
            holes.push(match inner.len() {
                1 => printed(self.expression(first), self.evident_type(first).as_ref()),
                _ => Node::unknown(
                    cause::UNMODELLED_FEATURE,
                    "format specifiers are not modelled",
                    hole.place(),
                ),
            });
        }
        template.push_str(node.source().get(done..node.bytes().end).unwrap_or(""));
        let Some(text) = string(&template).filter(|text| text.matches(MARK).count() == holes.len())
        else {
            return Node::unknown(cause::SYNTAX, "the string cannot be read", node.place());
        };
        let mut holes = holes.into_iter();
        let parts: Vec<_> = text
            .split(MARK)
            .flat_map(|piece| [Some(Node::constant(piece)), holes.next()])
            .flatten()
            .collect();
        Node::custom(move |m, frame| {
            let parts =
                parts.iter().map(|part| m.eval(part, frame)).collect::<Result<Vec<_>, _>>()?;
            runtime::concatenate(m, &parts)
        })
    }
}
