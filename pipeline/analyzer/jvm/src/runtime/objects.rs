//! Short ways to make and read objects. A library's object has a tag that names its type.

use super::{Context, calls, unmodelled};
use mcp_passport_analyzer_engine::{Flags, Key};

use crate::builtins::{REWORDED, views};
use crate::prelude::*;
use crate::syntax::kotlin::DELEGATE;

pub trait Objects {
    fn special(&mut self, special: Special) -> Value;
    fn special_in(&self, value: &Value) -> Option<&Special>;
    fn class_of(&self, value: &Value) -> Option<Rc<Class>>;
    fn type_in(&self, value: &Value) -> Option<Type>;
    fn path_in(&self, value: &Value) -> Option<Str>;
    fn delegate(&self, value: &Value) -> Option<Value>;
    /// Empty for what is not a library's object.
    fn tag(&self, value: &Value) -> &'static str;
    fn library_object(&mut self, tag: &'static str, fields: &[(&str, Value)]) -> Value;
    fn singleton(&mut self, tag: &'static str) -> Value;
    fn list(&mut self, tag: &'static str, items: Vec<Value>) -> Value;
    fn map(&mut self, tag: &'static str, entries: Vec<(Value, Value)>) -> Value;
    /// A map without the fields that are null.
    fn record(&mut self, fields: &[(&str, Value)]) -> Value;
    fn is_list(&self, value: &Value) -> bool;
    fn is_map(&self, value: &Value) -> bool;
    /// A model's field; null if it has none.
    fn get(&self, object: &Value, name: &str) -> Value;
    fn set(&mut self, object: &Value, name: &str, value: Value);
    fn push(&mut self, list: &Value, item: Value);
    fn key(&self, value: &Value) -> Key;
    fn put(&mut self, map: &Value, key: impl Into<Value>, value: Value);
    /// A map's entry as it is stored: it may be a [`Value::Maybe`].
    fn entry(&self, map: &Value, key: impl Into<Value>) -> Option<Value>;
    fn remove(&mut self, map: &Value, key: impl Into<Value>) -> Option<Value>;
    /// Why the value is not known, if it is not.
    fn doubt(&self, value: &Value) -> Option<Rc<Cause>>;
    /// An unknown that is put down to the first unknown input, else to a gap in the models.
    fn unknown_from_any<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a Value>,
        sort: Sort,
        reason: &str,
    ) -> Value;
    fn cause_from_any<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a Value>,
        reason: &str,
    ) -> Rc<Cause>;
    fn unmodelled(&self, what: &str) -> Value;
    /// Throws an error of the platform, whose real message is not known.
    fn fail(&mut self, class: &str, message: Value) -> Signal;
    fn apply(&mut self, function: &Value, values: &[Value]) -> Flow;
    fn send(&mut self, receiver: &Value, name: &str, values: &[Value]) -> Flow;
    /// Explores both ways when the condition is not known.
    fn choose(
        &mut self,
        condition: &Value,
        then: &mut dyn FnMut(&mut Self) -> Flow,
        otherwise: &mut dyn FnMut(&mut Self) -> Flow,
    ) -> Flow;
}

fn tagged(m: &mut Machine, tag: &'static str, kind: Kind<super::Jvm>) -> Value {
    let parent = m
        .runtime
        .tags
        .get(tag)
        .copied()
        .unwrap_or_else(|| m.allocate(None, Kind::Special(Special::Tag(tag))));
    m.runtime.tags.insert(tag, parent);
    m.allocate(Some(parent), kind).into()
}

fn key_at(m: &Machine, value: &Value, depth: u32) -> Key {
    let Some(object) = value.as_object().map(|id| &m.heap[id]).filter(|_| depth < 4) else {
        return Key::of(value);
    };
    match &object.kind {
        Kind::Special(Special::Path(name) | Special::Type(Type { name, .. })) => {
            Key::Tuple([Key::Str(name.clone())].into())
        }
        Kind::Special(Special::Instance(class)) if super::classes::is_data(class) => Key::Tuple(
            super::classes::components(class)
                .iter()
                .map(|field| key_at(m, &super::names::stored(m, value, field), depth + 1))
                .chain([Key::Str(class.name.clone())])
                .collect(),
        ),
        Kind::List(items)
            if matches!(m.tag(value), "List" | "Pair" | "Entry")
                && views::source(m, value).is_none() =>
        {
            Key::Tuple(items.iter().map(|item| key_at(m, item, depth + 1)).collect())
        }
        _ => Key::of(value),
    }
}

impl Objects for Machine {
    fn special(&mut self, special: Special) -> Value {
        self.allocate(None, Kind::Special(special)).into()
    }

    fn special_in(&self, value: &Value) -> Option<&Special> {
        if let Kind::Special(special) = &self.heap[value.as_object()?].kind {
            Some(special)
        } else {
            None
        }
    }

    fn class_of(&self, value: &Value) -> Option<Rc<Class>> {
        if let Special::Instance(class) = self.special_in(value)? {
            Some(class.clone())
        } else {
            None
        }
    }

    fn type_in(&self, value: &Value) -> Option<Type> {
        if let Special::Type(ty) = self.special_in(value)? { Some(ty.clone()) } else { None }
    }

    fn path_in(&self, value: &Value) -> Option<Str> {
        if let Special::Path(path) = self.special_in(value)? { Some(path.clone()) } else { None }
    }

    fn delegate(&self, value: &Value) -> Option<Value> {
        self.heap[value.as_object()?].properties.named(DELEGATE).cloned().map(Value::present)
    }

    fn tag(&self, value: &Value) -> &'static str {
        match value
            .as_object()
            .and_then(|id| self.heap[id].parent)
            .map(|parent| &self.heap[parent].kind)
        {
            Some(Kind::Special(Special::Tag(tag))) => tag,
            _ => "",
        }
    }

    fn library_object(&mut self, tag: &'static str, fields: &[(&str, Value)]) -> Value {
        let object = tagged(self, tag, Kind::Plain);
        fields.iter().for_each(|(name, value)| self.set(&object, name, value.clone()));
        object
    }

    fn singleton(&mut self, tag: &'static str) -> Value {
        let object = self.runtime.singletons.get(tag).cloned().unwrap_or_else(|| {
            self.on_all_paths(|m| Ok(m.library_object(tag, &[]))).unwrap_or_default()
        });
        self.runtime.singletons.insert(tag, object.clone());
        object
    }

    fn list(&mut self, tag: &'static str, items: Vec<Value>) -> Value {
        tagged(self, tag, Kind::List(items))
    }

    fn map(&mut self, tag: &'static str, entries: Vec<(Value, Value)>) -> Value {
        let map = tagged(self, tag, Kind::Map(Box::default()));
        // The keys are distinct, so an unknown one replaces no other.
        let (unknown, known): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|(key, _)| key.doubt().is_some());
        unknown.into_iter().chain(known).for_each(|(key, value)| self.put(&map, key, value));
        map
    }

