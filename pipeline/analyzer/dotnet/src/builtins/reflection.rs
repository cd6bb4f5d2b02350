//! Types, methods, parameters and attributes as values.

use std::rc::Rc;

use crate::engine::{Arguments, Flow, Type, Value, cause};
use crate::project::types::{
    Attribute, CONSTRUCTOR, Category, Form, Members, Method, Modifiers, Ty,
};
use crate::project::{MODELS, Program};
use crate::runtime::{
    Invocation, Machine, Special, construct, enum_number, get_member, intern, invoke, list, make,
    run, set_member, special, type_info, unknown_from_any, unmodelled,
};

const DECLARED_ONLY: i64 = 2;
const INSTANCE: i64 = 4;
const STATIC: i64 = 8;
const PUBLIC: i64 = 16;
const NON_PUBLIC: i64 = 32;
const FLATTEN_HIERARCHY: i64 = 64;

pub fn method_info(m: &mut Machine, method: Rc<Method>) -> Value {
    intern(m, format!("{:p}", Rc::as_ptr(&method)), Special::Method(method)).into()
}

pub fn assembly_info(m: &mut Machine, unit: usize) -> Value {
    intern(m, format!("assembly {unit}"), Special::Assembly(unit)).into()
}

fn classes(program: &Program, ty: &Ty) -> Vec<(Ty, Rc<Members>)> {
    let ancestry = program
        .ancestry(ty)
        .into_iter()
        .enumerate()
        .filter(|(at, base)| *at == 0 || !program.is_interface(base));
    ancestry.filter_map(|(_, base)| Some((base.clone(), program.members(base.id()?)))).collect()
}

/// A method, then those that it overrides.
fn overrides(program: &Program, method: &Rc<Method>) -> Vec<Rc<Method>> {
    let owner = method.owner.filter(|_| method.modifiers.is_override);
    let bases = owner
        .into_iter()
        .flat_map(|id| classes(program, &program.open_type(id)).into_iter().skip(1));
    let overridden = bases.filter_map(|(_, members)| {
        members.methods.iter().find(|other| other.matches(method)).cloned()
    });
    std::iter::once(method.clone()).chain(overridden).collect()
}

pub fn parameter_attributes(
    program: &Program,
    method: &Rc<Method>,
    position: usize,
) -> Vec<Attribute> {
    let own = |method: &Rc<Method>| {
        method
            .parameters
            .get(position)
            .map_or(&method.return_attributes, |parameter| &parameter.attributes)
            .clone()
    };
    overrides(program, method).iter().flat_map(own).collect()
}

pub fn type_attributes(program: &Program, ty: &Ty, inherits: bool) -> Vec<Attribute> {
    let classes = classes(program, ty).into_iter().take(if inherits { usize::MAX } else { 1 });
    classes.flat_map(|(_, members)| members.attributes.clone()).collect()
}

fn instantiate(m: &mut Machine, attribute: &Attribute) -> Flow {
    let mut arguments = Arguments::default();
    for (name, code) in &attribute.arguments {
        let value = run(m, Some(code), Value::Null, &attribute.ty, [])?;
        match name {
            Some(name) => arguments.named.push((name.clone(), value)),
            None => arguments.positional.push(value),
        }
    }
    let object = construct(m, &attribute.ty, arguments)?;
    for (name, code) in &attribute.properties {
        let value = run(m, Some(code), Value::Null, &attribute.ty, [])?;
        set_member(m, object.clone(), name, value)?;
    }
    Ok(object)
}

fn matching<'a>(
    program: &'a Program,
    attributes: &'a [Attribute],
    wanted: &'a Ty,
) -> impl Iterator<Item = &'a Attribute> {
    let is_wanted = |base: &Ty| base.shares_definition(wanted) || wanted.is("Attribute");
    attributes.iter().filter(move |attribute| program.ancestry(&attribute.ty).iter().any(is_wanted))
}

/// The first attribute that is of a library's type, or derives from it.
pub fn attribute(m: &mut Machine, attributes: &[Attribute], name: &str) -> Flow<Option<Value>> {
    let program = m.runtime.program();
    let wanted = Ty::external(&format!("{name}Attribute"));
    matching(&program, attributes, &wanted).next().map(|found| instantiate(m, found)).transpose()
}

