//! Rust's semantics on the shared evaluator.
//!
//! Evaluation has no static types. Values carry theirs, and what inference would have decided
//! (`into`, `collect`, `Default::default`) is decided where a value next meets a written type: see
//! [`coerce`].

pub mod calls;
pub mod coerce;
pub mod copies;
pub mod floats;
pub mod inference;
pub mod integers;
pub mod iteration;
pub mod methods;
pub mod operators;
pub mod paths;
pub mod places;
pub mod tasks;
pub mod text_types;
pub mod unmodelled;
pub mod values;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Machine;
use crate::builtins::{lists, maps, text};
use crate::engine::{
    Arguments, Cause, Exposure, Flow, Frame, Kind, Language, ObjectId, Scenario, Sources, Str,
    Summaries, Task, TextTags, Type, Value, View,
};

use crate::libraries::{schemars, serde};
use crate::project::item::Item;
use crate::project::program::{ModuleId, Program};
use crate::project::types::{Bindings, Ty};
use crate::syntax::Syntax;
pub use methods::call_method;
use values::{Class, Values};

#[derive(Clone)]
pub struct Rust {
    pub program: Rc<Program>,
    shapes: FxHashMap<(String, usize), ObjectId>,
    statics: FxHashMap<*const Item, Value>,
    text_types: TextTags<text_types::TextType>,
    integer_types: integers::IntegerTypes,
    singles: floats::Singles,
    /// The bits of the floats that have been put in JSON, which writes them in its own way.
    pub json_floats: FxHashSet<u64>,
    /// The tasks that stand for the work of each iterator.
    pending: FxHashMap<ObjectId, Vec<Task>>,
    /// The cells that an `Rc` or an `Arc` leads to.
    pointed_cells: FxHashSet<ObjectId>,
    /// The `Ok`s that the package has made, which look like `Some`s.
    pub results: FxHashSet<ObjectId>,
    /// The queues of channels.
    pub queues: FxHashSet<ObjectId>,
    /// Counts the calls of code without a model, and the waits.
    pub outside_contacts: u64,
    /// What a web framework was given for its handlers.
    pub web_state: Vec<Value>,
    /// From then on, any file may exist.
    pub has_written_file: bool,
}

#[derive(Clone)]
pub enum Special {
    /// The parent of a struct's or enum's values: the type and the variant.
    Shape(Ty, usize),
    /// `&mut`. A shared reference is the value itself.
    Reference(places::Location),
    /// The type parameters of a call, in the first slot of its frame.
    Types(Rc<Bindings>),
    Callable(calls::Callable),
    /// The default of a type that is not known yet.
    Default,
    /// A value on its way through `into` to a type that is not known yet.
    Converting(Value),
    /// A number that `parse` has read, as a type that is not known yet.
    Parsed(Str),
    /// From, and up to but not including.
    Range(i64, Option<i64>),
    /// A function and its arguments.
    Future(Value, Rc<[Value]>),
    /// A future that finishes only when the program is ending.
    Endless,
    /// A task's handle: where its outcome is kept, and the task.
    Spawned(Rc<Frame>, Option<Task>),
    Generator(Rc<RefCell<schemars::State>>),
}

pub struct Signature {
    pub parameters: Vec<Syntax>,
    /// For a closure, how many frames lie between it and its function's.
    pub depth: u32,
    pub module: ModuleId,
}

pub fn new_machine(program: Rc<Program>, sources: Rc<Sources>, scenario: Scenario) -> Machine {
    let runtime = Rust {
        program,
        shapes: Default::default(),
        statics: Default::default(),
        text_types: Default::default(),
        integer_types: Default::default(),
        singles: Default::default(),
        json_floats: Default::default(),
        pending: Default::default(),
        pointed_cells: Default::default(),
        results: Default::default(),
        queues: Default::default(),
        outside_contacts: 0,
        web_state: Vec::new(),
        has_written_file: false,
    };
    let mut machine = Machine::new(runtime, sources, scenario);
    for _ in Class::ALL {
        machine.allocate(None, Kind::Plain);
    }
    machine
}

impl Language for Rust {
    type Special = Special;
    type Signature = Signature;
    const HAS_INTEGERS: bool = true;

