//! Defining classes and making their instances.

use std::rc::Rc;

use super::objects::{self, *};
use super::{Table, attributes, calls, deeper, errors, imports, unknowns, unmodelled, variables};
use crate::builtins::dicts;
use crate::engine::{
    Arguments, Flags, Flow, Frame, Kind, ObjectId, Str, Type, Unknown, Value, cause,
};
use crate::lower::{CLASS_CELL, NAMESPACE};
use crate::{Code, M};

/// No real class has more ancestors, and look-ups walk them without paying.
const MOST_ANCESTORS: usize = 200;
const SUBCLASSES: &str = "\0subclasses";
pub const ATTRIBUTE_DOCSTRINGS: &str = "__attribute_docstrings__";

/// A `class` statement without its bases.
pub struct Body {
    pub name: Str,
    pub qualified_name: Str,
    pub docstring: Option<Str>,
    pub attribute_docstrings: Vec<(Str, Str)>,
    /// Whether its methods may ask for their class.
    pub needs_cell: bool,
    pub module_depth: u32,
    pub code: Code,
}

#[inline]
pub fn unknown_base(m: &M, class: ObjectId) -> Option<&Rc<Unknown>> {
    class_info(m, class)?.unknown_base.as_ref()
}

pub fn define(m: &mut M, body: &Body, mut arguments: Arguments, outer: &Rc<Frame>) -> Flow {
    let place = m.place;
    let names = m.runtime.project.names.clone();
    let written: Vec<Value> =
        arguments.positional.drain(..).map(|base| unknowns::used(m, base.present())).collect();
    let mut bases = Vec::new();
    let mut original_bases = None;
    for base in &written {
        if base.doubt().is_some() || as_class(m, base).is_some() {
            bases.push(base.clone());
            continue;
        }
        let original =
            original_bases.get_or_insert_with(|| new_sequence(m, TUPLE, written.clone())).clone();
        match attributes::find(m, base, &names.intern("__mro_entries__"))? {
            Some(entries) => {
                let entries = calls::apply(m, certain(entries), [original])?;
                bases.extend(m.items(&entries)?.into_iter().map(Value::present));
            }
            None => bases.push(unmodelled(m, "a base that is not a class")),
        }
    }
    let named = arguments.named.iter().position(|(name, _)| name.as_str() == "metaclass");
    let mut metaclass = named.map_or(TYPE.into(), |at| arguments.named.remove(at).1.present());
    if metaclass.doubt().is_some() {
        bases.push(std::mem::replace(&mut metaclass, TYPE.into()));
    }
    if let Some(class) = as_class(m, &metaclass) {
        metaclass = most_derived(m, class, &bases).into();
    }
    arguments.positional.extend([body.name.clone().into(), new_sequence(m, TUPLE, bases)]);
    let namespace = match as_class(m, &metaclass)
        .and_then(|class| attributes::overriding(m, class, "__prepare__"))
    {
        Some(_) => calls::call_method(
            m,
            &names.intern("__prepare__"),
            calls::with_receiver(arguments.clone(), metaclass.clone()),
        )?,
        None => new_dict(m, 8).into(),
    };
    let frame = m.heap.frame(Some(outer.clone()), vec![namespace.clone()], body.code.slots);
    let module = variables::find(
        m,
        &outer.outer(body.module_depth).get(NAMESPACE),
        &names.intern("__name__"),
    );
    let docstrings =
        body.attribute_docstrings.iter().map(|(name, text)| (name.clone(), text.clone().into()));
    let entries = [
        ("__module__", module),
        ("__qualname__", Some(body.qualified_name.clone().into())),
        ("__doc__", body.docstring.clone().map(Value::from)),
        ("__orig_bases__", original_bases),
        (
            "__classcell__",
            body.needs_cell.then(|| new_special(m, OBJECT, Special::Cell(frame.clone()))),
        ),
        (
            ATTRIBUTE_DOCSTRINGS,
            (!body.attribute_docstrings.is_empty()).then(|| new_record(m, docstrings)),
        ),
    ];
    for (name, value) in entries.into_iter().filter_map(|(name, value)| Some((name, value?))) {
        variables::store(m, &namespace, &names.intern(name), value)?;
    }
    m.eval(&body.code.body, &frame)?;
    m.place = place;
    arguments.positional.push(namespace);
    let class = calls::call(m, metaclass, arguments)?;
    if matches!(frame.get(CLASS_CELL), Value::Undefined) {
        m.heap.store(&frame, CLASS_CELL, class.clone());
    }
    Ok(class)
}