pub fn member(m: &mut Machine, object: &Value, name: &str) -> Flow<Option<Value>> {
    let Some(subject) = special(m, object) else {
        return Ok(None);
    };
    let program = m.runtime.program();
    Ok(Some(match (subject, name) {
        (Special::Type(ty), _) => return Ok(type_member(m, &program, &ty, name)),
        (Special::Delegate(delegate), "Method") if delegate.methods.len() == 1 => {
            method_info(m, delegate.methods[0].clone())
        }
        (Special::Delegate(delegate), "Target") => delegate.this.clone(),
        (Special::Method(method), "Name")
            if method.name.is_empty() || method.name.starts_with('<') =>
        {
            unmodelled(m, "the name that the compiler gives a lambda")
        }
        (Special::Method(method), "Name") => method.name.clone().into(),
        (Special::Method(method), "IsStatic") => method.modifiers.is_static.into(),
        (Special::Method(method), "IsPublic") => method.modifiers.is_public.into(),
        (Special::Method(method), "IsSpecialName") => is_accessor(&method).into(),
        (Special::Method(method), "ReturnType") => type_info(m, &method.returns),
        (Special::Method(method), "ReturnParameter") => {
            make(m, Special::Parameter(method, usize::MAX))
        }
        (Special::Method(method), "DeclaringType") => {
            method.owner.map_or(Value::Null, |id| type_info(m, &program.open_type(id)))
        }
        (Special::Parameter(method, at), _) if at < method.parameters.len() => {
            match (name, &method.parameters[at]) {
                ("Name", parameter) => parameter.name.clone().into(),
                ("ParameterType", parameter) => type_info(m, &parameter.ty),
                ("HasDefaultValue" | "IsOptional", parameter) => parameter.default.is_some().into(),
                _ => return Ok(None),
            }
        }
        (Special::Field(field, _), "Name") => field.name.clone().into(),
        (Special::Field(field, _), "CanWrite") => field.can_write.into(),
        (Special::Field(field, owner), "PropertyType" | "FieldType") => {
            type_info(m, &field.ty.substitute(&program.bindings(&owner)))
        }
        (Special::Assembly(unit), "DefinedTypes") => types_of(m, unit, false),
        (Special::Assembly(unit), "ExportedTypes") => types_of(m, unit, true),
        _ => return Ok(None),
    }))
}

fn is_accessor(method: &Method) -> bool {
    ["get_", "set_", "op_"].iter().any(|start| method.name.starts_with(start))
}

fn type_member(m: &mut Machine, program: &Program, ty: &Ty, name: &str) -> Option<Value> {
    let category = program.category(ty);
    let definition =
        ty.id().filter(|_| ty.is_own()).map(|id| (program.definition(id), program.members(id)));
    Some(match (name, definition) {
        ("Name", _) if ty.is("Array") && !ty.arguments.is_empty() => {
            format!("{}[]", type_member(m, program, &ty.arguments[0], name)?.as_str()?).into()
        }
        ("Name", _) if ty.arguments.is_empty() => ty.name.clone().into(),
        ("Name", _) => format!("{}`{}", ty.name, ty.arguments.len()).into(),
        ("IsEnum", _) if category.is_some() || ty.is_primitive() || ty.is_list() || ty.is_map() => {
            (category == Some(Category::Enum)).into()
        }
        ("IsGenericType", _) => (!ty.arguments.is_empty() && !ty.is("Array")).into(),
        ("IsGenericTypeDefinition" | "ContainsGenericParameters", _) => ty.is_open().into(),
        ("IsInterface", _) => program.is_interface(ty).into(),
        ("IsClass", Some(_)) => {
            matches!(category, Some(Category::Class | Category::Delegate)).into()
        }
        ("IsValueType", Some(_)) => program.is_value_type(ty).into(),
        ("IsAbstract", Some((_, members))) => members.is_abstract.into(),
        ("IsSealed", Some((_, members))) => members.is_sealed.into(),
        ("IsPublic", Some((definition, members))) => {
            (members.is_public && definition.outer.is_none()).into()
        }
        ("IsNested", Some((definition, _))) => definition.outer.is_some().into(),
        ("Namespace", Some((definition, _))) if definition.namespace.is_empty() => Value::Null,
        ("Namespace", Some((definition, _))) => definition.namespace.as_str().into(),
        ("FullName", Some((definition, _)))
            if definition.outer.is_none() && ty.arguments.is_empty() =>
        {
            definition.full_name.as_str().into()
        }
        ("Assembly", Some((definition, _))) => assembly_info(m, definition.unit),
        ("BaseType", Some(_)) => type_info(
            m,
            &program.base_class(ty).unwrap_or_else(|| program.library_type("Object", Vec::new())),
        ),
        _ => return None,
    })
}

