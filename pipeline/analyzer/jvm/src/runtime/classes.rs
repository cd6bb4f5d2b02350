//! Initialises classes, makes their objects, and supplies the members that compilers generate.

use super::overloads::Candidate;
use super::{Context, names, operators, overloads, unmodelled};
use crate::builtins;
use crate::builtins::{Answer, Miss};
use crate::prelude::*;
use crate::syntax::kotlin::{DELEGATE, PROPERTY};
use crate::syntax::{CONSTRUCTOR, Dialect, Field};

/// The field in which an inner class's object keeps the outer one.
pub const OUTER: &str = "<outer>";
const TASK: &str = "<task>";
const STARTED: &str = "<started>";
const INSTANCE: &str = "<instance>";

/// Members are looked for along the chain of delegates, so it must be short and must end.
pub fn set_delegate(m: &mut Machine, object: &Value, delegate: Value) {
    const LONGEST_CHAIN: usize = 16;
    let mut chain =
        std::iter::successors(Some(delegate.clone()), |link| m.delegate(link)).enumerate();
    let is_endless = chain.any(|(at, link)| at >= LONGEST_CHAIN || link.is(object));
    m.set(
        object,
        DELEGATE,
        if is_endless { m.unknown(cause::LIMIT, "delegates nest too deeply") } else { delegate },
    );
}

pub fn is_data(class: &Class) -> bool {
    class.kind == ClassKind::Record || class.modifiers.has("data") || class.modifiers.has("value")
}

/// Whether the object's class, or Lombok, says when two are equal.
pub fn has_own_equality(m: &Machine, object: &Value) -> bool {
    let defines = |class: &Rc<Class>| {
        class.methods_named("equals").any(|method| method.body.is_some())
            || (class.uses_lombok()
                && ["Data", "Value", "EqualsAndHashCode"]
                    .iter()
                    .any(|name| class.modifiers.is_marked(name)))
    };
    m.class_of(object).is_some_and(|class| m.runtime.program.lineage(&class).0.iter().any(defines))
}

/// Whether the object's class extends or implements a library's type.
pub fn has_library_type(m: &Machine, object: &Value) -> bool {
    m.class_of(object).is_some_and(|class| {
        m.runtime.program.lineage(&class).1.iter().any(|ty| ty.simple() != "Serializable")
    })
}

/// The fields that a record or data class is made of.
pub fn components(class: &Class) -> Vec<Rc<Field>> {
    let is_component = |field: &&Rc<Field>| {
        !field.modifiers.has("static")
            && (class.unit.dialect != Dialect::Kotlin || field.modifiers.has(PROPERTY))
    };
    class.fields.iter().filter(is_component).cloned().collect()
}

/// The object that keeps a class's static fields, whether or not they have been initialised.
pub fn holder(m: &mut Machine, class: &Rc<Class>) -> Value {
    let holder = m.runtime.statics.get(&class.name).cloned().unwrap_or_else(|| {
        m.allocate_on_all_paths(None, Kind::Special(Special::Statics(class.clone()))).into()
    });
    m.runtime.statics.insert(class.name.clone(), holder.clone());
    holder
}

/// Runs code that fills an object, once and for every path. Should it fail, the fields that it did
/// not reach are unknown.
fn fill_once(m: &mut Machine, object: &Value, fill: impl FnOnce(&mut Machine) -> Flow) -> Flow {
    m.set_up_if(m.open_guard(), |m| {
        let result = fill(m);
        if result.is_err() {
            leave_unfinished(m, object);
        }
        result
    })?;
    Ok(object.clone())
}

pub fn leave_unfinished(m: &mut Machine, object: &Value) {
    if let Some(id) = object.as_object() {
        m.heap.edit(id).open =
            Some(m.cause(cause::ERROR, "an object's initialisation did not finish"));
    }
}