    fn truth(m: &mut Machine, value: &Value) -> Flow {
        Ok(match m.read(value.clone()) {
            flag @ Value::Bool(_) => flag,
            value if m.is_untyped_default(&value) => false.into(),
            value => m.unknown_from(&value, Type::Bool, "this condition"),
        })
    }

    fn member(m: &mut Machine, object: Value, key: &Str) -> Flow {
        let place = places::field(m, object, key)?;
        Ok(m.read(place))
    }

    fn call(m: &mut Machine, callee: Value, arguments: Arguments) -> Flow {
        calls::call(m, &callee, arguments.positional.into_vec())
    }

    fn call_method(m: &mut Machine, name: &Str, arguments: Arguments) -> Flow {
        call_method(m, arguments.this, name, arguments.positional.into_vec(), &[])
    }

    fn items(m: &mut Machine, iterable: &Value) -> Flow<Vec<Value>> {
        lists::items(m, iterable)
    }

    fn await_value(m: &mut Machine, value: Value) -> Flow {
        tasks::finish(m, value)
    }

    fn view(m: &mut Machine, object: ObjectId) -> Flow<View> {
        Ok(match &m.heap[object].kind {
            Kind::List(items) => View::List(items.clone()),
            Kind::Map(_) if !m.class(&object.into()).is_some_and(Class::is_set) => {
                maps::view(m, object)
            }
            _ => View::Other(serde::serialize(m, &object.into(), Class::Map)?),
        })
    }

    fn new_list(m: &mut Machine, items: Vec<Value>) -> Value {
        coerce::json_array(m, items)
    }

    fn new_record(m: &mut Machine, fields: Vec<(Str, Value)>) -> Value {
        let class = maps::json_class(m);
        maps::new(m, class, fields.into_iter().map(|(key, value)| (key.into(), value)))
    }

    fn note_unordered(m: &mut Machine, collection: ObjectId, _: &Rc<Cause>) {
        use values::Class::{SortedJsonObject, SortedMap, SortedSet};
        let collection = collection.into();
        if !matches!(m.class(&collection), Some(SortedMap | SortedJsonObject | SortedSet)) {
            iteration::mark(m, &collection, iteration::SHUFFLED);
        }
    }

    fn is_data(m: &Machine, object: ObjectId) -> bool {
        matches!(m.heap[object].kind, Kind::Plain | Kind::List(_) | Kind::Map(_))
    }

    /// Ownership leaves only cells with an identity.
    fn is_value(m: &Machine, object: ObjectId) -> bool {
        !unmodelled::is_cell(m, object)
    }

    fn references(special: &Special, found: &mut Vec<Value>) {
        match special {
            Special::Converting(value) | Special::Callable(calls::Callable::Bound(_, value)) => {
                found.push(value.clone())
            }
            Special::Future(function, arguments) => {
                found.extend(arguments.iter().chain([function]).cloned())
            }
            Special::Reference(location) => found.extend(location.owner().map(Value::from)),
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
        Ok(unmodelled::methods(m, object))
    }

    fn forget(m: &mut Machine, object: ObjectId, cause: &Rc<Cause>) {
        unmodelled::forget(m, object, cause);
    }

    fn call_back(m: &mut Machine, function: &Value, argument: &Value) -> Flow {
        const MOST_PARAMETERS: usize = 12;
        let future = match m.special(function) {
            Some(Special::Future(..)) => function.clone(),
            _ => calls::call(m, function, vec![argument.clone(); MOST_PARAMETERS])?,
        };
        tasks::finish(m, future)
    }

    fn is_synchronized(m: &Machine, object: ObjectId) -> bool {
        m.runtime.queues.contains(&object)
    }

    fn call_tool(m: &mut Machine, request: Arguments) -> Flow {
        m.call_method(&"call".into(), request)
    }

    fn is_constructor(path: &str) -> bool {
        let name = path.rsplit(['.', ':']).next().unwrap_or_default();
        ["new", "builder", "build", "default", "clone"].contains(&name) || name.starts_with("from")
    }

    fn describe_error(m: &mut Machine, error: &Value) -> String {
        match text::display(m, error) {
            Ok(Value::Str(message)) => message.to_string(),
            Ok(Value::Unknown(message)) if message.truthy == Some(true) => {
                message.sketch().to_owned()
            }
            _ => "it returns an error".to_owned(),
        }
    }
}