fn most_derived(m: &M, metaclass: ObjectId, bases: &[Value]) -> ObjectId {
    let others =
        bases.iter().filter(|base| as_class(m, base).is_some()).map(|base| class_of(m, base));
    others.fold(
        metaclass,
        |best, other| if ancestors(m, other).contains(&best) { other } else { best },
    )
}

/// The C3 order of the bases and their ancestors. Where there is none, the first free place is
/// taken.
fn linearize(m: &M, bases: &[ObjectId]) -> Vec<ObjectId> {
    if let [only] = bases {
        return ancestors(m, *only).to_vec();
    }
    let mut queues: Vec<&[ObjectId]> =
        bases.iter().map(|base| ancestors(m, *base)).chain([bases]).collect();
    let mut order = Vec::new();
    loop {
        queues.retain(|queue| !queue.is_empty());
        let mut heads = queues.iter().map(|queue| queue[0]);
        let is_free = |head: &ObjectId| queues.iter().all(|queue| !queue[1..].contains(head));
        let Some(next) = heads.clone().find(is_free).or_else(|| heads.next()) else { return order };
        if !order.contains(&next) {
            order.push(next);
        }
        queues.iter_mut().filter(|queue| queue[0] == next).for_each(|queue| *queue = &queue[1..]);
    }
}

pub fn new_class(m: &mut M, metaclass: ObjectId, name: Str, mut bases: Vec<Value>) -> ObjectId {
    let mut known: Vec<ObjectId> = bases.iter().filter_map(|base| as_class(m, base)).collect();
    if known.is_empty() {
        known.push(OBJECT);
    }
    if bases.is_empty() {
        bases.push(OBJECT.into());
    }
    let infos = || known.iter().filter_map(|base| class_info(m, *base));
    let class = Class {
        qualified_name: name.clone(),
        name,
        ancestors: std::iter::once(ObjectId(m.heap.len() as u32))
            .chain(linearize(m, &known))
            .collect(),
        layout: infos()
            .map(|info| info.layout)
            .find(|layout| *layout != Layout::Plain)
            .unwrap_or(Layout::Plain),
        unknown_base: bases
            .iter()
            .find_map(Value::as_unknown)
            .or_else(|| infos().find_map(|it| it.unknown_base.as_ref()))
            .cloned(),
        model: infos().find_map(|info| info.model.clone()),
        bases,
    };
    m.allocate(Some(metaclass), Kind::Special(Special::Class(Rc::new(class))))
}

/// Why CPython may refuse these bases.
fn conflict(m: &M, bases: &[Value]) -> Option<&'static str> {
    let known: Vec<ObjectId> = bases.iter().filter_map(|base| as_class(m, base)).collect();
    let is_final = |class: &ObjectId| {
        matches!(*class, NONE_TYPE | BOOL | RANGE | SLICE) || (DICT_VIEW..=METHOD).contains(class)
    };
    let layouts =
        known.iter().filter_map(|base| ancestors(m, *base).iter().find(|it| is_core(**it)));
    let mut pairs =
        known.iter().enumerate().flat_map(|(at, a)| known[at + 1..].iter().map(move |b| (a, b)));
    let is_disordered = !m.runtime.is_in_model
        && pairs.any(|(a, b)| {
            ancestors(m, *b).contains(a) && (*a == OBJECT || !imports::defines_in_model(m, *a))
        });
    let is_mixed = layouts.collect::<rustc_hash::FxHashSet<_>>().len() > 1;
    let is_no_class = |base: &Value| base.doubt().is_none() && as_class(m, base).is_none();
    (bases.iter().any(is_no_class) || known.iter().any(is_final) || is_disordered || is_mixed)
        .then_some("a class with these bases")
}