pub fn initialized(m: &mut Machine, class: &Rc<Class>) -> Flow {
    let holder = holder(m, class);
    if !m.get(&holder, STARTED).is_nullish() {
        return Ok(holder);
    }
    if let Some(place) = m.runtime.program.damage(class) {
        m.doubt_everything(&unmodelled::damaged(m, place));
    }
    fill_once(m, &holder, |m| {
        m.set(&holder, STARTED, true.into());
        let Some(initializer) = &class.initializer else { return Ok(Value::Null) };
        overloads::run(m, &Candidate::new(class, initializer, &Value::Null), None, Args::default())
    })
}

pub fn singleton(m: &mut Machine, class: &Rc<Class>) -> Flow {
    let holder = holder(m, class);
    if let object @ Value::Object(_) = m.get(&holder, INSTANCE) {
        return Ok(object);
    }
    let object =
        Value::from(m.allocate_on_all_paths(None, Kind::Special(Special::Instance(class.clone()))));
    fill_once(m, &object, |m| {
        m.set(&holder, INSTANCE, object.clone());
        construct(m, class, &object, Args::default())
    })
}

pub fn allocate(m: &mut Machine, context: &Context, class: &Rc<Class>) -> Value {
    let object = m.special(Special::Instance(class.clone()));
    let program = m.runtime.program.clone();
    for class in &program.lineage(class).0 {
        if let Some(frame) = m.runtime.captured.get(&class.name).cloned() {
            let frame = m.special(Special::Frame(frame));
            m.set(&object, &class.name, frame);
        } else if let Some(outer) = class
            .outer
            .as_ref()
            .filter(|_| class.modifiers.has("inner"))
            .and_then(|outer| program.class(outer))
        {
            let is_outer = |(_, value): &&(Str, Value)| {
                m.class_of(value).is_some_and(|own| program.inherits(&own, &outer))
            };
            if let Some((_, outer)) = context.receivers.iter().find(is_outer) {
                m.set(&object, OUTER, outer.clone());
            }
        }
    }
    object
}

pub fn construct(m: &mut Machine, class: &Rc<Class>, object: &Value, args: Args) -> Flow {
    initialized(m, class)?;
    if class.modifiers.has("anonymous") && class.unit.dialect == Dialect::Java {
        construct_super(m, class, object, args)?;
        return m.send(object, &format!("<fields of {}>", class.name), &[]);
    }
    let candidates = class
        .methods_named(CONSTRUCTOR)
        .map(|method| Candidate::new(class, method, object))
        .collect();
    if overloads::call_best(m, candidates, None, &args)?.is_none() {
        leave_unfinished(m, object);
    }
    Ok(Value::Null)
}

fn construct_super(m: &mut Machine, class: &Rc<Class>, object: &Value, args: Args) -> Flow {
    let Some(parent) = m.runtime.program.supertypes(class).into_iter().next() else {
        return Ok(Value::Null);
    };
    match (&parent.class, parent.short()) {
        (Some(parent), _) if parent.kind == ClassKind::Interface => {}
        (Some(parent), _) => {
            construct(m, parent, object, args)?;
        }
        (None, "Enum") => [("<name>", args.get(0)), ("<ordinal>", args.get(1))]
            .into_iter()
            .for_each(|(key, value)| m.set(object, key, value)),
        (None, "Thread") => m.set(object, TASK, builtins::threads::task_among(m, &args)),
        (None, "Object" | "Record" | "Runnable") => {}
        (None, _) => match builtins::construct(m, &parent.name, &args) {
            Ok(inner) => m.set(object, DELEGATE, inner),
            Err(Miss::Signal(signal)) => return Err(signal),
            Err(_) => {
                unmodelled::call_library(m, &parent.name, &Value::Null, &args)?;
            }
        },
    }
    Ok(Value::Null)
}

/// `this(...)` or `super(...)`.
pub fn chain_constructor(m: &mut Machine, context: &Context, is_own: bool, args: Args) -> Flow {
    let Some(class) = m.runtime.program.enclosing(&context.site).into_iter().next() else {
        return Ok(Value::Null);
    };
    if is_own {
        construct(m, &class, &context.this, args)
    } else {
        construct_super(m, &class, &context.this, args)
    }
}

