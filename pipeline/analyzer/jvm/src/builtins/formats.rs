//! `String.format` and `MessageFormat`.

use super::text::{join, to_text};
use super::{Answer, Miss};
use crate::prelude::*;
use crate::runtime::numbers;

pub fn format(m: &mut Machine, pattern: &str, values: &[Value]) -> Answer {
    let mut pieces = Vec::new();
    let mut rest = pattern;
    let mut next = 0;
    while let Some((before, specifier)) = rest.split_once('%') {
        let end =
            specifier.find(|c: char| c.is_ascii_alphabetic() || c == '%').ok_or(Miss::Unknown)?;
        let (position, layout) = specifier[..end]
            .split_once('$')
            .map_or((None, &specifier[..end]), |(position, layout)| {
                (position.parse::<usize>().ok(), layout)
            });
        let (width, precision) = layout
            .split_once('.')
            .map_or((layout, None), |(width, precision)| (width, precision.parse::<usize>().ok()));
        let conversion = &specifier[end..=end];
        let value = values
            .get(position.map_or(next, |position| position.saturating_sub(1)))
            .cloned()
            .unwrap_or_default();
        next += usize::from(position.is_none() && !matches!(conversion, "%" | "n"));
        let piece = match (conversion, &value, precision.unwrap_or(6)) {
            ("%", ..) => "%".into(),
            ("n", ..) => "\n".into(),
            (_, Value::Undefined, _) => return Err(Miss::Unknown),
            ("s" | "d", ..) | ("c", Value::Symbol(_), _) | ("b", Value::Bool(_), _)
                if precision.is_none() =>
            {
                to_text(m, &value)?
            }
            // Java rounds the shortest decimal half up.
            ("f", Value::Float(number), digits @ 0..10) if number.abs() < 1e6 => {
                format!("{:.digits$}", number * (1.0 + 4.0 * f64::EPSILON)).into()
            }
            _ => m.unknown_from_any([&value], Sort::Text, "this format is not modelled"),
        };
        let size = width
            .trim_start_matches('-')
            .parse::<usize>()
            .ok()
            .filter(|size| *size < 1000 && !width.starts_with(['0', '+']));
        pieces.extend([
            before.into(),
            match (piece.as_str(), size) {
                _ if width.is_empty() => piece,
                (Some(text), Some(size)) if width.starts_with('-') => {
                    format!("{:<size$}", text.as_str()).into()
                }
                (Some(text), Some(size)) => format!("{:>size$}", text.as_str()).into(),
                _ => m.unknown_from_any([&piece], Sort::Text, "this format is not modelled"),
            },
        ]);
        rest = &specifier[end + 1..];
    }
    pieces.push(rest.into());
    Ok(join(m, &pieces, "")?)
}

/// `MessageFormat` writes numbers as the locale has them, so only texts are filled in.
pub fn message(m: &mut Machine, pattern: &str, values: &[Value]) -> Answer {
    let mut pieces = Vec::<Value>::new();
    let mut rest = pattern;
    let mut is_quoted = false;
    while let Some(at) = rest.find(|c| c == '\'' || (c == '{' && !is_quoted)) {
        pieces.push(rest[..at].into());
        rest = if let Some(after) = rest[at..].strip_prefix("''") {
            pieces.push("'".into());
            after
        } else if let Some(after) = rest[at..].strip_prefix('\'') {
            is_quoted = !is_quoted;
            after
        } else {
            let (position, after) = rest[at + 1..].split_once('}').ok_or(Miss::Unknown)?;
            let value = position
                .parse()
                .ok()
                .and_then(|position: usize| values.get(position))
                .filter(|value| numbers::real(value).is_none());
            pieces.push(value.ok_or(Miss::Unknown)?.clone());
            after
        };
    }
    pieces.push(rest.into());
    Ok(join(m, &pieces, "")?)
}
