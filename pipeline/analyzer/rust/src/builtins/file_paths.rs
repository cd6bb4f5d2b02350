//! The methods of `Path` that differ from a text's of the same name.

use std::path::Path;

use super::text;
use crate::Machine;
use crate::engine::{Flow, INSTALL_ROOT, Value};
use crate::runtime::methods::Call;
use crate::runtime::text_types::TextType;
use crate::runtime::values::Values;
use crate::runtime::{places, text_types};

pub fn join(m: &mut Machine, base: Value, part: Value) -> Flow {
    let is_absolute = part.as_str().is_some_and(|part| part.starts_with('/'));
    let is_separated = base.as_str().is_some_and(|base| base.is_empty() || base.ends_with('/'));
    let joined = match is_absolute {
        true => part,
        false => text::concatenate(m, &[base, if is_separated { "" } else { "/" }.into(), part])?,
    };
    Ok(text_types::typed(m, joined, TextType::Path))
}

pub fn call(m: &mut Machine, call: &Call, known: &str) -> Flow<Option<Value>> {
    let path = Path::new(known);
    let first = call.get(0);
    let new_path = |m: &mut Machine, path: &Path| {
        text_types::typed(m, (*path.to_string_lossy()).into(), TextType::Path)
    };
    Ok(Some(match (call.name, first.as_str().map(|other| other.as_str())) {
        ("push", _) => {
            let longer = join(m, call.this.clone(), first)?;
            places::assign(m, &call.place, longer).map(|()| Value::Undefined)?
        }
        ("pop", _) if known.contains(INSTALL_ROOT) => {
            let unknown = m.unmodelled("a part of the package's own folder");
            places::assign(m, &call.place, unknown.clone()).map(|()| unknown)?
        }
        ("pop", _) => {
            let parent = new_path(m, path.parent().unwrap_or(path));
            places::assign(m, &call.place, parent).map(|()| path.parent().is_some().into())?
        }
        ("starts_with", Some(other)) => path.starts_with(other).into(),
        ("ends_with", Some(other)) => path.ends_with(other).into(),
        ("strip_prefix", Some(other)) => {
            match path.strip_prefix(other).map(|rest| new_path(m, rest)) {
                Ok(rest) => m.some(rest),
                Err(error) => m.error(error.to_string().into()),
            }
        }
        _ => return Ok(None),
    }))
}