    fn record(&mut self, fields: &[(&str, Value)]) -> Value {
        self.map(
            "Map",
            fields
                .iter()
                .filter(|(_, value)| !value.is_nullish())
                .map(|(name, value)| ((*name).into(), value.clone()))
                .collect(),
        )
    }

    fn is_list(&self, value: &Value) -> bool {
        value.as_object().is_some_and(|id| self.heap[id].list().is_some())
    }

    fn is_map(&self, value: &Value) -> bool {
        value.as_object().is_some_and(|id| self.heap[id].map().is_some())
    }

    fn get(&self, object: &Value, name: &str) -> Value {
        match object {
            Value::Object(id) => {
                self.heap[*id].properties.named(name).cloned().map_or(Value::Null, Value::present)
            }
            Value::Unknown(unknown) => unknown.derive(Sort::Any),
            _ => Value::Null,
        }
    }

    fn set(&mut self, object: &Value, name: &str, value: Value) {
        if let Some(id) = object.as_object() {
            // The analyzer's own marks are out of any library's reach.
            let flags = if name.starts_with('<') { Flags::HIDDEN } else { Flags::PLAIN };
            self.heap.edit(id).properties.define(&name.into(), value, flags);
        }
    }

    fn push(&mut self, list: &Value, item: Value) {
        if let Some(items) = list.as_object().and_then(|id| self.heap.edit(id).list_mut()) {
            items.push(item);
        }
    }