pub fn new(m: &mut Machine, context: &Context, ty: &Type, args: Args) -> Flow {
    let Some(class) = &ty.class else {
        return match builtins::construct(m, &ty.name, &args) {
            Err(Miss::Absent) => Ok(unmodelled::call_library(m, &ty.name, &Value::Null, &args)?
                .as_unknown()
                .map_or(Value::Null, |unknown| unknown.defined())),
            answer => builtins::or_unknown(m, answer, &Value::Null, ty.simple(), &args),
        };
    };
    let object = allocate(m, context, class);
    if class.kind == ClassKind::Interface {
        set_delegate(m, &object, args.last());
    } else {
        m.deeper(|m| construct(m, class, &object, args))?;
    }
    Ok(object)
}

/// With a name, the object is that constant of the enum whose initialiser is running.
pub fn new_anonymous(
    m: &mut Machine,
    context: &Context,
    class: &Str,
    name: &Str,
    args: Args,
) -> Flow {
    let program = m.runtime.program.clone();
    let Some(class) = program.class(class) else { return Ok(m.unmodelled("an anonymous class")) };
    let object = allocate(m, context, &class);
    if let Some(ordinal) = program
        .enclosing(&context.site)
        .first()
        .and_then(|owner| owner.constants.iter().position(|(known, _)| known == name))
    {
        m.set(&object, "<name>", name.clone().into());
        m.set(&object, "<ordinal>", Value::Int(ordinal as i64));
    }
    construct(m, &class, &object, args)?;
    Ok(object)
}

pub fn constants(m: &mut Machine, class: &Rc<Class>) -> Flow<Vec<Value>> {
    let holder = initialized(m, class)?;
    Ok(class
        .constants
        .iter()
        .filter_map(|(name, _)| class.field(name))
        .map(|field| names::stored(m, &holder, field))
        .collect())
}

pub fn generated_static(m: &mut Machine, class: &Rc<Class>, name: &str, a: &Args) -> Answer {
    Ok(match (name, class.kind) {
        ("values" | "entries", ClassKind::Enum) => {
            let constants = constants(m, class)?;
            m.list(if name == "values" { "Array" } else { "List" }, constants)
        }
        ("valueOf", ClassKind::Enum) => {
            let wanted = a.text(0)?;
            let found = constants(m, class)?
                .into_iter()
                .find(|constant| m.get(constant, "<name>").as_str() == Some(&wanted));
            found.ok_or_else(|| {
                m.fail("IllegalArgumentException", format!("no enum constant {wanted}").into())
            })?
        }
        ("serializer", _) => crate::libraries::descriptors::serializer(m, Type::of(class)),
        ("builder", _) if class.uses_lombok() => {
            let class = m.special(Special::Type(Type::of(class)));
            let values = m.map("Map", Vec::new());
            m.library_object("LombokBuilder", &[("type", class), ("values", values)])
        }
        _ => return Err(Miss::Absent),
    })
}

pub fn lombok_builder(m: &mut Machine, builder: &Value, name: &str, a: &Args) -> Answer {
    let values = m.get(builder, "values");
    let class = m.type_in(&m.get(builder, "type")).and_then(|ty| ty.class).ok_or(Miss::Unknown)?;
    let program = m.runtime.program.clone();
    let fields: Vec<_> =
        program.lineage(&class).0.iter().flat_map(|class| components(class)).collect();
    if name != "build" {
        // A setter that is no field's, such as a `@Singular` one, makes the whole object unknown.
        let is_plain = fields
            .iter()
            .any(|field| field.name.as_str() == name && !field.modifiers.is_marked("Singular"));
        m.put(&values, if is_plain { name } else { "<other>" }, a.get(0));
        return Ok(builder.clone());
    }
    if m.entry(&values, "<other>").is_some() {
        return Err(Miss::Unknown);
    }
    let object = allocate(m, &Context::outside(), &class);
    m.send(&object, &format!("<fields of {}>", class.name), &[])?;
    for field in fields {
        let is_kept = field.modifiers.is_marked("Default")
            || field.modifiers.has("final")
            || !field.has_initializer;
        if let Some(value) =
            m.entry(&values, field.name.clone()).or_else(|| (!is_kept).then_some(Value::Null))
        {
            names::store(m, &object, &class, &field, value.present())?;
        }
    }
    Ok(object)
}

