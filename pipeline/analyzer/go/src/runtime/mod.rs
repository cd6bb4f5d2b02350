//! Go's semantics on the shared evaluator.
//!
//! Values carry their types: an object's `parent` holds its type's number, which the evaluator only
//! compares.
//!
//! | Go | Value |
//! |---|---|
//! | `bool`, `int`, `float64`, `string`, a nil pointer, function or interface | The primitive |
//! | A struct | An object with a property for each field, copied when it is assigned |
//! | A slice, an array, a channel; a map | A list; a map. A nil one has the property [`NIL`] |
//! | `[]byte`, other numbers, named types | A box around the plain value. Bytes are held as text |

pub mod access;
pub mod call;
pub mod collections;
pub mod constants;
pub mod errors;
pub mod goroutines;
pub mod maps;
pub mod nils;
pub mod operators;
pub mod packages;
pub mod ranges;
pub mod sharing;
pub mod slices;
pub mod unmodelled;
pub mod values;

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::{
    Arguments, Cause, Exposure, Flow, Frame, Key, Kind, Language, ObjectId, Str, Summaries, Value,
    View,
};
use crate::project::Program;
use crate::project::types::{ANY_LIST, ANY_MAP, Shape, TypeId};
use crate::syntax::Syntax;
use crate::{Function, Machine, builtins};
use access::Location;

/// Marks a nil slice or map.
pub const NIL: &str = "\0nil";
/// Marks a slice that was filled in a map's order, which differs from run to run.
pub const SHUFFLED: &str = "\0shuffled";
pub const CLOSED: &str = "\0closed";

/// Marks a channel of signals, on which nothing comes before the lists are given.
pub const SILENT: &str = "\0silent";
const UNKNOWN_KEYS: &str = "\0unknown keys";

#[derive(Clone)]
pub struct Go {
    pub program: Rc<Program>,
    /// Each started package's variables.
    globals: FxHashMap<usize, Rc<Frame>>,
    /// The one pointer to each struct whose address has been taken.
    pointers: FxHashMap<ObjectId, ObjectId>,
    /// Structs that a pointer leads to or into. Assignment overwrites these in place.
    pub addressed: FxHashSet<ObjectId>,
    boxes: FxHashMap<(TypeId, Key), ObjectId>,
    zeros: FxHashMap<TypeId, Value>,
    pub wire_fields: FxHashMap<TypeId, builtins::WireFields>,
    /// The method, if any, by which each type writes itself as JSON.
    pub encoders: FxHashMap<TypeId, Option<&'static str>>,
    /// The property of a box that holds its value.
    inner: Str,
    /// The properties of a tuple.
    positions: Vec<Str>,
    /// How many calls are active whose errors are followed apart.
    partings: u32,
    /// Holds the panic that the running deferred calls may recover from.
    panic: Option<Rc<Frame>>,
    pub goroutines: goroutines::Goroutines,
    /// Counts the calls of code without a model, and the waits.
    pub outside_contacts: u64,
    sharing: sharing::Sharing,
    /// The latest errors and log lines, with their steps. They explain a failing exit.
    pub last_words: Vec<(u64, String)>,
}

#[derive(Clone)]
pub enum Special {
    Boxed,
    /// The results of one call.
    Tuple,
    Pointer(Location),
    /// Its struct is in a property, so that two branches' results are merged field by field.
    StructPointer,
    /// A method, its type arguments and its receiver.
    Bound(Rc<Function>, TypeId, Value),
    /// `T.Method`: a function that takes the receiver first.
    Unbound(Str),
    /// A `yield` function that adds to a list.
    Collector(ObjectId),
    /// A deferred call.
    Pending(Value, Rc<Arguments>),
}

pub struct Signature {
    pub ty: TypeId,
    /// One for each type parameter that a call must infer.
    pub constraints: Vec<TypeId>,
    pub syntax: Syntax,
    pub is_literal: bool,
    pub has_named_results: bool,
    pub deferring: OnceCell<Deferring>,
}

/// Whether a function defers calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Deferring {
    No,
    Yes,
    MayRecover,
}

impl Go {
    pub fn new(program: Rc<Program>) -> Self {
        Go {
            program,
            globals: FxHashMap::default(),
            pointers: FxHashMap::default(),
            addressed: FxHashSet::default(),
            boxes: FxHashMap::default(),
            zeros: FxHashMap::default(),
            wire_fields: FxHashMap::default(),
            encoders: FxHashMap::default(),
            inner: "\0value".into(),
            positions: Vec::new(),
            partings: 0,
            panic: None,
            goroutines: goroutines::Goroutines::default(),
            outside_contacts: 0,
            sharing: sharing::Sharing::default(),
            last_words: Vec::new(),
        }
    }
}

impl Language for Go {
    type Special = Special;
    type Signature = Signature;
    const HAS_INTEGERS: bool = true;
    const PARENTS_ARE_OBJECTS: bool = false;

    fn truth(m: &mut Machine, value: &Value) -> Flow {
        Ok(match values::plain(m, value) {
            truth @ (Value::Bool(_) | Value::Unknown(_)) => truth,
            other => (!other.is_nullish()).into(),
        })
    }

