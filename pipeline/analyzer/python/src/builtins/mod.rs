//! Sets up the built-in classes and functions for a run.

mod coverage;
pub mod dicts;
pub mod documents;
pub mod format;
pub mod host;
pub mod lists;
pub mod numbers;
pub mod regex;
pub mod strings;

use std::rc::Rc;

pub use coverage::{accepts, accepts_receiver, unmodelled_member};

use crate::M;
use crate::engine::{
    Arguments, Flags, Flow, Kind, ObjectId, Package, Scenario, Type, Value, uncounted,
};
use crate::project::Project;
use crate::runtime::Python;
use crate::runtime::membership;
use crate::runtime::objects::*;
use crate::runtime::{
    Table, attributes, calls, classes, compare, errors, generators, imports, iteration, objects,
    subscripts, unchecked, unknowns, unmodelled,
};

/// Each exception's name and base, bases first.
const EXCEPTIONS: &[(&str, &[&str])] = &[
    ("BaseException", &["SystemExit", "KeyboardInterrupt", "GeneratorExit", "BaseExceptionGroup"]),
    (
        "Exception",
        &[
            "ArithmeticError",
            "AssertionError",
            "AttributeError",
            "BufferError",
            "EOFError",
            "ExceptionGroup",
            "ImportError",
            "LookupError",
            "MemoryError",
            "NameError",
            "OSError",
            "ReferenceError",
            "RuntimeError",
            "StopAsyncIteration",
            "StopIteration",
            "SyntaxError",
            "SystemError",
            "TypeError",
            "ValueError",
            "Warning",
        ],
    ),
    ("ArithmeticError", &["FloatingPointError", "OverflowError", "ZeroDivisionError"]),
    ("ImportError", &["ModuleNotFoundError"]),
    ("LookupError", &["IndexError", "KeyError"]),
    ("NameError", &["UnboundLocalError"]),
    (
        "OSError",
        &[
            "BlockingIOError",
            "ChildProcessError",
            "ConnectionError",
            "FileExistsError",
            "FileNotFoundError",
            "InterruptedError",
            "IsADirectoryError",
            "NotADirectoryError",
            "PermissionError",
            "ProcessLookupError",
            "TimeoutError",
        ],
    ),
    (
        "ConnectionError",
        &[
            "BrokenPipeError",
            "ConnectionAbortedError",
            "ConnectionRefusedError",
            "ConnectionResetError",
        ],
    ),
    ("RuntimeError", &["NotImplementedError", "RecursionError"]),
    ("SyntaxError", &["IndentationError", "TabError"]),
    ("ValueError", &["UnicodeError"]),
    ("UnicodeError", &["UnicodeDecodeError", "UnicodeEncodeError", "UnicodeTranslateError"]),
    (
        "Warning",
        &[
            "BytesWarning",
            "DeprecationWarning",
            "EncodingWarning",
            "FutureWarning",
            "ImportWarning",
            "PendingDeprecationWarning",
            "ResourceWarning",
            "RuntimeWarning",
            "SyntaxWarning",
            "UnicodeWarning",
            "UserWarning",
        ],
    ),
];

const CONTAINERS: &[ObjectId] = &[STR, BYTES, LIST, TUPLE, RANGE, DICT, SET, FROZENSET, DICT_VIEW];
const DATA: &[ObjectId] = &[OBJECT, INT, FLOAT, STR, BYTES, LIST, TUPLE, DICT, SET, FROZENSET];

const METHODS: &[(Table, &[ObjectId])] = &[
    (classes::OBJECT_METHODS, &[OBJECT]),
    (format::OBJECT_METHODS, &[OBJECT]),
    (classes::TYPE_METHODS, &[TYPE]),
    (membership::UNION_METHODS, &[TYPE, UNION, GENERIC_ALIAS]),
    (classes::SUPER_METHODS, &[SUPER]),
    (classes::METHOD_METHODS, &[METHOD]),
    (compare::EQUALITY, DATA),
    (format::SHOWING, DATA),
    (compare::MEMBERSHIP, CONTAINERS),
    (iteration::ITERABLE, CONTAINERS),
    (lists::SIZED, CONTAINERS),
    (subscripts::READING, &[STR, BYTES, LIST, TUPLE, RANGE, DICT]),
    (subscripts::WRITING, &[LIST, DICT]),
    (iteration::ITERATOR_METHODS, &[ITERATOR]),
    (generators::METHODS, &[GENERATOR]),
    (lists::SEQUENCE_METHODS, &[LIST, TUPLE]),
    (lists::LIST_METHODS, &[LIST]),
    (lists::TUPLE_METHODS, &[TUPLE]),
    (lists::RANGE_METHODS, &[RANGE]),
    (dicts::DICT_METHODS, &[DICT]),
    (dicts::SET_METHODS, &[SET]),
    (dicts::FROZENSET_METHODS, &[FROZENSET]),
    (numbers::INT_METHODS, &[INT]),
    (numbers::BOOL_METHODS, &[BOOL]),
    (numbers::FLOAT_METHODS, &[FLOAT]),
    (strings::METHODS, &[STR]),
    (strings::BYTES_METHODS, &[BYTES]),
];

