//! `fmt`'s verbs.

use crate::Machine;
use crate::engine::{Arguments, Flow, Native, ObjectId, Value};
use crate::project::types::{BYTE, FLOAT32, STRING, Shape};
use crate::runtime::values::{self, plain};
use crate::runtime::{Go, access, call, collections, operators};

const MOST_WIDTH: usize = 10_000;
const MOST_MESSAGE_BYTES: usize = 600;

pub fn function(name: &str) -> Option<Native<Go>> {
    (name == "Sprintf").then_some(|m, a| {
        let operands = collections::elements(m, &a.get(1));
        match plain(m, &a.get(0)) {
            Value::Str(format) => sprintf(m, &format, &operands),
            other => Ok(other.doubt().map_or(Value::Null, values::unknown)),
        }
    })
}

pub fn shortened(mut message: String) -> String {
    message.truncate(message.floor_char_boundary(MOST_MESSAGE_BYTES));
    message
}

pub fn describe(m: &mut Machine, error: &Value) -> String {
    shortened(match sprintf(m, "%v", std::slice::from_ref(error)) {
        Ok(Value::Str(text)) => text.to_string(),
        Ok(Value::Unknown(unknown)) => unknown.sketch().to_owned(),
        _ => "an error".to_owned(),
    })
}

#[derive(Clone, Default)]
struct Verb {
    letter: char,
    flags: String,
    width: usize,
    precision: Option<usize>,
    /// Inside another value, a pointer is printed as an address.
    is_nested: bool,
    /// No method is called on what an unexported field holds.
    is_hidden: bool,
}

