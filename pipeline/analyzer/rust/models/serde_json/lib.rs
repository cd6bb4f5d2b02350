//! serde_json. A `Value` is held as the plain text, number, list or map that it stands for.

pub use std::{Map, Number, Value};

pub fn to_value(value: _) -> _ {
    Ok(host::to_json(value))
}
pub fn to_string(value: _) -> _ {
    Ok(host::to_text(value, false))
}
pub fn to_string_pretty(value: _) -> _ {
    Ok(host::to_text(value, true))
}
pub fn to_vec(value: _) -> _ {
    to_string(value)
}
pub fn to_writer(writer: &mut _, value: _) -> _ {
    writer.write_str(host::to_text(value, false))
}
pub fn from_value<T>(value: _) -> _ {
    host::from_json::<T>(value)
}
pub fn from_str<T>(text: _) -> _ {
    host::from_json::<T>(host::from_text(text)?)
}
pub fn from_slice<T>(text: _) -> _ {
    from_str::<T>(text)
}

impl Value {
    const Null: _ = None;

    fn String(text: String) -> Value {
        text
    }
    fn Bool(flag: bool) -> _ {
        flag
    }
    fn Number(number: _) -> _ {
        number
    }
    fn Array(items: Vec<Value>) -> _ {
        items
    }
    fn Object(fields: Map) -> _ {
        fields
    }

    fn is_null(&self) -> bool {
        matches!(self, None)
    }
    fn is_string(&self) -> bool {
        matches!(self, Value::String(_))
    }
    fn is_boolean(&self) -> bool {
        matches!(self, Value::Bool(_))
    }
    fn is_number(&self) -> bool {
        matches!(self, Value::Number(_))
    }
    fn is_array(&self) -> bool {
        matches!(self, Value::Array(_))
    }
    fn is_object(&self) -> bool {
        matches!(self, Value::Object(_))
    }
    fn as_str(&self) -> _ {
        self.is_string().then_some(host::plain_text(self))
    }
    fn as_bool(&self) -> _ {
        self.is_boolean().then_some(self)
    }
    fn as_i64(&self) -> _ {
        host::is_integer(self).then_some(self)
    }
    fn as_u64(&self) -> _ {
        self.as_i64().filter(|number| number >= 0)
    }
    fn as_f64(&self) -> _ {
        self.is_number().then(|| self as f64)
    }
    fn as_array(&self) -> _ {
        self.is_array().then_some(self)
    }
    fn as_object(&self) -> _ {
        self.is_object().then_some(self)
    }
    fn as_array_mut(&mut self) -> _ {
        if self.is_array() { Some(self) } else { None }
    }
    fn as_object_mut(&mut self) -> _ {
        if self.is_object() { Some(self) } else { None }
    }
    fn take(&mut self) -> _ {
        std::mem::replace(self, None)
    }

    fn get(&self, key: _) -> _ {
        if self.is_array() && !key.is_string() {
            host::unknown("unmodelled_feature", "this index is not known")
        } else {
            None
        }
    }
    fn get_mut(&self, key: _) -> _ {
        Value::get(self, key)
    }
    fn pointer(&self, path: &str) -> _ {
        path.split("/").skip(1).fold(Some(self), |outer, step| outer?.get(key_in(outer?, step)))
    }
    fn pointer_mut(&mut self, path: &str) -> _ {
        path.split("/").skip(1).fold(Some(self), |outer, step| outer?.get_mut(key_in(outer?, step)))
    }
}

/// What a step of a JSON pointer names.
fn key_in(outer: _, step: &str) -> _ {
    match step.parse::<usize>() {
        Ok(position) if outer.is_array() => position,
        _ => step.replace("~1", "/").replace("~0", "~"),
    }
}

impl Number {
    fn from_f64(number: f64) -> _ {
        Some(number)
    }
}
