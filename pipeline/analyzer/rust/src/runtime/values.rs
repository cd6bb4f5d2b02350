//! How Rust's values are held.
//!
//! `Some(x)` and `Ok(x)` are one kind of object. `None` is null, and `Err(e)` is an unknown that is
//! certainly false.
//! So where paths meet, the evaluator keeps "this value or a failure", and `?` can go on with the
//! value.
//! A `serde_json::Value` is the text, number, list or map that it holds. [`super::text_types`]
//! knows its texts.

use std::rc::Rc;

use super::{Special, inference};
use crate::Machine;
use crate::engine::{Cause, Hint, Kind, ObjectId, Str, Type, Unknown, Value, cause};
use crate::project::item::{Item, Variant};
use crate::project::program::Program;
use crate::project::types::Ty;

/// The parents of built-in objects. They are the heap's first objects, in this order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Present,
    Tuple,
    /// A list that `collect` made, and that may yet turn out to be another collection.
    Collected,
    /// A list that is copied where a vector is moved.
    Array,
    Map,
    SortedMap,
    JsonObject,
    SortedJsonObject,
    /// A map that is changed through shared references, so that a clone of a pointer to it is no
    /// copy.
    SharedMap,
    Set,
    SortedSet,
}

impl Class {
    pub const ALL: [Class; 11] = {
        use Class::*;
        [
            Present,
            Tuple,
            Collected,
            Array,
            Map,
            SortedMap,
            JsonObject,
            SortedJsonObject,
            SharedMap,
            Set,
            SortedSet,
        ]
    };

    pub fn parent(self) -> Option<ObjectId> {
        Some(ObjectId(self as u32))
    }

    pub fn is_json(self) -> bool {
        matches!(self, Class::JsonObject | Class::SortedJsonObject)
    }

    pub fn is_sorted(self) -> bool {
        matches!(self, Class::SortedMap | Class::SortedJsonObject | Class::SortedSet)
    }

    pub fn is_set(self) -> bool {
        matches!(self, Class::Set | Class::SortedSet)
    }
}

/// What an `Option` or `Result` holds.
pub enum Presence {
    Present(Value),
    /// With the error, if there is one.
    Absent(Value),
    /// The value, if it is present.
    Unknown(Value, Rc<Cause>),
}

/// True, false, or why that is not known.
pub type Truth = Result<bool, Rc<Cause>>;

pub fn from_truth(truth: Truth) -> Value {
    truth.map_or_else(|cause| Unknown::new(cause, Type::Bool).into(), Value::Bool)
}

/// An entry without the doubt about its being there.
pub fn inner(entry: &Value) -> &Value {
    if let Value::Maybe(maybe) = entry { &maybe.value } else { entry }
}

/// A value that is there exactly when the entry is.
pub fn beside(entry: &Value, value: Value) -> Value {
    if let Value::Maybe(maybe) = entry { value.maybe(&maybe.guard) } else { value }
}

/// A value of a declared struct or enum.
pub struct Instance {
    pub id: ObjectId,
    pub ty: Ty,
    pub item: Rc<Item>,
    pub position: usize,
}

impl Instance {
    pub fn variant(&self) -> &Variant {
        &self.item.variants[self.position]
    }
}