fn take_number(rest: &mut &str) -> Option<usize> {
    let digits;
    (digits, *rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    digits.parse().ok().map(|number: usize| number.min(MOST_WIDTH))
}

fn sprintf(m: &mut Machine, mut rest: &str, operands: &[Value]) -> Flow {
    let mut pieces = Vec::new();
    let mut next = 0;
    let mut is_indexed = false;
    while let Some((before, after)) = rest.split_once('%') {
        pieces.push(before.into());
        rest = after.trim_start_matches(['+', '-', '#', ' ', '0']);
        let mut verb =
            Verb { flags: after[..after.len() - rest.len()].to_owned(), ..Verb::default() };
        verb.width = take_number(&mut rest).unwrap_or(0);
        if let Some(after) = rest.strip_prefix('.') {
            rest = after;
            verb.precision = take_number(&mut rest).or(Some(0));
        }
        if let Some((index, after)) = rest.strip_prefix('[').and_then(|after| after.split_once(']'))
        {
            next = index.parse::<usize>().unwrap_or(0).wrapping_sub(1);
            rest = after;
            is_indexed = true;
        }
        let mut letters = rest.chars();
        verb.letter = letters.next().unwrap_or('!');
        rest = letters.as_str();
        pieces.push(match operands.get(next) {
            _ if verb.letter == '%' => "%".into(),
            Some(operand) => m.deeper(|m| render(m, &verb, &operand.clone().present()))?,
            None => values::unmodelled(m, "a verb without an operand"),
        });
        next = next.saturating_add(usize::from(verb.letter != '%'));
    }
    pieces.push(rest.into());
    if next < operands.len() && !is_indexed {
        pieces.push(values::unmodelled(m, "an operand without a verb"));
    }
    operators::concatenate(m, &pieces)
}

fn render(m: &mut Machine, verb: &Verb, operand: &Value) -> Flow {
    let program = m.runtime.program.clone();
    let ty = values::type_of(m, operand);
    let prints_itself =
        |name: &&str| ty.is_some_and(|ty| program.has_method(ty, name) != Some(false));
    let has_methods = operand.as_object().is_some() && !verb.is_hidden;
    if has_methods
        && verb.letter != 'T'
        && ty.is_some_and(|ty| {
            program.has_methods(program.types.shape(ty).element().unwrap_or(ty))
                && !program.is_modelled(ty)
                && program.has_method(ty, "Format") == Some(true)
        })
    {
        return Ok(values::unmodelled(m, "a value that has a method `Format`"));
    }
    if has_methods
        && "vswqxX".contains(verb.letter)
        && !verb.flags.contains('#')
        && let Some(method) = ["Error", "String"].into_iter().find(prints_itself)
    {
        let text = call::method(m, &method.into(), Arguments::new(operand.clone(), []))?;
        return m.deeper(|m| render(m, verb, &text));
    }
    let is_bare = verb.flags.is_empty() && verb.width == 0 && verb.precision.is_none();
    let is_narrow = ty.is_some_and(|ty| program.underlying(ty) == FLOAT32);
    let text = match (verb.letter, plain(m, operand)) {
        ('T', _) => ty.and_then(|ty| program.type_text(ty)),
        ('v' | 's' | 'w', text @ Value::Unknown(_)) if is_bare => {
            return Ok(values::coerce(m, text, STRING));
        }
        (_, Value::Unknown(unknown)) => return Ok(values::unknown(&unknown.cause)),
        _ if verb.flags.contains(['#', ' ']) => None,
        ('v' | 'd', Value::Str(_)) if values::is_bytes(m, operand) => None,
        ('v' | 's' | 'w', Value::Str(text)) => {
            Some(text.chars().take(verb.precision.unwrap_or(usize::MAX)).collect())
        }
        ('q' | 'x' | 'X' | 'o', Value::Str(_) | Value::Int(_)) if verb.precision.is_some() => None,
        ('q', Value::Str(text)) if !verb.flags.contains('+') => quote(&text),
        ('x', Value::Str(text)) => Some(text.bytes().map(|byte| format!("{byte:02x}")).collect()),
        ('s', Value::Null) if values::is_bytes(m, operand) => Some(String::new()),
        ('v', Value::Null) if !values::is_bytes(m, operand) => Some("<nil>".to_owned()),
        ('v' | 't', Value::Bool(truth)) => Some(truth.to_string()),
        (_, Value::Int(_) | Value::Float(_)) if verb.flags.contains('+') && verb.letter != 'v' => {
            None
        }
        ('v' | 'd', Value::Int(number)) if verb.precision.is_none() => Some(number.to_string()),
        ('x', Value::Int(number @ 0..)) => Some(format!("{number:x}")),
        ('X', Value::Int(number @ 0..)) => Some(format!("{number:X}")),
        ('o', Value::Int(number @ 0..)) => Some(format!("{number:o}")),
        ('c', Value::Int(code)) => char::from_u32(code as u32).map(String::from),
        ('f', Value::Float(number)) if number.is_finite() => {
            Some(format!("{number:.*}", verb.precision.unwrap_or(6)))
        }
        ('v' | 'g', Value::Float(number))
            if verb.precision.is_none()
                && (number == 0.0 || (1e-4..1e6).contains(&number.abs())) =>
        {
            Some(if is_narrow { (number as f32).to_string() } else { number.to_string() })
        }
        (_, Value::Object(id)) => match composite(m, verb, id)? {
            Some(pieces) => return operators::concatenate(m, &pieces),
            None => None,
        },
        _ => None,
    };
    let Some(text) = text else {
        return Ok(values::unmodelled(m, &format!("the verb %{} for this value", verb.letter)));
    };
    let missing = verb.width.saturating_sub(text.chars().count());
    Ok(match text.strip_prefix('-') {
        _ if verb.flags.contains('-') => text + &" ".repeat(missing),
        Some(digits) if verb.flags.contains('0') => format!("-{}{digits}", "0".repeat(missing)),
        _ => (if verb.flags.contains('0') { "0" } else { " " }).repeat(missing) + &text,
    }
    .into())
}

/// The pieces of a slice, array, map or struct. None for what is printed in another way.
fn composite(m: &mut Machine, verb: &Verb, id: ObjectId) -> Flow<Option<Vec<Value>>> {
    let program = m.runtime.program.clone();
    let ty = values::object_type(m, id);
    let value = Value::from(id);
    if let Some(cause) = &m.heap[id].open {
        return Ok(Some(vec![values::unknown(cause)]));
    }
    let inner = Verb { is_nested: true, ..verb.clone() };
    let show = |m: &mut Machine, verb: &Verb, part: Value| {
        m.deeper(|m| render(m, verb, &part.clone().present()))
    };
    let mut parts: Vec<Vec<Value>> = Vec::new();
    let (open, close) = match &*program.structure(ty) {
        _ if verb.letter == 'p' => return Ok(None),
        Shape::Array(_, BYTE) if !"vd".contains(verb.letter) => return Ok(None),
        Shape::Slice(_) | Shape::Array(..) => {
            if collections::is_shuffled(m, &value) {
                return Ok(Some(vec![values::unknown(&collections::shuffled_cause(m))]));
            }
            for item in collections::elements(m, &value) {
                parts.push(vec![show(m, &inner, item)?]);
            }
            ("[", "]")
        }
        Shape::Map(key_type, _) if matches!(*program.structure(*key_type), Shape::Basic(_)) => {
            let mut entries = Vec::new();
            for (key, entry) in m.heap[id].map().into_iter().flat_map(|map| map.values()) {
                let rank = match plain(m, key) {
                    Value::Int(number) => (number, String::new()),
                    Value::Str(text) => (0, text.to_string()),
                    _ => return Ok(None),
                };
                entries.push((rank, key.clone(), entry.clone()));
            }
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            for (_, key, entry) in entries {
                parts.push(vec![show(m, &inner, key)?, ":".into(), show(m, &inner, entry)?]);
            }
            ("map[", "]")
        }
        // A model's struct does not have the fields of the real one.
        Shape::Struct(fields) if !program.is_modelled(ty) => {
            for field in fields {
                let verb =
                    Verb { is_hidden: verb.is_hidden || !field.is_exported(), ..inner.clone() };
                let is_labelled = verb.letter == 'v' && verb.flags.contains('+');
                let label = if is_labelled { format!("{}:", &*field.name) } else { String::new() };
                let held = access::read(m, &access::Location::Field(id, field.name.clone()));
                parts.push(vec![label.into(), show(m, &verb, held)?]);
            }
            ("{", "}")
        }
        Shape::Pointer(target)
            if !verb.is_nested && matches!(*program.structure(*target), Shape::Struct(_)) =>
        {
            let target = access::dereference(m, value)?;
            parts.push(vec![show(m, &inner, target)?]);
            ("&", "")
        }
        _ => return Ok(None),
    };
    m.spend(parts.len())?;
    Ok(Some([vec![open.into()], parts.join(&Value::from(" ")), vec![close.into()]].concat()))
}

/// None for a character that Go might escape and Rust might not.
fn quote(text: &str) -> Option<String> {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(character.escape_default()),
            _ if character == '\'' || character.escape_debug().len() == 1 => quoted.push(character),
            _ => return None,
        }
    }
    Some(quoted + "\"")
}