/// `type.__new__`.
fn make(m: &mut M, mut arguments: Arguments) -> Flow {
    if arguments.positional.len() == 2 {
        let value = arguments.get(1);
        return Ok(match &value {
            Value::Unknown(unknown) if unknown.ty == Type::Text => STR.into(),
            Value::Unknown(unknown) if unknown.ty == Type::Bool => BOOL.into(),
            Value::Unknown(unknown) => unknown.derive(Type::Defined),
            _ => class_of(m, &value).into(),
        });
    }
    if arguments.positional.len() != 4 {
        return Err(errors::fail(m, "TypeError", "type() takes 1 or 3 arguments"));
    }
    let name = unboxed(m, arguments.get(1));
    let namespace = as_map(m, &arguments.get(3));
    let (Some(metaclass), Value::Str(name), Some(namespace)) =
        (as_class(m, &arguments.get(0)), name, namespace)
    else {
        return Ok(arguments.doubt().map_or_else(
            || super::unchecked(m, "this call of `type`"),
            |cause| unknowns::of(cause, Type::Defined),
        ));
    };
    let mut bases: Vec<Value> =
        m.items(&arguments.get(2))?.into_iter().map(Value::present).collect();
    bases.extend(dicts::doubt(m, namespace).map(|cause| unknowns::of(&cause, Type::Defined)));
    let inherited: usize =
        bases.iter().filter_map(Value::as_object).map(|base| ancestors(m, base).len()).sum();
    m.spend(inherited * bases.len())?;
    if bases.len() > MOST_ANCESTORS
        || bases
            .iter()
            .filter_map(Value::as_object)
            .any(|it| ancestors(m, it).len() > MOST_ANCESTORS)
    {
        return Ok(m.skip(cause::LIMIT, "a class has too many ancestors".to_owned()));
    }
    if let Some(problem) = conflict(m, &bases) {
        return Ok(super::unfollowed(m, problem));
    }
    let class = new_class(m, most_derived(m, metaclass, &bases), name, bases.clone());
    for list in bases.iter().filter_map(|base| field(m, base, SUBCLASSES)).collect::<Vec<_>>() {
        crate::builtins::lists::append(m, list, class.into())?;
    }
    let members = fill(m, class, namespace)?;
    if !imports::defines_in_model(m, class) {
        let subclasses = new_sequence(m, LIST, Vec::new());
        hide(m, class, SUBCLASSES, subclasses);
    }
    // An unknown base may keep the class, or change it.
    if let Some(base) = unknown_base(m, class)
        .cloned()
        .filter(|base| base.library_path().is_some() && !unknowns::is_summarized(base))
    {
        m.escape(&class.into(), &base)?;
    }
    for (name, member) in members {
        if attributes::lookup_named(m, class_of(m, &member), "__set_name__").is_some() {
            calls::special(m, &member, "__set_name__", [class.into(), name.into()])?;
        }
    }
    let parents = ancestors(m, class)[1..].iter().filter(|parent| **parent != OBJECT);
    if let Some(hook) = parents
        .filter_map(|parent| m.heap[*parent].properties.named("__init_subclass__"))
        .next()
        .cloned()
    {
        let hook = attributes::bind(m, certain(hook), &Value::Undefined, class)?;
        arguments.positional.clear();
        calls::call(m, hook, arguments)?;
    }
    Ok(class.into())
}

/// Copies a namespace into a new class, and gives the members that may want to know their names.
fn fill(m: &mut M, class: ObjectId, namespace: ObjectId) -> Flow<Vec<(Str, Value)>> {
    let names = m.runtime.project.names.clone();
    let mut descriptors = Vec::new();
    m.heap.edit(class).properties.set(&names.intern("__module__"), names.intern("__main__").into());
    m.heap.edit(class).properties.set(&names.intern("__doc__"), Value::Null);
    for (key, mut value) in dicts::fields(m, namespace) {
        m.spend(1)?;
        match (key.as_str(), objects::special(m, &value)) {
            ("__qualname__", _) => {
                rename(m, class, &key, &value);
                continue;
            }
            ("__classcell__", Some(Special::Cell(frame))) => {
                let frame = frame.clone();
                m.heap.store(&frame, CLASS_CELL, class.into());
                continue;
            }
            ("__init_subclass__" | "__class_getitem__", Some(Special::Function(_))) => {
                value = new_instance(m, CLASS_METHOD, [("__func__", value)]);
            }
            ("__module__", _) => note_model(m, class, &value),
            _ if class_of(m, &value) > EXCEPTION => descriptors.push((key.clone(), value.clone())),
            _ => {}
        }
        attributes::note_class_member(m, &key, &value);
        let flags = if key.as_str() == ATTRIBUTE_DOCSTRINGS { Flags::HIDDEN } else { Flags::PLAIN };
        m.heap.edit(class).properties.define(&key, value, flags);
    }
    let own = |name| m.heap[class].properties.named(name).is_some();
    if own("__eq__") && !own("__hash__") && !imports::defines_in_model(m, class) {
        hide(m, class, "__hash__", Value::Null);
    }
    Ok(descriptors)
}

fn note_model(m: &mut M, class: ObjectId, module: &Value) {
    let Some(name) = module.as_str().filter(|name| imports::is_model(m, name)) else { return };
    // These bases add no members that their models leave out.
    if !matches!(name.as_str(), "abc" | "typing" | "enum" | "builtins" | "collections.abc") {
        edit_info(m, class, |info| info.model = Some(format!("{name}.{}", info.name).into()));
    }
}