fn types_of(m: &mut Machine, unit: usize, only_public: bool) -> Value {
    let program = m.runtime.program();
    let (ids, doubt) = program.types_of(unit);
    let ids = ids.into_iter().filter(|&id| !only_public || program.members(id).is_public);
    let mut types: Vec<Value> = ids.map(|id| type_info(m, &program.open_type(id))).collect();
    if let Some((reason, place)) = doubt {
        let kind = if place.is_some() { cause::SYNTAX } else { cause::UNMODELLED_FEATURE };
        types.push(Value::any_entries(&Rc::new(crate::engine::Cause {
            kind: kind.into(),
            reason,
            place,
            dependency: None,
        })));
    }
    list(m, types)
}

/// The methods, properties or fields that binding flags select.
fn select(m: &mut Machine, ty: &Ty, what: &str, flags: i64, name: Option<&str>) -> Vec<Value> {
    let mut found = Vec::new();
    let mut methods = Vec::<Rc<Method>>::new();
    let mut properties = Vec::new();
    let is_declared_only = flags & DECLARED_ONLY != 0 || what == "Constructor";
    for (level, (owner, members)) in classes(&m.runtime.program(), ty).into_iter().enumerate() {
        let is_selected = |own_name: &str, modifiers: Modifiers| {
            let is_inherited = !is_declared_only
                && !modifiers.is_private
                && (!modifiers.is_static || flags & FLATTEN_HIERARCHY != 0);
            flags & if modifiers.is_static { STATIC } else { INSTANCE } != 0
                && flags & if modifiers.is_public { PUBLIC } else { NON_PUBLIC } != 0
                && (level == 0 || is_inherited)
                && name.is_none_or(|name| name == own_name)
        };
        let is_wanted = |method: &Method| {
            if what == "Method" {
                !method.name.starts_with('.')
            } else {
                what == "Constructor" && *method.name == *CONSTRUCTOR
            }
        };
        for method in members
            .methods
            .iter()
            .filter(|method| is_wanted(method) && is_selected(&method.name, method.modifiers))
        {
            if !methods.iter().any(|other| {
                other.owner != method.owner && other.modifiers.is_override && other.matches(method)
            }) {
                methods.push(method.clone());
                found.push(method_info(m, method.clone()));
            }
        }
        let fields = members
            .fields
            .iter()
            .filter(|field| what == if field.is_property { "Property" } else { "Field" });
        for field in fields.filter(|field| is_selected(&field.name, field.modifiers)) {
            let signature = (field.name.clone(), field.ty.key());
            if !field.is_property || !properties.contains(&signature) {
                properties.push(signature);
                found.push(make(m, Special::Field(field.clone(), owner.clone())));
            }
        }
        if let Some(place) = members.damage {
            let reason = format!("the members of {} cannot all be read", owner.name);
            found.push(Value::any_entries(&Rc::new(crate::engine::Cause {
                kind: cause::SYNTAX.into(),
                reason,
                place,
                dependency: None,
            })));
        }
    }
    found
}