    fn key(&self, value: &Value) -> Key {
        key_at(self, value, 0)
    }

    fn put(&mut self, map: &Value, key: impl Into<Value>, value: Value) {
        let key = key.into();
        if let Some((id, cause)) = map.as_object().zip(key.doubt()) {
            return self.write_anywhere(id, &value, cause);
        }
        let hashed = self.key(&key);
        if let Some(id) = map.as_object()
            && let Some((known, _)) = self.heap[id].map().and_then(|it| it.get(&hashed))
            && super::lookalikes::may_be_two_keys(self, known, &key)
        {
            return self.put(map, super::lookalikes::unknown(self, Sort::Number), value);
        }
        if let Some(entries) = map.as_object().and_then(|id| self.heap.edit(id).map_mut()) {
            entries.insert(hashed, (key, value));
        }
    }

    fn entry(&self, map: &Value, key: impl Into<Value>) -> Option<Value> {
        Some(self.heap[map.as_object()?].map()?.get(&self.key(&key.into()))?.1.clone())
    }

    fn remove(&mut self, map: &Value, key: impl Into<Value>) -> Option<Value> {
        let key = self.key(&key.into());
        Some(self.heap.edit(map.as_object()?).map_mut()?.shift_remove(&key)?.1)
    }

    fn doubt(&self, value: &Value) -> Option<Rc<Cause>> {
        match self.path_in(value) {
            Some(path) => Some(unmodelled::missing_library(self, &path)),
            None if self.tag(value) == "Inferred" => {
                Some(self.cause(cause::UNMODELLED_FEATURE, "its type would have to be inferred"))
            }
            None => value.doubt().cloned(),
        }
    }

    fn unknown_from_any<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a Value>,
        sort: Sort,
        reason: &str,
    ) -> Value {
        let inputs: Vec<&Value> = inputs.into_iter().collect();
        let result = Unknown::new(self.cause_from_any(inputs.iter().copied(), reason), sort).into();
        self.derive_from(&result, inputs.into_iter().filter(|input| input.doubt().is_some()));
        result
    }

    fn cause_from_any<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a Value>,
        reason: &str,
    ) -> Rc<Cause> {
        let within = |value: &Value| {
            self.heap[value.as_object()?].list()?.iter().find_map(Value::doubt).cloned()
        };
        let cause =
            inputs.into_iter().find_map(|value| self.doubt(value).or_else(|| within(value)));
        cause.unwrap_or_else(|| self.cause(cause::UNMODELLED_FEATURE, reason))
    }

    fn unmodelled(&self, what: &str) -> Value {
        self.unknown(cause::UNMODELLED_FEATURE, format!("{what} is not modelled"))
    }

    fn fail(&mut self, class: &str, message: Value) -> Signal {
        let error =
            self.library_object("Throwable", &[("class", class.into()), ("message", message)]);
        self.set(&error, REWORDED, true.into());
        self.throw(error)
    }

    fn apply(&mut self, function: &Value, values: &[Value]) -> Flow {
        calls::call_value(self, function, None, Args::of(values))
    }

    fn send(&mut self, receiver: &Value, name: &str, values: &[Value]) -> Flow {
        calls::call_method(self, &Context::outside(), receiver, &name.into(), Args::of(values))
    }

    fn choose(
        &mut self,
        condition: &Value,
        then: &mut dyn FnMut(&mut Self) -> Flow,
        otherwise: &mut dyn FnMut(&mut Self) -> Flow,
    ) -> Flow {
        match self.decide(condition)? {
            Ok(true) => then(self),
            Ok(false) => otherwise(self),
            Err(unknown) => self.fork(&unknown.cause, then, otherwise),
        }
    }
}
