//! Rust's semantics on the shared evaluator.
//!
//! Evaluation has no static types. Values carry theirs, and what inference would have decided
//! (`into`, `collect`, `Default::default`) is decided where a value next meets a written type: see
//! [`coerce`].

pub mod calls;
pub mod coerce;
pub mod copies;
pub mod floats;
pub mod methods;
pub mod operators;
pub mod paths;
pub mod places;
pub mod text_types;
pub mod values;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::Machine;
use crate::builtins::{lists, maps, text};
use crate::engine::{
    Arguments, Flow, Kind, Language, ObjectId, Scenario, Signal, Sources, Str, Type, Value, View,
};
use crate::libraries::json_rpc::Conversation;
use crate::libraries::{schemars, serde};
use crate::project::item::Item;
use crate::project::program::{ModuleId, Program};
use crate::project::types::{Bindings, Ty};
use crate::syntax::Syntax;
pub use methods::call_method;
use values::{Class, Values};

pub struct Rust {
    pub program: Rc<Program>,
    shapes: FxHashMap<(String, usize), ObjectId>,
    statics: FxHashMap<*const Item, Value>,
    typed_texts: text_types::TypedTexts,
    singles: floats::Singles,
    /// How many calls went into code without a model.
    pub unmodelled_calls: u64,
    /// Whether the user's files may exist. On a fresh machine they do not.
    pub may_have_files: bool,
    pub has_missed_file: bool,
    pub conversation: Conversation,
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
    /// From, and up to but not including.
    Range(i64, Option<i64>),
    /// A future that does not finish: awaiting it panics, exits or waits for ever.
    Unfinished(Rc<Signal>),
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
        typed_texts: Default::default(),
        singles: Default::default(),
        unmodelled_calls: 0,
        may_have_files: false,
        has_missed_file: false,
        conversation: Default::default(),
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
        match m.special(&value) {
            Some(Special::Unfinished(signal)) => Err(match &**signal {
                Signal::Throw(error) => Signal::Throw(error.clone()),
                Signal::Exit(success) => Signal::Exit(*success),
                _ => Signal::Stuck,
            }),
            _ => Ok(value),
        }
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
        let items = items.into_iter().map(|item| coerce::json_leaf(m, item)).collect();
        m.list(items)
    }

    fn new_record(m: &mut Machine, fields: Vec<(Str, Value)>) -> Value {
        let class = maps::json_class(m);
        maps::new(m, class, fields.into_iter().map(|(key, value)| (key.into(), value)))
    }

    fn is_data(m: &Machine, object: ObjectId) -> bool {
        matches!(m.heap[object].kind, Kind::Plain | Kind::List(_) | Kind::Map(_))
    }

    fn is_value(m: &Machine, object: ObjectId) -> bool {
        Self::is_data(m, object)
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
