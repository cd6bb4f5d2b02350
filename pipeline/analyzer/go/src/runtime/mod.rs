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
pub mod operators;
pub mod packages;
pub mod sharing;
pub mod slices;
pub mod unmodelled;
pub mod values;

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::{Arguments, Flow, Frame, Key, Kind, Language, ObjectId, Str, Value, View};
use crate::project::Program;
use crate::project::types::{ANY_LIST, ANY_MAP, TypeId};
use crate::syntax::Syntax;
use crate::{Function, Machine, builtins};
use access::Location;

/// Marks a nil slice or map.
pub const NIL: &str = "\0nil";
/// Marks a slice that was filled in a map's order, which differs from run to run.
pub const SHUFFLED: &str = "\0shuffled";
pub const CLOSED: &str = "\0closed";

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
    /// Whether an error from the call about to be made would end the program.
    pub is_vital: bool,
    pub panic: Option<Value>,
    pub goroutines: u32,
    pub unmodelled_calls: u64,
    /// The objects that the earlier turns of the innermost loop in a map's order made.
    pub earlier_turns: Range<usize>,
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
    /// A function's results, thrown because they hold an error that will end the program.
    Failure(Value),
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
            is_vital: false,
            panic: None,
            goroutines: 0,
            unmodelled_calls: 0,
            earlier_turns: 0..0,
            sharing: sharing::Sharing::default(),
            last_words: Vec::new(),
        }
    }
}

impl Language for Go {
    type Special = Special;
    type Signature = Signature;
    const HAS_INTEGERS: bool = true;

    fn truth(m: &mut Machine, value: &Value) -> Flow {
        Ok(match values::plain(m, value) {
            truth @ (Value::Bool(_) | Value::Unknown(_)) => truth,
            other => (!other.is_nullish()).into(),
        })
    }

    fn member(m: &mut Machine, object: Value, key: &Str) -> Flow {
        access::member(m, object, key)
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

    fn is_data(m: &Machine, object: ObjectId) -> bool {
        let kind = &m.heap[object].kind;
        matches!(
            kind,
            Kind::Plain
                | Kind::List(_)
                | Kind::Map(_)
                | Kind::Special(Special::Boxed | Special::Tuple | Special::StructPointer)
        )
    }

    fn is_value(m: &Machine, object: ObjectId) -> bool {
        Self::is_data(m, object)
    }

    fn describe_error(m: &mut Machine, error: &Value) -> String {
        builtins::format::describe(m, error)
    }
}