pub trait Values {
    fn program(&self) -> Rc<Program>;
    fn class(&self, value: &Value) -> Option<Class>;
    fn special(&self, value: &Value) -> Option<&Special>;
    fn new_special(&mut self, special: Special) -> Value;
    fn is_untyped_default(&self, value: &Value) -> bool;
    /// The value behind any number of `&mut`.
    fn read(&self, value: Value) -> Value;
    fn list(&mut self, items: Vec<Value>) -> Value;
    fn as_list(&self, value: &Value) -> Option<&Vec<Value>>;
    fn is_map(&self, value: &Value) -> bool;
    fn record(&mut self, parent: Option<ObjectId>, fields: Vec<(Str, Value)>) -> Value;
    fn tuple(&mut self, items: Vec<Value>) -> Value;
    /// A field of a struct or tuple. Undefined when there is none.
    fn get(&self, value: &Value, name: &str) -> Value;
    fn some(&mut self, value: Value) -> Value;
    fn option(&mut self, value: Option<Value>) -> Value;
    fn error(&self, error: Value) -> Value;
    fn outcome(&self, value: &Value) -> Presence;
    fn shape(&mut self, ty: &Ty, variant: usize) -> ObjectId;
    fn construct(&mut self, ty: &Ty, variant: usize, fields: Vec<(Str, Value)>) -> Value;
    fn instance(&self, value: &Value) -> Option<Instance>;
    fn type_of(&self, value: &Value) -> Ty;
    fn unmodelled(&self, what: &str) -> Value;
    /// The result of an operation that this value does not allow: put down to its doubt, if it has
    /// one.
    fn unknown_from(&self, value: &Value, ty: Type, what: &str) -> Value;
    fn cause_from(&self, value: &Value, what: &str) -> Rc<Cause>;
}

pub fn by_position(items: Vec<Value>) -> Vec<(Str, Value)> {
    items.into_iter().enumerate().map(|(at, item)| (at.to_string().into(), item)).collect()
}

impl Values for Machine {
    fn program(&self) -> Rc<Program> {
        self.runtime.program.clone()
    }

    fn class(&self, value: &Value) -> Option<Class> {
        Class::ALL.get(self.heap[value.as_object()?].parent?.0 as usize).copied()
    }

    fn special(&self, value: &Value) -> Option<&Special> {
        if let Kind::Special(special) = &self.heap[value.as_object()?].kind {
            Some(special)
        } else {
            None
        }
    }

    fn new_special(&mut self, special: Special) -> Value {
        self.allocate(None, Kind::Special(special)).into()
    }

    fn is_untyped_default(&self, value: &Value) -> bool {
        matches!(self.special(value), Some(Special::Default))
    }

    fn read(&self, mut value: Value) -> Value {
        const MOST_REFERENCES: usize = 32;
        for _ in 0..MOST_REFERENCES {
            let Some(Special::Reference(location)) = self.special(&value) else {
                return inference::settled(self, value);
            };
            value = location.read(self);
        }
        self.unmodelled("a circular reference")
    }

    fn list(&mut self, items: Vec<Value>) -> Value {
        self.allocate(None, Kind::List(items)).into()
    }

    fn as_list(&self, value: &Value) -> Option<&Vec<Value>> {
        self.heap[value.as_object()?].list()
    }

    fn is_map(&self, value: &Value) -> bool {
        value.as_object().is_some_and(|id| self.heap[id].map().is_some())
    }

    fn record(&mut self, parent: Option<ObjectId>, fields: Vec<(Str, Value)>) -> Value {
        let id = self.allocate_record(parent, fields.len());
        let properties = &mut self.heap.edit(id).properties;
        fields.into_iter().for_each(|(name, value)| properties.set(&name, value));
        id.into()
    }

    fn tuple(&mut self, items: Vec<Value>) -> Value {
        self.record(Class::Tuple.parent(), by_position(items))
    }

    fn get(&self, value: &Value, name: &str) -> Value {
        match value {
            Value::Object(id) => {
                self.heap[*id].properties.named(name).cloned().unwrap_or_default().present()
            }
            Value::Unknown(unknown) => unknown.part("").into(),
            _ => Value::Undefined,
        }
    }

    fn some(&mut self, value: Value) -> Value {
        self.record(Class::Present.parent(), by_position(vec![value]))
    }

    fn option(&mut self, value: Option<Value>) -> Value {
        match value {
            Some(entry @ Value::Maybe(_)) => {
                beside(&entry, self.some(inner(&entry).clone())).present()
            }
            Some(value) => self.some(value),
            None => Value::Null,
        }
    }

    fn error(&self, error: Value) -> Value {
        let cause = self.cause(cause::ERROR, "is the result of a call that fails");
        Unknown {
            cause,
            ty: Type::Any,
            truthy: Some(false),
            hint: Hint::Serialized(error),
            origins: Default::default(),
        }
        .into()
    }