    fn member(m: &mut Machine, object: Value, key: &Str) -> Flow {
        access::member(m, object, key, access::read)
    }

    fn call(m: &mut Machine, callee: Value, arguments: Arguments) -> Flow {
        call::call(m, &callee, arguments)
    }

    fn call_method(m: &mut Machine, name: &Str, arguments: Arguments) -> Flow {
        call::method(m, name, arguments)
    }

    fn items(m: &mut Machine, iterable: &Value) -> Flow<Vec<Value>> {
        Ok(collections::elements(m, iterable))
    }

    fn await_value(_: &mut Machine, value: Value) -> Flow {
        Ok(value)
    }

    /// Models hand over JSON trees, which hold only lists and maps.
    fn view(m: &mut Machine, object: ObjectId) -> Flow<View> {
        let object = &m.heap[object];
        Ok(match &object.kind {
            Kind::List(items) => View::List(items.clone()),
            Kind::Map(map) => {
                let fields = map
                    .values()
                    .filter_map(|(key, value)| Some((key.as_str()?.clone(), value.clone())));
                View::Record(fields.collect(), object.open.clone())
            }
            _ => View::Other(values::unmodelled(m, "a value that is not JSON")),
        })
    }

    fn new_list(m: &mut Machine, items: Vec<Value>) -> Value {
        values::list(m, ANY_LIST, items)
    }

    fn new_record(m: &mut Machine, fields: Vec<(Str, Value)>) -> Value {
        let map =
            fields.into_iter().map(|(key, value)| (Key::Str(key.clone()), (key.into(), value)));
        values::allocate(m, ANY_MAP, Kind::Map(Box::new(map.collect()))).into()
    }

    fn note_unordered(m: &mut Machine, collection: ObjectId, _: &Rc<Cause>) {
        if m.heap[collection].list().is_some() {
            values::mark(m, &collection.into(), SHUFFLED);
        }
    }

    fn is_data(m: &Machine, object: ObjectId) -> bool {
        let kind = &m.heap[object].kind;
        !is_channel(m, object)
            && matches!(
                kind,
                Kind::Plain
                    | Kind::List(_)
                    | Kind::Map(_)
                    | Kind::Special(Special::Boxed | Special::Tuple | Special::StructPointer)
            )
    }

    /// A slice counts as one, because [`sharing`] keeps track of its array.
    fn is_value(m: &Machine, object: ObjectId) -> bool {
        match m.heap[object].kind {
            Kind::Plain => !m.runtime.addressed.contains(&object),
            Kind::Map(_) | Kind::Special(Special::StructPointer) => false,
            _ => true,
        }
    }

    fn note_merged(m: &mut Machine, merged: ObjectId, sources: [ObjectId; 2]) {
        if let Kind::Special(Special::StructPointer) = m.heap[merged].kind {
            m.runtime.addressed.extend(m.heap[merged].values().flat_map(Value::objects));
        }
        sharing::note_merged(m, merged, sources);
    }

    fn references(special: &Special, found: &mut Vec<Value>) {
        match special {
            Special::Pointer(location) => found.extend(location.owners()),
            Special::Bound(.., this) => found.push(this.clone()),
            Special::Pending(callee, arguments) => {
                found.extend(arguments.positional.iter().chain([callee]).cloned());
            }
            _ => {}
        }
    }

    fn summaries() -> Option<&'static Summaries> {
        Some(&unmodelled::SUMMARIES)
    }

    fn exposure(m: &Machine, object: ObjectId) -> Exposure {
        unmodelled::exposure(m, object)
    }

    fn methods(m: &mut Machine, object: ObjectId) -> Flow<Vec<Value>> {
        unmodelled::methods(m, object)
    }

    fn forget(m: &mut Machine, object: ObjectId, cause: &Rc<Cause>) {
        unmodelled::forget(m, object, cause);
    }

    fn is_synchronized(m: &Machine, object: ObjectId) -> bool {
        let program = &m.runtime.program;
        let ty = values::object_type(m, object);
        let is_of_sync =
            program.modelling_package(ty).is_some_and(|package| package.name == "sync");
        is_channel(m, object) || is_of_sync && program.own_method(ty, "Store").is_none()
    }

    fn call_tool(m: &mut Machine, request: Arguments) -> Flow {
        m.call_method(&"call".into(), request)
    }

    fn is_constructor(path: &str) -> bool {
        path.rsplit('.')
            .next()
            .is_some_and(|name| name.starts_with("New") || name.starts_with("With"))
    }

    fn text_of(m: &mut Machine, object: ObjectId) -> Option<Value> {
        Some(values::plain(m, &object.into())).filter(|it| it.as_object().is_none())
    }

    fn describe_error(m: &mut Machine, error: &Value) -> String {
        builtins::format::describe(m, error)
    }
}

fn is_channel(m: &Machine, object: ObjectId) -> bool {
    matches!(*m.runtime.program.structure(values::object_type(m, object)), Shape::Channel(_))
}
