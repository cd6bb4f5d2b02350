//! The kinds of objects, and the built-in ones that every run starts with.

use std::rc::Rc;

use super::functions::Closure;
use crate::M;
use crate::engine::{Frame, Key, Kind, Map, ObjectId, Str, Unknown, Value};

#[derive(Clone)]
pub enum Special {
    Class(Rc<Class>),
    Function(Rc<Closure>),
    /// A receiver and a function.
    Method(Rc<(Value, Value)>),
    Module(Origin),
    /// The class to look past, and the receiver.
    Super(ObjectId, Value),
    /// An instance of a subclass of `str`, `int` or `float`.
    Boxed(Value),
    /// One character for each byte.
    Bytes(Str),
    /// The dictionary whose entries are this object's fields.
    Namespace(ObjectId),
    Generator(super::generators::Body, Rc<Frame>),
    /// A coroutine that has not started.
    Coroutine(Rc<Closure>, Rc<Frame>),
    /// A coroutine that has.
    Awaited,
    /// What a dictionary's `keys`, `values` or `items` gives.
    View(ObjectId, Part),
    /// A dictionary on its way to a `**` argument.
    Keywords(ObjectId),
    /// The frame of a class body, which waits for its class.
    Cell(Rc<Frame>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Keys,
    Values,
    Items,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Package,
    /// Folders without `__init__.py`, which other distributions may add to.
    Namespace,
    /// What a model does not define may still exist.
    Model,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Plain,
    List,
    Map,
}

#[derive(Clone)]
pub struct Class {
    pub name: Str,
    pub qualified_name: Str,
    pub bases: Vec<Value>,
    /// The method resolution order, from the class itself on.
    pub ancestors: Vec<ObjectId>,
    pub layout: Layout,
    /// An ancestor that is not known.
    pub unknown_base: Option<Rc<Unknown>>,
    /// The nearest ancestor that a model defines, by its dotted name. The real class may have more
    /// members.
    pub model: Option<Str>,
}

macro_rules! built_in_classes {
    ($($constant:ident $name:literal $base:ident $layout:ident,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant,)* }
        $(pub const $constant: ObjectId = ObjectId(Position::$constant as u32);)*
        /// Name, base and layout, in the order of their ids.
        pub const CLASSES: &[(&str, ObjectId, Layout)] = &[$(($name, $base, Layout::$layout),)*];
    };
}

built_in_classes! {
    OBJECT "object" OBJECT Plain,
    TYPE "type" OBJECT Plain,
    NONE_TYPE "NoneType" OBJECT Plain,
    INT "int" OBJECT Plain,
    BOOL "bool" INT Plain,
    FLOAT "float" OBJECT Plain,
    STR "str" OBJECT Plain,
    BYTES "bytes" OBJECT Plain,
    LIST "list" OBJECT List,
    TUPLE "tuple" OBJECT List,
    RANGE "range" OBJECT List,
    DICT "dict" OBJECT Map,
    SET "set" OBJECT Map,
    FROZENSET "frozenset" OBJECT Map,
    DICT_VIEW "dict_view" OBJECT Plain,
    ITERATOR "iterator" OBJECT Plain,
    GENERATOR "generator" ITERATOR Plain,
    COROUTINE "coroutine" OBJECT Plain,
    FUNCTION "function" OBJECT Plain,
    NATIVE "builtin_function_or_method" OBJECT Plain,
    NATIVE_METHOD "method_descriptor" OBJECT Plain,
    METHOD "method" OBJECT Plain,
    MODULE "module" OBJECT Plain,
    SUPER "super" OBJECT Plain,
    SLICE "slice" OBJECT Plain,
    PROPERTY "property" OBJECT Plain,
    STATIC_METHOD "staticmethod" OBJECT Plain,
    CLASS_METHOD "classmethod" OBJECT Plain,
    GENERIC_ALIAS "GenericAlias" OBJECT Plain,
    UNION "UnionType" OBJECT Plain,
    ELLIPSIS_TYPE "ellipsis" OBJECT Plain,
    NOT_IMPLEMENTED_TYPE "NotImplementedType" OBJECT Plain,
    BASE_EXCEPTION "BaseException" OBJECT Plain,
    EXCEPTION "Exception" BASE_EXCEPTION Plain,
}

// These follow the classes on the heap.
pub const ELLIPSIS: ObjectId = ObjectId(CLASSES.len() as u32);
pub const NOT_IMPLEMENTED: ObjectId = ObjectId(ELLIPSIS.0 + 1);
pub const BUILTINS: ObjectId = ObjectId(ELLIPSIS.0 + 2);
/// Its fields are the loaded modules.
pub const MODULES: ObjectId = ObjectId(ELLIPSIS.0 + 3);
/// `sys.path`.
pub const SEARCH_PATH: ObjectId = ObjectId(ELLIPSIS.0 + 4);
/// What an iterator gives once it has no more items. No program sees it.
pub const END: ObjectId = ObjectId(ELLIPSIS.0 + 5);