/// Accessors, and what enums, records and data classes have without declaring it.
pub fn generated(
    m: &mut Machine,
    context: &Context,
    object: &Value,
    class: &Rc<Class>,
    name: &str,
    a: &Args,
) -> Answer {
    let constant = m.get(object, "<name>");
    let parts = components(class);
    let has_accessors =
        class.uses_lombok() || (class.unit.dialect == Dialect::Kotlin && !context.site.is_kotlin());
    let property = |prefix: &str| {
        name.strip_prefix(prefix)
            .filter(|_| has_accessors)
            .and_then(|rest| Some(rest.get(..1)?.to_lowercase() + &rest[1..]))
    };
    Ok(match (name, a.len()) {
        ("name" | "toString", 0) if !constant.is_nullish() => constant,
        ("ordinal", 0) if !constant.is_nullish() => m.get(object, "<ordinal>"),
        ("equals", 1) if is_data(class) => operators::equal_parts(m, object, &a.get(0))?,
        ("equals", 1)
            if has_own_equality(m, object)
                && !object.is(&a.get(0))
                && m.class_of(&a.get(0)).is_some() =>
        {
            return Err(Miss::Unknown);
        }
        ("equals", 1) if m.delegate(object).is_none() => operators::same(m, object, &a.get(0)),
        ("copy", _) if is_data(class) => {
            let values: Vec<Value> = parts
                .iter()
                .enumerate()
                .map(|(at, field)| {
                    a.find(&field.name, at).unwrap_or_else(|| names::stored(m, object, field))
                })
                .collect();
            new(m, context, &Type::of(class), Args::of(&values))?
        }
        // Clikt runs a command, then perhaps a subcommand. Its options are unknown.
        ("main" | "subcommands", _)
            if m.runtime
                .program
                .lineage(class)
                .1
                .iter()
                .any(|ty| ty.name.ends_with("CliktCommand")) =>
        {
            if name == "subcommands" {
                m.seen.deferred.extend(a.values.iter().cloned());
            } else {
                m.send(object, "run", &[])?;
            }
            object.clone()
        }
        ("start", 0)
            if m.runtime.program.lineage(class).1.iter().any(|ty| ty.short() == "Thread") =>
        {
            builtins::threads::start(m, &m.get(object, TASK))?;
            builtins::threads::start(m, object)?
        }
        (_, 0) if is_data(class) && name.starts_with("component") => {
            let field = name["component".len()..]
                .parse::<usize>()
                .ok()
                .and_then(|number| parts.get(number.checked_sub(1)?));
            names::stored(m, object, field.or_else(|| class.field(name)).ok_or(Miss::Absent)?)
        }
        (_, 0) if class.kind == ClassKind::Record => {
            names::stored(m, object, class.field(name).ok_or(Miss::Absent)?)
        }
        (_, 0) => {
            let property = property("get").or_else(|| property("is")).ok_or(Miss::Absent)?;
            names::declared_member(m, &Context::outside(), object, &property)?
                .ok_or(Miss::Absent)?
        }
        (_, 1) => {
            let property = property("set").ok_or(Miss::Absent)?;
            m.runtime
                .program
                .lineage(class)
                .0
                .iter()
                .find(|class| class.field(&property).is_some())
                .ok_or(Miss::Absent)?;
            names::assign(m, &Context::outside(), Some(object), &property.into(), a.get(0))?;
            object.clone()
        }
        _ => return Err(Miss::Absent),
    })
}