fn edit_info(m: &mut M, class: ObjectId, change: impl FnOnce(&mut Class)) {
    if let Kind::Special(Special::Class(info)) = &mut m.heap.edit(class).kind {
        change(Rc::make_mut(info));
    }
}

/// Sets `__name__` or `__qualname__`; false for any other attribute.
pub fn rename(m: &mut M, class: ObjectId, key: &Str, value: &Value) -> bool {
    match (key.as_str(), value) {
        ("__name__", Value::Str(name)) => edit_info(m, class, |info| info.name = name.clone()),
        ("__qualname__", Value::Str(name)) => {
            edit_info(m, class, |info| info.qualified_name = name.clone())
        }
        _ => return false,
    }
    true
}

/// The attributes that every class has of its own.
pub fn attribute(m: &mut M, class: ObjectId, key: &Str) -> Flow<Option<Value>> {
    let Some(info) = class_info(m, class).cloned() else { return Ok(None) };
    let own = m.heap[class].properties.get(key).map(|field| field.value.clone());
    Ok(Some(match key.as_str() {
        "__name__" | "__qualname__" if matches!(class, DICT_VIEW | ITERATOR | GENERATOR) => m
            .unknown_text(
                cause::UNMODELLED_FEATURE,
                "the name of an iterator's class is not modelled",
            ),
        "__name__" => info.name.clone().into(),
        "__qualname__" => info.qualified_name.clone().into(),
        "__class__" => class_of(m, &class.into()).into(),
        "__dict__" => new_special(m, DICT, Special::Namespace(class)),
        "__bases__" => new_sequence(m, TUPLE, info.bases.clone()),
        "__base__" => info.bases.first().cloned().unwrap_or(Value::Null),
        "__mro__" => {
            let mut order: Vec<Value> = info.ancestors.iter().copied().map(Value::from).collect();
            order.splice(
                order.len() - 1..order.len() - 1,
                info.unknown_base.clone().map(Value::Unknown),
            );
            new_sequence(m, TUPLE, order)
        }
        "__module__" => own.unwrap_or_else(|| "builtins".into()),
        "__doc__" => own.unwrap_or_else(|| unmodelled(m, "a built-in docstring")),
        "__annotations__" if class > EXCEPTION => own.unwrap_or_else(|| new_dict(m, 0).into()),
        _ => return Ok(None),
    }))
}

/// `type.__call__`.
pub fn instantiate(m: &mut M, class: ObjectId, mut arguments: Arguments) -> Flow {
    calls::shift_receiver(&mut arguments);
    let mut makers = ancestors(m, class).iter().filter(|maker| **maker != OBJECT);
    let maker =
        makers.find_map(|maker| m.heap[*maker].properties.named("__new__")).cloned().map(certain);
    let initializer = attributes::lookup_named(m, class, "__init__");
    let instance = match maker {
        None => blank(m, class),
        Some(maker) => {
            let maker = attributes::bind(m, maker, &Value::Undefined, class)?;
            if class <= FROZENSET {
                return calls::call(m, maker, calls::with_receiver(arguments, class.into()));
            }
            deeper(m, |m| {
                calls::call(m, maker, calls::with_receiver(arguments.clone(), class.into()))
            })?
        }
    };
    let initializer = match class_of(m, &instance) {
        own if own == class => initializer,
        own => attributes::lookup_named(m, own, "__init__")
            .filter(|_| ancestors(m, own).contains(&class)),
    };
    if let Some(initializer) = initializer {
        let result =
            deeper(m, |m| calls::call_member(m, initializer, instance.clone(), arguments))?;
        if !m.runtime.is_in_model && !result.is_nullish() && result.doubt().is_none() {
            return Err(errors::fail(m, "TypeError", "__init__() should return None"));
        }
    }
    if !m.runtime.is_in_model
        && let Some(method) = attributes::lookup_named(m, class, "__del__")
    {
        let method = attributes::bind(m, method, &instance, class)?;
        m.call_any_time(&method, "depends on when an object is collected")?;
    }
    Ok(instance)
}

fn blank(m: &mut M, class: ObjectId) -> Value {
    let kind = match class_info(m, class).map(|info| info.layout) {
        Some(Layout::List) => Kind::List(Vec::new()),
        Some(Layout::Map) => Kind::Map(Box::default()),
        _ => Kind::Plain,
    };
    m.allocate(Some(class), kind).into()
}