const NAMED_CLASSES: &[ObjectId] = &[
    OBJECT,
    TYPE,
    INT,
    BOOL,
    FLOAT,
    STR,
    BYTES,
    LIST,
    TUPLE,
    RANGE,
    DICT,
    SET,
    FROZENSET,
    SUPER,
    SLICE,
    PROPERTY,
    STATIC_METHOD,
    CLASS_METHOD,
    BASE_EXCEPTION,
    EXCEPTION,
];

pub fn new_machine(project: Rc<Project>, scenario: Scenario) -> M {
    thread_local! {
        static BOOTED: M = uncounted(boot);
    }
    let mut m = BOOTED.with(|booted| booted.start_copy(project.sources.clone(), scenario));
    m.runtime.project = project;
    host::describe_project(&mut m);
    m
}

fn boot() -> M {
    let project = Rc::new(Project::new(&Package::default(), &[], Rc::default()));
    let mut m = M::new(Python::new(project), Rc::default(), Scenario::default());
    load_builtins(&mut m).expect("the model of `builtins` loads");
    m.parked_copy()
}

/// The first objects of a heap have fixed numbers.
fn load_builtins(m: &mut M) -> Flow {
    for (at, (name, base, layout)) in CLASSES.iter().enumerate() {
        let name = m.runtime.project.names.intern(name);
        let is_root = at == 0;
        let inherited = if is_root { &[] } else { ancestors(m, *base) };
        let class = Class {
            qualified_name: name.clone(),
            name,
            bases: if is_root { Vec::new() } else { vec![(*base).into()] },
            ancestors: std::iter::once(ObjectId(at as u32))
                .chain(inherited.iter().copied())
                .collect(),
            layout: *layout,
            unknown_base: None,
            model: None,
        };
        new_special(m, TYPE, Special::Class(Rc::new(class)));
    }
    m.allocate(Some(ELLIPSIS_TYPE), Kind::Plain);
    m.allocate(Some(NOT_IMPLEMENTED_TYPE), Kind::Plain);
    new_special(m, MODULE, Special::Module(Origin::Model));
    m.allocate(Some(OBJECT), Kind::Plain);
    new_sequence(m, LIST, Vec::new());
    m.allocate(Some(OBJECT), Kind::Plain);
    for (table, classes) in METHODS {
        install(m, table, classes);
    }
    install(m, FUNCTIONS, &[BUILTINS]);
    for class in NAMED_CLASSES {
        put(m, BUILTINS, CLASSES[class.0 as usize].0, (*class).into());
    }
    for (base, names) in EXCEPTIONS {
        let base = field(m, &BUILTINS.into(), base).unwrap_or(EXCEPTION.into());
        for name in *names {
            let class = classes::new_class(
                m,
                TYPE,
                m.runtime.project.names.intern(name),
                vec![base.clone()],
            );
            put(m, BUILTINS, name, class.into());
        }
    }
    put(m, BUILTINS, "Ellipsis", ELLIPSIS.into());
    put(m, BUILTINS, "NotImplemented", NOT_IMPLEMENTED.into());
    put(m, BUILTINS, "__name__", "builtins".into());
    put(m, MODULES, "builtins", BUILTINS.into());
    let model = m.runtime.project.find_model("builtins").and_then(|found| found.module);
    model.map_or(Ok(Value::Null), |model| imports::run(m, &BUILTINS.into(), &model))
}

pub fn put(m: &mut M, holder: ObjectId, name: &str, value: Value) {
    let key = m.runtime.project.names.intern(name);
    m.heap.edit(holder).properties.set(&key, value);
}