pub fn call(m: &mut Machine, call: &Invocation) -> Flow<Option<Value>> {
    let Some(subject) = special(m, &call.arguments.this) else {
        return Ok(None);
    };
    let program = m.runtime.program();
    let first = call.arguments.get(0);
    let name = call.name.as_str();
    let given = if let Some(Special::Type(ty)) = special(m, &first) {
        Some(ty)
    } else {
        call.types.first().cloned()
    };
    let is_sure = call.arguments.doubt().is_none();
    Ok(Some(match (&subject, name) {
        (_, "GetCustomAttribute" | "GetCustomAttributes" | "IsDefined") if is_sure => {
            let inherits =
                !call.arguments.positional.iter().any(|value| matches!(value, Value::Bool(false)));
            let attributes = match &subject {
                Special::Type(ty) if ty.is_own() => type_attributes(&program, ty, inherits),
                Special::Method(method) if inherits => overrides(&program, method)
                    .iter()
                    .flat_map(|method| method.attributes.clone())
                    .collect(),
                Special::Method(method) => method.attributes.clone(),
                Special::Parameter(method, at) => parameter_attributes(&program, method, *at),
                Special::Field(field, _) => field.attributes.clone(),
                _ => return Ok(None),
            };
            let wanted = given.unwrap_or_else(|| Ty::external("Attribute"));
            let found = matching(&program, &attributes, &wanted)
                .map(|found| instantiate(m, found))
                .collect::<Flow<Vec<_>>>()?;
            match name {
                "IsDefined" => (!found.is_empty()).into(),
                "GetCustomAttribute" => found.into_iter().next().unwrap_or(Value::Null),
                _ => list(m, found),
            }
        }
        (
            Special::Type(ty),
            "GetMethods" | "GetMethod" | "GetProperties" | "GetProperty" | "GetFields" | "GetField"
            | "GetConstructors",
        ) if ty.is_own() && is_sure => {
            let flags = call
                .arguments
                .positional
                .iter()
                .find_map(|value| enum_number(m, value))
                .unwrap_or(PUBLIC | INSTANCE | STATIC);
            let what = name["Get".len()..].replace("ies", "y");
            let found = select(
                m,
                ty,
                what.trim_end_matches('s'),
                flags,
                first.as_str().map(|name| name.as_str()),
            );
            match &found[..] {
                _ if name.ends_with('s') => list(m, found),
                [] => Value::Null,
                [only] => only.clone().present(),
                _ => unmodelled(m, "a choice among overloads by reflection"),
            }
        }
        (Special::Type(ty), "IsAssignableFrom" | "IsAssignableTo" | "IsSubclassOf") => {
            let answer = given.and_then(|other| match name {
                "IsAssignableFrom" => program.is_assignable(&other, ty),
                _ => program
                    .is_assignable(ty, &other)
                    .map(|answer| answer && (name == "IsAssignableTo" || ty.key() != other.key())),
            });
            answer.map_or_else(
                || unknown_from_any(m, &[&first], Type::Bool, "a library's type hierarchy"),
                Value::Bool,
            )
        }
        (Special::Type(ty), "GetInterfaces") if ty.is_own() => {
            let bases =
                program.ancestry(ty).into_iter().skip(1).filter(|base| program.is_interface(base));
            let interfaces = bases.map(|base| type_info(m, &base)).collect();
            list(m, interfaces)
        }
        (Special::Type(ty), "GetGenericArguments") => {
            let arguments = ty.arguments.iter().map(|argument| type_info(m, argument)).collect();
            list(m, arguments)
        }
        (Special::Type(ty), "GetGenericTypeDefinition") => {
            type_info(m, &Ty { arguments: Rc::from([]), ..ty.clone() })
        }
        (Special::Type(_), "GetTypeInfo" | "AsType") => call.arguments.this.clone(),
        (Special::Assembly(unit), "GetTypes" | "GetExportedTypes") if *unit != MODELS => {
            types_of(m, *unit, name != "GetTypes")
        }
        (Special::Assembly(unit), "GetName") => crate::runtime::record(
            m,
            "AssemblyName",
            vec![("Name".into(), program.units[*unit].project.assembly_name.as_str().into())],
        ),
        (Special::Method(method), "GetParameters") => {
            let parameters = (0..method.parameters.len())
                .map(|at| make(m, Special::Parameter(method.clone(), at)))
                .collect();
            list(m, parameters)
        }
        (Special::Method(method), "Invoke")
            if is_sure
                && method.type_parameters.is_empty()
                && method.name.as_str() != CONSTRUCTOR =>
        {
            let values = if call.arguments.get(1).is_nullish() {
                Vec::new()
            } else {
                m.items(&call.arguments.get(1))?
            };
            invoke(
                m,
                method,
                &Ty::new("", Form::External, Vec::new()),
                Invocation::new(&method.name, first, values),
            )?
        }
        (Special::Field(field, owner), "GetValue") if field.modifiers.is_static => {
            crate::runtime::get_static(m, owner, &field.name)?
        }
        (Special::Field(field, _), "GetValue") => get_member(m, first, &field.name)?,
        (Special::Field(field, _), "SetValue") => {
            set_member(m, first, &field.name, call.arguments.get(1))?
        }
        _ => return Ok(None),
    }))
}