pub const TYPE_METHODS: Table = &[
    ("__new__", make),
    ("__call__", |m, mut a| match as_class(m, &std::mem::take(&mut a.this)) {
        Some(class) => instantiate(m, class, a),
        None => Ok(unmodelled(m, "this call of `type`")),
    }),
    ("__subclasses__", |m, a| {
        Ok(match field(m, &a.this, SUBCLASSES).and_then(|list| sequence(m, &list).cloned()) {
            Some(children) => new_sequence(m, LIST, children),
            None => unmodelled(m, "the subclasses of a library's class"),
        })
    }),
];

/// Whether `object.__init__` is given arguments that no `__new__` has taken.
fn has_surplus_arguments(m: &M, arguments: &Arguments) -> bool {
    let class = class_of(m, &arguments.this);
    let has_maker =
        |class: &ObjectId| *class != OBJECT && m.heap[*class].properties.named("__new__").is_some();
    let mut given = arguments.positional.iter().chain(arguments.named.iter().map(|(_, it)| it));
    given.any(|it| !matches!(it, Value::Maybe(_)))
        && !ancestors(m, class).iter().any(has_maker)
        && class_info(m, class).is_some_and(|info| info.model.is_none())
}

pub const OBJECT_METHODS: Table = &[
    ("__new__", |m, a| match as_class(m, &a.get(0)) {
        Some(class) if m.runtime.is_in_model || !is_core(class) => Ok(blank(m, class)),
        _ if a.get(0).doubt().is_some() => Ok(a.get(0).another()),
        _ => Err(errors::fail(m, "TypeError", "object.__new__ cannot make this")),
    }),
    ("__init__", |m, a| match unknown_base(m, class_of(m, &a.this)).cloned() {
        Some(base) => {
            // Libraries like attrs put their arguments in place of the class's defaults.
            for (name, _) in &a.named {
                if attributes::lookup(m, class_of(m, &a.this), name)
                    .is_some_and(|it| class_of(m, &it) < FUNCTION)
                {
                    attributes::set_directly(m, a.this.clone(), name, base.derive(Type::Any))?;
                }
            }
            unknowns::call(m, &base, a).map(|_| Value::Null)
        }
        None if !m.runtime.is_in_model && has_surplus_arguments(m, &a) => {
            Err(errors::fail(m, "TypeError", "the class takes no arguments"))
        }
        None => Ok(Value::Null),
    }),
    ("__getattribute__", |m, a| {
        let key = a.get(0).as_str().cloned().unwrap_or_else(|| "".into());
        let found = match as_class(m, &a.this) {
            Some(_) => attributes::find(m, &a.this, &key)?,
            None => attributes::of_instance(m, &a.this, &key)?,
        };
        found.map(certain).ok_or_else(|| errors::fail(m, "AttributeError", key.as_str()))
    }),
    ("__setattr__", |m, a| match unboxed(m, a.get(0)) {
        Value::Str(key) => attributes::set_directly(m, a.this.clone(), &key, a.get(1)),
        key => set_anywhere(m, &a.this, &key, &a.get(1)),
    }),
    ("__init_subclass__", |_, _| Ok(Value::Null)),
    ("__ne__", |m, a| {
        super::compare::equal(m, a.this.clone(), a.get(0)).and_then(|answer| m.negate(answer))
    }),
    ("__delattr__", |m, a| attributes::delete_directly(m, a.this.clone(), a.get(0))),
];

/// Sets an attribute under a name that is not known.
pub fn set_anywhere(m: &mut M, object: &Value, key: &Value, value: &Value) -> Flow {
    let Some(cause) = key.doubt() else {
        return Err(errors::fail(m, "TypeError", "attribute name must be string"));
    };
    m.split(object, &mut |m, object| {
        match unknowns::used(m, object) {
            Value::Unknown(owner) => m.escape(value, &owner)?,
            object => object.objects().for_each(|id| m.write_anywhere(id, value, cause)),
        }
        Ok(Value::Null)
    })
}

pub const METHOD_METHODS: Table = &[("__new__", |m, a| {
    Ok(new_special(m, METHOD, Special::Method(Rc::new((a.get(2), a.get(1))))))
})];

pub const SUPER_METHODS: Table = &[("__new__", |m, a| {
    let [class, receiver] = [1, 2].map(|at| unknowns::used(m, a.get(at)));
    let fits = |class: &ObjectId| {
        receiver.doubt().is_some()
            || is_instance(m, &receiver, *class)
            || receiver.as_object().is_some_and(|it| ancestors(m, it).contains(class))
    };
    Ok(match as_class(m, &class).filter(fits) {
        Some(class) => new_special(m, SUPER, Special::Super(class, receiver)),
        None => super::unfollowed(m, "this call of `super`"),
    })
})];