/// Whether instances of exactly this class are bare data, whose operators need no look-up.
#[inline]
pub fn is_core(class: ObjectId) -> bool {
    (NONE_TYPE.0..=DICT_VIEW.0).contains(&class.0)
}

#[inline]
pub fn class_of(m: &M, value: &Value) -> ObjectId {
    match value {
        Value::Object(id) => m.heap[*id].parent.unwrap_or(OBJECT),
        Value::Str(_) => STR,
        Value::Int(_) => INT,
        Value::Bool(_) => BOOL,
        Value::Float(_) => FLOAT,
        Value::Null | Value::Undefined => NONE_TYPE,
        Value::Symbol(_) | Value::Unknown(_) | Value::Maybe(_) => OBJECT,
    }
}

#[inline]
pub fn special<'m>(m: &'m M, value: &Value) -> Option<&'m Special> {
    if let Kind::Special(special) = &m.heap[value.as_object()?].kind { Some(special) } else { None }
}

#[inline]
pub fn class_info(m: &M, class: ObjectId) -> Option<&Rc<Class>> {
    if let Kind::Special(Special::Class(info)) = &m.heap[class].kind { Some(info) } else { None }
}

#[inline]
pub fn as_class(m: &M, value: &Value) -> Option<ObjectId> {
    value.as_object().filter(|id| class_info(m, *id).is_some())
}

#[inline]
pub fn ancestors(m: &M, class: ObjectId) -> &[ObjectId] {
    class_info(m, class).map_or(&[], |info| &info.ancestors)
}

pub fn is_instance(m: &M, value: &Value, class: ObjectId) -> bool {
    ancestors(m, class_of(m, value)).contains(&class)
}

pub fn class_name(m: &M, value: &Value) -> Str {
    class_info(m, class_of(m, value)).map_or_else(|| "object".into(), |info| info.name.clone())
}

/// The text or number inside an instance of a subclass; any other value as it is.
#[inline]
pub fn unboxed(m: &M, value: Value) -> Value {
    if let Some(Special::Boxed(inner)) = special(m, &value) { inner.clone() } else { value }
}

/// The items of a list, tuple or range.
#[inline]
pub fn sequence<'m>(m: &'m M, value: &Value) -> Option<&'m Vec<Value>> {
    m.heap[value.as_object()?].list()
}

/// A dictionary or set.
#[inline]
pub fn as_map(m: &M, value: &Value) -> Option<ObjectId> {
    value.as_object().filter(|id| {
        matches!(m.heap[*id].kind, Kind::Map(_) | Kind::Special(Special::Namespace(_)))
    })
}

pub fn field(m: &M, object: &Value, name: &str) -> Option<Value> {
    m.heap[object.as_object()?].properties.named(name).cloned().map(certain)
}

/// An entry that is being used, and so is there.
#[inline]
pub fn certain(entry: Value) -> Value {
    if let Value::Maybe(maybe) = &entry { maybe.value.clone() } else { entry }
}

pub fn new_special(m: &mut M, class: ObjectId, special: Special) -> Value {
    m.allocate(Some(class), Kind::Special(special)).into()
}

#[inline]
pub fn new_sequence(m: &mut M, class: ObjectId, items: Vec<Value>) -> Value {
    m.allocate(Some(class), Kind::List(items)).into()
}

pub fn new_bytes(m: &mut M, bytes: Str) -> Value {
    new_special(m, BYTES, Special::Bytes(bytes))
}

pub fn new_dict(m: &mut M, capacity: usize) -> ObjectId {
    m.allocate(
        Some(DICT),
        Kind::Map(Box::new(Map::with_capacity_and_hasher(capacity, Default::default()))),
    )
}

pub fn new_record(m: &mut M, fields: impl IntoIterator<Item = (Str, Value)>) -> Value {
    let map = fields
        .into_iter()
        .map(|(key, value)| (Key::Str(key.clone()), (key.into(), value)))
        .collect();
    m.allocate(Some(DICT), Kind::Map(Box::new(map))).into()
}

pub fn new_instance(
    m: &mut M,
    class: ObjectId,
    fields: impl IntoIterator<Item = (&'static str, Value)>,
) -> Value {
    let id = m.allocate(Some(class), Kind::Plain);
    for (name, value) in fields {
        let key = m.runtime.project.names.intern(name);
        m.heap.edit(id).properties.set(&key, value);
    }
    id.into()
}

/// Sets a field that the program cannot see.
pub fn hide(m: &mut M, id: ObjectId, name: &str, value: Value) {
    let key = m.runtime.project.names.intern(name);
    m.heap.edit(id).properties.define(&key, value, crate::engine::Flags::HIDDEN);
}