    /// Any other value counts as present: `as_str` of a text not known to be JSON gives the bare
    /// text.
    fn outcome(&self, value: &Value) -> Presence {
        let value = self.read(value.clone());
        let is_wrapper = |value: &Value| self.class(value) == Some(Class::Present);
        match &value {
            Value::Null => Presence::Absent(Value::Undefined),
            Value::Unknown(unknown) => match &unknown.hint {
                _ if unknown.ty == Type::Text => Presence::Present(value.clone()),
                Hint::Serialized(error) => Presence::Absent(error.clone()),
                Hint::Candidate(id) if is_wrapper(&(*id).into()) => {
                    Presence::Unknown(self.get(&(*id).into(), "0"), unknown.cause.clone())
                }
                _ if unknown.truthy == Some(false) => Presence::Absent(unknown.derive(Type::Any)),
                _ => Presence::Unknown(unknown.part("").into(), unknown.cause.clone()),
            },
            _ if is_wrapper(&value) => Presence::Present(self.get(&value, "0")),
            _ if self.is_untyped_default(&value) => Presence::Absent(Value::Undefined),
            _ => Presence::Present(value),
        }
    }

    fn shape(&mut self, ty: &Ty, variant: usize) -> ObjectId {
        let key = (format!("{ty:?}"), variant);
        if let Some(shape) = self.runtime.shapes.get(&key) {
            return *shape;
        }
        let shape = self.allocate(None, Kind::Special(Special::Shape(ty.clone(), variant)));
        self.runtime.shapes.insert(key, shape);
        shape
    }

    fn construct(&mut self, ty: &Ty, variant: usize, fields: Vec<(Str, Value)>) -> Value {
        let shape = self.shape(ty, variant);
        self.record(Some(shape), fields)
    }

    fn instance(&self, value: &Value) -> Option<Instance> {
        let id = value.as_object()?;
        let Special::Shape(ty, position) = self.special(&self.heap[id].parent?.into())? else {
            return None;
        };
        Some(Instance { id, item: ty.declared()?.clone(), ty: ty.clone(), position: *position })
    }

    fn type_of(&self, value: &Value) -> Ty {
        let value = self.read(value.clone());
        if let Some(instance) = self.instance(&value) {
            return instance.ty;
        }
        let name = match (&value, self.class(&value)) {
            (Value::Str(_), _) => "String",
            (Value::Unknown(unknown), _) if unknown.ty == Type::Text => "String",
            (Value::Bool(_), _) => "bool",
            (Value::Int(_), _) => "i64",
            (Value::Float(_), _) => "f64",
            (Value::Null, _) | (_, Some(Class::Present)) => "Option",
            (Value::Object(id), Some(Class::Tuple)) => {
                let part =
                    |part: &Value| self.instance(part).map_or(Ty::Unknown, |instance| instance.ty);
                return Ty::Tuple(
                    self.heap[*id].properties.iter().map(|field| part(&field.value)).collect(),
                );
            }
            (_, Some(class)) if class.is_set() => "HashSet",
            _ if self.is_map(&value) => "HashMap",
            _ if self.as_list(&value).is_some() => "Vec",
            _ => return Ty::Unknown,
        };
        self.runtime.program.builtin(name)
    }

    fn unmodelled(&self, what: &str) -> Value {
        self.unknown(cause::UNMODELLED_FEATURE, format!("{what} is not modelled"))
    }

    fn unknown_from(&self, value: &Value, ty: Type, what: &str) -> Value {
        let origins = value.as_unknown().map(|it| it.origins_of_result(ty)).unwrap_or_default();
        Unknown { origins, ..Unknown::new(self.cause_from(value, what), ty) }.into()
    }

    fn cause_from(&self, value: &Value, what: &str) -> Rc<Cause> {
        let unmodelled =
            || self.cause(cause::UNMODELLED_FEATURE, format!("{what} is not modelled"));
        value.doubt().cloned().unwrap_or_else(unmodelled)
    }
}
