//! Finds and assigns what is not a local variable: fields, properties, classes and packages.

use super::overloads::Candidate;
use super::{Context, calls, classes, overloads, types};
use crate::builtins;
use crate::builtins::Miss;
use crate::prelude::*;
use crate::syntax::kotlin::{DELEGATE, PROPERTY};
use crate::syntax::{Field, TypeName, qualified};

/// A field, with the object that keeps it and the class that declares it.
struct Home(Value, Rc<Class>, Rc<Field>);

pub fn this(m: &mut Machine, context: &Context, label: Option<&Str>) -> Value {
    let mut found =
        context.receivers.iter().filter(|(name, _)| label.is_none_or(|label| label == name));
    match (found.next().map(|(_, value)| value), found.find(|(_, value)| value.doubt().is_none())) {
        // A lambda that a library calls may have a receiver of its own, or not.
        (Some(inner @ Value::Unknown(unknown)), Some((_, outer))) if context.site.is_kotlin() => {
            m.any_of([inner.clone(), outer.clone()], &unknown.cause)
        }
        (Some(value), _) => value.clone(),
        _ => m.unmodelled("this use of `this`"),
    }
}

pub fn capitalized(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn type_as_value(m: &mut Machine, ty: &Type) -> Flow {
    match &ty.class {
        Some(class) if class.kind == ClassKind::Singleton => classes::singleton(m, class),
        Some(class) => Ok(classes::holder(m, class)),
        None => Ok(builtins::constant(m, &ty.name)
            .unwrap_or_else(|| m.special(Special::Path(ty.name.clone())))),
    }
}

/// Uses an object's field as its declared class has it, and not a subclass that hides it. Where no
/// class is declared, each that has such a field may be meant.
pub fn through_declared(
    m: &mut Machine,
    context: &Context,
    object: &Value,
    (name, declared): (&str, Option<&TypeName>),
    access: &dyn Fn(&mut Machine, &Context) -> Flow,
) -> Flow {
    let Some(class) = m.class_of(object).filter(|_| !context.site.is_kotlin()) else {
        return access(m, context);
    };
    let program = m.runtime.program.clone();
    let declared = declared.and_then(|ty| program.meaning(&context.site, &ty.name).class);
    let mut owners = match declared.filter(|declared| program.inherits(&class, declared)) {
        Some(declared) => vec![declared],
        None => program
            .lineage(&class)
            .0
            .iter()
            .filter(|it| it.field(name).is_some())
            .cloned()
            .collect(),
    };
    owners.retain(|owner| !Site::of(owner).is_kotlin());
    if owners.is_empty() {
        return access(m, context);
    }
    m.for_each_reading(&owners, &mut |m, owner| {
        let receivers = context.receivers.clone();
        access(m, &Context { site: Site::of(owner), receivers, this: context.this.clone() })
    })
}

/// Java's fields and private properties are not overridden, so the class that holds the code is
/// asked first.
fn find_field(
    m: &mut Machine,
    context: &Context,
    object: &Value,
    name: &str,
) -> Flow<Option<Home>> {
    let program = m.runtime.program.clone();
    let (class, is_instance) = match m.special_in(object) {
        Some(Special::Instance(class)) => (class.clone(), true),
        Some(Special::Statics(class)) => (class.clone(), false),
        _ => return Ok(None),
    };
    let search = |start: &Rc<Class>| {
        program
            .lineage(start)
            .0
            .iter()
            .find_map(|class| Some((class.clone(), class.field(name)?.clone())))
    };
    let own =
        program.enclosing(&context.site).into_iter().find(|own| program.inherits(&class, own));
    let fixed = own
        .as_ref()
        .and_then(search)
        .filter(|(_, field)| !context.site.is_kotlin() || field.modifiers.has("private"));
    Ok(match fixed.or_else(|| search(&class)) {
        Some((owner, field)) if field.modifiers.has("static") => {
            Some(Home(classes::initialized(m, &owner)?, owner, field))
        }
        Some((owner, field)) if is_instance => Some(Home(object.clone(), owner, field)),
        _ => match program.lineage(&class).0.iter().find_map(|class| {
            program
                .class(class.companion.as_ref()?)
                .filter(|companion| companion.field(name).is_some())
        }) {
            Some(companion) => {
                let object = classes::singleton(m, &companion)?;
                companion.field(name).map(|field| Home(object, companion.clone(), field.clone()))
            }
            None => None,
        },
    })
}

pub fn stored(m: &Machine, object: &Value, field: &Field) -> Value {
    let Some(object) = object.as_object().map(|id| &m.heap[id]) else {
        return m.unknown_from_any([object], Sort::Any, "a field has no object");
    };
    match (object.properties.get(&field.key), &object.open) {
        (Some(property), _) => property.value.clone().present(),
        (None, Some(cause)) => Unknown::new(cause.clone(), Sort::Any).into(),
        _ => match field.ty.as_ref().map_or("", |ty| ty.name.as_str()) {
            "int" | "long" | "short" | "byte" => Value::Int(0),
            "double" | "float" => Value::Float(0.0),
            "boolean" => false.into(),
            _ => Value::Null,
        },
    }
}

pub fn delegated_value(m: &mut Machine, delegate: Value) -> Flow {
    if m.tag(&delegate) == "Lazy" {
        m.send(&delegate, "getValue", &[])
    } else {
        Ok(m.unknown_from_any([&delegate], Sort::Any, "a property's delegate is not modelled"))
    }
}

fn read(m: &mut Machine, Home(object, class, field): Home) -> Flow {
    if let Some(getter) = &field.getter {
        return overloads::run(m, &Candidate::new(&class, getter, &object), None, Args::default());
    }
    let mut value = stored(m, &object, &field);
    if field.is_delegated {
        value = delegated_value(m, value)?;
    }
    match &field.ty {
        Some(ty) if field.is_delegated => types::coerce(m, value, ty, &Site::of(&class)),
        _ => Ok(value),
    }
}

pub fn store(m: &mut Machine, object: &Value, class: &Class, field: &Field, value: Value) -> Flow {
    let value = match field.ty.as_ref().filter(|_| !field.is_delegated) {
        Some(ty) => types::coerce(m, value, ty, &Site::of(class))?,
        None => value,
    };
    m.set(object, &field.key, value.clone());
    Ok(value)
}

/// Reads or writes a field of the class that holds the code.
pub fn own_field(m: &mut Machine, context: &Context, name: &Str, value: Option<Value>) -> Flow {
    if name.as_str() == DELEGATE {
        classes::set_delegate(m, &context.this, value.unwrap_or(Value::Null));
        return Ok(Value::Null);
    }
    let program = m.runtime.program.clone();
    let mut around = program.enclosing(&context.site).into_iter().chain(
        context
            .site
            .owner
            .is_none()
            .then(|| program.facades(&context.site.unit.package, name))
            .into_iter()
            .flatten(),
    );
    let Some((field, class)) = around.find_map(|class| Some((class.field(name)?.clone(), class)))
    else {
        return Ok(m.unmodelled("a field"));
    };
    let object = if field.modifiers.has("static") {
        classes::holder(m, &class)
    } else {
        context.this.clone()
    };
    match value {
        Some(value) => store(m, &object, &class, &field, value),
        None => Ok(stored(m, &object, &field)),
    }
}

/// A member of the program's own objects and classes, without accessors that only Kotlin reads as
/// properties.
pub fn declared_member(
    m: &mut Machine,
    context: &Context,
    object: &Value,
    name: &str,
) -> Flow<Option<Value>> {
    if let Some(home) = find_field(m, context, object, name)? {
        return read(m, home).map(Some);
    }
    let (Some(Special::Instance(class)) | Some(Special::Statics(class))) =
        m.special_in(object).cloned()
    else {
        return Ok(None);
    };
    m.runtime
        .program
        .clone()
        .nested(&class, name)
        .map(|nested| type_as_value(m, &Type::of(&nested)))
        .transpose()
}

fn any_member(
    m: &mut Machine,
    context: &Context,
    object: &Value,
    name: &Str,
) -> Flow<Option<Value>> {
    if let Some(value) = declared_member(m, context, object, name)? {
        return Ok(Some(value));
    }
    let is_own = matches!(m.special_in(object), Some(Special::Instance(_) | Special::Statics(_)));
    if context.site.is_kotlin() {
        if let Some(value) =
            calls::call_extension(m, context, object, name, &Args::default(), PROPERTY)?
        {
            return Ok(Some(value));
        }
    } else if is_own || name.as_str() != "length" {
        return Ok(None);
    }
    if name.starts_with(char::is_uppercase) {
        return Ok(None);
    }
    let getter = format!("get{}", capitalized(name));
    // A property is a method without arguments, but scope functions and the like are no properties.
    let is_plain = !is_own
        || ["name", "ordinal", "entries", "message", "cause", "size"].contains(&name.as_str())
        || name.starts_with("is");
    for method in [Some(getter.as_str()), is_plain.then_some(name.as_str())].into_iter().flatten() {
        match calls::call_member(m, context, object, &method.into(), &Args::default(), true) {
            Err(Miss::Absent) => {}
            answer => {
                return builtins::or_unknown(m, answer, object, name, &Args::default()).map(Some);
            }
        }
    }
    Ok(None)
}

pub fn member(m: &mut Machine, context: &Context, object: &Value, name: &Str) -> Flow {
    if let Some(path) = m.path_in(object) {
        let path = qualified(&path, name);
        let ty =
            m.runtime.program.class(&path).as_ref().map_or_else(|| Type::library(&path), Type::of);
        return type_as_value(m, &ty);
    }
    match object {
        Value::Unknown(_) if object.objects().next().is_some() => {
            return m.split_defined(object, &mut |m, object| member(m, context, &object, name));
        }
        // A text stands for its bytes too, and only an array has this field.
        Value::Str(text) if !context.site.is_kotlin() && !text.is_ascii() => {
            return Ok(m.unmodelled("the length of a text in bytes"));
        }
        Value::Null if !context.site.is_kotlin() => {
            return Err(
                m.fail("NullPointerException", format!("`{name}` is read from null").into())
            );
        }
        _ => {}
    }
    Ok(any_member(m, context, object, name)?.unwrap_or_else(|| match object {
        Value::Unknown(unknown) => unknown.part(&format!(".{name}")).into(),
        _ => {
            m.unknown_from_any([object], Sort::Any, &format!("the member `{name}` is not modelled"))
        }
    }))
}

/// The classes whose static members and companions a name may belong to, each with the name that it
/// has there.
pub fn static_homes(m: &Machine, site: &Site, name: &str) -> Vec<(Rc<Class>, Str)> {
    let program = &m.runtime.program;
    let in_path = |path: &str, name: &str| -> Vec<(Rc<Class>, Str)> {
        let facades = if site.is_kotlin() { program.facades(path, name) } else { Vec::new() };
        program.class(path).into_iter().chain(facades).map(|class| (class, name.into())).collect()
    };
    let mut homes: Vec<(Rc<Class>, Str)> =
        program.enclosing(site).into_iter().map(|class| (class, name.into())).collect();
    homes.extend(
        site.import(name)
            .and_then(|path| path.rsplit_once('.'))
            .map(|(path, name)| in_path(path, name))
            .unwrap_or_default(),
    );
    let mut package = in_path(&site.unit.package, name);
    package.sort_by_key(|(class, _)| class.unit.file != site.unit.file);
    homes.extend(
        package.into_iter().chain(site.unit.wildcards.iter().flat_map(|path| in_path(path, name))),
    );
    homes
}

fn static_field(m: &mut Machine, context: &Context, name: &str) -> Flow<Option<Home>> {
    for (class, name) in static_homes(m, &context.site, name) {
        let object = if class.kind == ClassKind::Singleton && class.field(&name).is_some() {
            classes::singleton(m, &class)?
        } else {
            classes::holder(m, &class)
        };
        if let Some(home) = find_field(m, context, &object, &name)? {
            return Ok(Some(home));
        }
    }
    Ok(None)
}

pub fn lookup(m: &mut Machine, context: &Context, name: &Str) -> Flow {
    for (_, receiver) in context
        .receivers
        .iter()
        .filter(|(_, receiver)| receiver.doubt().is_none() && !receiver.is_nullish())
    {
        let is_type = name.starts_with(char::is_uppercase) && m.class_of(receiver).is_none();
        if !is_type && let Some(value) = any_member(m, context, receiver, name)? {
            return Ok(value);
        }
    }
    if let Some(home) = static_field(m, context, name)? {
        return read(m, home);
    }
    let has_logger = |class: &Rc<Class>| {
        ["Slf4j", "Log4j2", "Log", "CommonsLog", "JBossLog"]
            .iter()
            .any(|it| class.modifiers.is_marked(it))
    };
    // Lombok writes this field.
    if name.as_str() == "log" && m.runtime.program.enclosing(&context.site).iter().any(has_logger) {
        return Ok(m.special(Special::Path("org.slf4j.Logger".into())));
    }
    let ty = m.runtime.program.meaning(&context.site, name);
    type_as_value(m, &ty)
}

pub fn assign(
    m: &mut Machine,
    context: &Context,
    object: Option<&Value>,
    name: &Str,
    value: Value,
) -> Flow {
    let objects = object.map_or_else(
        || context.receivers.iter().map(|(_, receiver)| receiver).collect(),
        |object| vec![object],
    );
    let mut home = None;
    for object in &objects {
        if home.is_none() {
            home = find_field(m, context, object, name)?;
        }
    }
    if home.is_none() && object.is_none() {
        home = static_field(m, context, name)?;
    }
    match (home, objects.first()) {
        (Some(Home(object, class, field)), _) => match &field.setter {
            Some(setter) => overloads::run(
                m,
                &Candidate::new(&class, setter, &object),
                None,
                Args::of(&[value]),
            ),
            None => store(m, &object, &class, &field, value),
        },
        (None, Some(object)) => calls::call_method(
            m,
            context,
            object,
            &format!("set{}", capitalized(name)).into(),
            Args::of(&[value]),
        ),
        _ => Ok(value),
    }
}