/// Adds functions to modules, or methods to classes.
pub fn install(
    m: &mut M,
    table: &[(&'static str, crate::engine::Native<Python>)],
    holders: &[ObjectId],
) {
    let name_key = m.runtime.project.names.intern("__name__");
    for (name, native) in table {
        let is_method = class_info(m, holders[0]).is_some()
            && !matches!(*name, "__new__" | "__init_subclass__");
        let function =
            m.allocate(Some(if is_method { NATIVE_METHOD } else { NATIVE }), Kind::Native(*native));
        let key = m.runtime.project.names.intern(name);
        m.heap.edit(function).properties.define(&name_key, key.clone().into(), Flags::HIDDEN);
        holders
            .iter()
            .for_each(|holder| m.heap.edit(*holder).properties.set(&key, function.into()));
    }
}

/// The attribute that the second argument names, if there is one.
fn named_attribute(m: &mut M, arguments: &Arguments) -> Flow<Option<Value>> {
    match unboxed(m, arguments.get(1)) {
        Value::Str(key) => attributes::find(m, &arguments.get(0), &key),
        Value::Unknown(key) => {
            attributes::any_attribute(m, &arguments.get(0), &key.cause).map(Some)
        }
        _ => Err(errors::fail(m, "TypeError", "attribute name must be string")),
    }
}

/// Only what is printed to a text in memory can be read again.
fn print(m: &mut M, mut arguments: Arguments) -> Flow {
    let file = calls::option(&arguments, usize::MAX, "file");
    let class = class_of(m, &file);
    if attributes::lookup_named(m, class, "getvalue").is_none()
        && imports::defines_in_model(m, class)
    {
        return Ok(Value::Null);
    }
    arguments.positional.insert(0, file);
    let print_to = imports::helper(m, "_methods", "print_to")?;
    calls::call(m, print_to, arguments)
}

const FUNCTIONS: Table = &[
    ("len", |m, a| lists::length(m, a.get(0))),
    ("isinstance", |m, a| membership::belongs(m, &a.get(0), &a.get(1), false)),
    ("issubclass", |m, a| membership::belongs(m, &a.get(0), &a.get(1), true)),
    ("repr", |m, a| format::repr(m, a.get(0))),
    ("format", |m, a| {
        format::field(m, a.get(0), None, a.positional.get(1).cloned().map(Value::present))
    }),
    ("hash", |m, a| dicts::hash(m, &a.get(0))),
    ("iter", |m, a| {
        if a.positional.len() > 1 {
            let until = imports::helper(m, "_iterators", "until")?;
            calls::call(m, until, a)
        } else {
            iteration::iterator(m, a.get(0))
        }
    }),
    ("next", |m, a| iteration::next(m, a.get(0), a.positional.get(1).cloned().map(Value::present))),
    ("enumerate", iteration::enumerate),
    ("zip", iteration::zip),
    ("any", |m, a| iteration::has_truth(m, a.get(0), true)),
    ("all", |m, a| iteration::has_truth(m, a.get(0), false).and_then(|answer| m.negate(answer))),
    ("print", print),
    ("id", |m, a| {
        let has_identity = a.get(0).as_object().is_some()
            && !matches!(class_of(m, &a.get(0)), BYTES | TUPLE | FROZENSET);
        if !has_identity && !m.runtime.is_in_model {
            return Ok(unmodelled(m, "the identity of this value"));
        }
        a.get(0).as_object().map_or_else(
            || dicts::hash(m, &a.get(0)),
            |id| Ok(Value::Int(numbers::FIRST_ADDRESS + i64::from(id.0) * 16)),
        )
    }),
    ("getattr", |m, a| match (named_attribute(m, &a)?, a.positional.len()) {
        (found, 3) => Ok(dicts::or_default(m, found, a.get(2))),
        (Some(found), _) => Ok(unknowns::there(m, found)),
        (None, _) => {
            attributes::missing(m, &a.get(0), &format::sketch(&unboxed(m, a.get(1))).into())
        }
    }),
    ("hasattr", |m, a| {
        Ok(match named_attribute(m, &a)? {
            Some(Value::Maybe(maybe)) => unknowns::of(&maybe.guard, Type::Bool),
            found => found.is_some().into(),
        })
    }),
    ("setattr", |m, a| match unboxed(m, a.get(1)) {
        Value::Str(key) => attributes::set(m, a.get(0), &key, a.get(2)),
        key => classes::set_anywhere(m, &a.get(0), &key, &a.get(2)),
    }),
    ("delattr", |m, a| attributes::delete(m, a.get(0), a.get(1))),
    ("vars", |m, a| attributes::get(m, a.get(0), &m.runtime.project.names.intern("__dict__"))),
    ("callable", |m, a| {
        let class = class_of(m, &a.get(0));
        Ok(match a.get(0).as_unknown().or_else(|| classes::unknown_base(m, class)) {
            _ if matches!(class, FUNCTION | NATIVE | NATIVE_METHOD | METHOD) => true.into(),
            _ if attributes::lookup_named(m, class, "__call__").is_some() => true.into(),
            Some(unknown) if matches!(unknown.ty, Type::Any | Type::Defined) => {
                unknown.derive(Type::Bool)
            }
            _ => false.into(),
        })
    }),
    ("ord", |m, a| {
        let letter =
            objects::unboxed(m, a.get(0)).as_str().and_then(|text| text.parse::<char>().ok());
        Ok(letter
            .map_or_else(|| unchecked(m, "this call of `ord`"), |letter| Value::Int(letter as i64)))
    }),
    ("chr", |m, a| {
        let letter =
            numbers::integer(&a.get(0)).and_then(|code| char::from_u32(code.try_into().ok()?));
        Ok(letter
            .map_or_else(|| unchecked(m, "this character"), |letter| letter.to_string().into()))
    }),
    ("sorted", |m, mut a| {
        let items = m.items(&a.get(0))?;
        a.this = lists::ordered_like(m, LIST, items, &a.get(0));
        let list = a.this.clone();
        a.positional.clear();
        calls::call_method(m, &m.runtime.project.names.intern("sort"), a).map(|_| list)
    }),
];
