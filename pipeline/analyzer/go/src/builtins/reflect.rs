//! What `reflect` is written on. A type is its number.

use crate::Machine;
use crate::engine::{Arguments, Flow, Kind, Native, Value, cause};
use crate::project::types::{ANY_LIST, BASICS, ERROR, STRING, Shape, TypeId};
use crate::runtime::access::{self, Location};
use crate::runtime::values::{self, plain};
use crate::runtime::{Go, operators};

pub fn function(name: &str) -> Option<Native<Go>> {
    Some(match name {
        "TypeOf" => |m, a| {
            let value = values::assumed(a.get(0));
            Ok(values::type_of(m, &value)
                .map_or_else(|| value.doubt().map_or(Value::Int(-1), values::unknown), number))
        },
        "Kind" => |m, a| on_structure(m, &a, |_, _, shape| Ok(Value::Int(kind(shape)))),
        "Parts" => |m, a| {
            on_structure(m, &a, |m, _, shape| {
                Ok(values::list(m, ANY_LIST, shape.parts().into_iter().map(number).collect()))
            })
        },
        "Size" => |m, a| {
            on_structure(m, &a, |_, _, shape| {
                Ok(Value::Int(match shape {
                    Shape::Array(length, _) => *length,
                    Shape::Function { parameters, .. } => parameters.len(),
                    Shape::Interface { methods, embedded } => methods.len() + embedded.len(),
                    other => other.fields().len(),
                } as i64))
            })
        },
        "Field" => |m, a| {
            on_structure(m, &a, |m, a, shape| {
                let Value::Int(at) = a.get(1) else {
                    return Ok(values::unmodelled(m, "a field at an unknown index"));
                };
                let Some(field) = shape.fields().get(at as usize) else {
                    return Err(values::panic(m, "no such field"));
                };
                let parts = vec![
                    field.name.clone().into(),
                    number(field.ty),
                    field.tag.as_str().into(),
                    field.is_embedded.into(),
                    field.is_exported().into(),
                ];
                Ok(values::tuple(m, parts))
            })
        },
        "Tag" => |m, a| match (plain(m, &a.get(0)), a.get(1)) {
            (Value::Str(tag), Value::Str(key)) => {
                let found = tag_value(&tag, &key);
                Ok(values::tuple(
                    m,
                    vec![found.clone().unwrap_or_default().into(), found.is_some().into()],
                ))
            }
            _ => Ok(values::unmodelled(m, "an unknown tag")),
        },
        "TypeName" => |m, a| {
            on_type(m, &a, |m, _, ty| {
                let parts = match type_name(m, ty) {
                    Some((path, name)) => vec![path.into(), name.into()],
                    None => vec![values::unmodelled(m, "the name of this type"); 2],
                };
                Ok(values::tuple(m, parts))
            })
        },
        "TypeText" => |m, a| {
            on_type(m, &a, |m, _, ty| {
                Ok(m.runtime
                    .program
                    .type_text(ty)
                    .map_or_else(|| values::unmodelled(m, "this type's text"), Value::from))
            })
        },
        "Implements" => |m, a| {
            on_type(m, &a, |m, a, ty| {
                let answer = type_at(m, a, 1)
                    .and_then(|interface| m.runtime.program.implements(ty, interface));
                Ok(answer.map_or_else(
                    || values::unmodelled(m, "the methods of another library's type"),
                    Value::from,
                ))
            })
        },
        "PointerTo" => |m, a| {
            on_type(m, &a, |m, _, ty| {
                Ok(number(m.runtime.program.types.intern(Shape::Pointer(ty))))
            })
        },
        "New" => |m, a| {
            on_type(m, &a, |m, _, ty| {
                let zero = values::zero(m, ty);
                Ok(access::pointer_to(m, zero, ty))
            })
        },
        "Convert" => |m, a| on_type(m, &a, |m, a, ty| values::convert(m, a.get(1), ty)),
        "FieldPointer" => |m, a| {
            let Value::Str(name) = a.get(1) else {
                return Ok(values::unmodelled(m, "a field of unknown name"));
            };
            access::field(m, a.get(0), &name).map(|location| access::address(m, location))
        },
        "IsModel" => |m, a| on_type(m, &a, |m, _, ty| Ok(m.runtime.program.is_modelled(ty).into())),
        "Stub" => |m, a| {
            on_type(m, &a, |m, _, ty| {
                let body = Kind::Native(|m, _| {
                    Ok(m.skip(
                        cause::UNMODELLED_FEATURE,
                        "a function made by reflection is called".to_owned(),
                    ))
                });
                Ok(values::allocate(m, ty, body).into())
            })
        },
        "As" => |_, a| Ok(a.get(0)),
        "Load" => |m, a| access::dereference(m, a.get(0)),
        "Store" => |m, a| {
            let location: Location = access::pointee(m, a.get(0))?;
            access::assign(m, &location, a.get(1))
        },
        "DeepEqual" => |m, a| operators::equal(m, &a.get(0), &a.get(1), true, 0),
        _ => return None,
    })
}

fn number(ty: TypeId) -> Value {
    Value::Int(ty.into())
}

fn type_at(m: &Machine, arguments: &Arguments, at: usize) -> Option<TypeId> {
    match plain(m, &arguments.get(at)) {
        Value::Int(ty) if m.runtime.program.types.exists(ty) => Some(ty as TypeId),
        _ => None,
    }
}

fn on_type(
    m: &mut Machine,
    arguments: &Arguments,
    run: impl FnOnce(&mut Machine, &Arguments, TypeId) -> Flow,
) -> Flow {
    match type_at(m, arguments, 0) {
        Some(ty) => run(m, arguments, ty),
        None => Ok(plain(m, &arguments.get(0))
            .doubt()
            .map_or_else(|| values::unmodelled(m, "the type of nil"), values::unknown)),
    }
}

/// Nothing is known of the structure of a type without a model.
fn on_structure(
    m: &mut Machine,
    arguments: &Arguments,
    run: fn(&mut Machine, &Arguments, &Shape) -> Flow,
) -> Flow {
    on_type(m, arguments, |m, arguments, ty| match &*m.runtime.program.structure(ty) {
        Shape::Unmodelled(path, name) => Ok(values::unmodelled_member(m, path, name)
            .doubt()
            .map_or(Value::Null, values::unknown)),
        shape => run(m, arguments, shape),
    })
}

fn kind(shape: &Shape) -> i64 {
    match shape {
        Shape::Basic(STRING) => 24,
        Shape::Basic(basic) => (*basic).into(),
        Shape::Array(..) => 17,
        Shape::Channel(_) => 18,
        Shape::Function { .. } => 19,
        Shape::Interface { .. } => 20,
        Shape::Map(..) => 21,
        Shape::Pointer(_) => 22,
        Shape::Slice(_) => 23,
        Shape::Struct(_) => 25,
        _ => 0,
    }
}

/// The import path and name. None for an instance of a generic type, whose name spells out its
/// arguments.
fn type_name(m: &Machine, ty: TypeId) -> Option<(String, String)> {
    let program = &m.runtime.program;
    Some(match &*program.types.shape(ty) {
        _ if ty == ERROR => (String::new(), "error".to_owned()),
        Shape::Basic(basic) => (String::new(), BASICS[*basic as usize].to_owned()),
        Shape::Unmodelled(path, name) => (path.clone(), name.clone()),
        Shape::Named(number, arguments) => {
            let declaration =
                Some(program.types.declaration(*number)).filter(|_| arguments.is_empty())?;
            let package = program.package(declaration.scope.file.package);
            let path = if package.name == "main" {
                package.name.clone()
            } else {
                program.import_path(&package)
            };
            (path, declaration.spec.text_of("name").to_owned())
        }
        _ => Default::default(),
    })
}

/// `StructTag.Lookup`: reading stops at the first pair that is malformed.
pub fn tag_value(mut tag: &str, key: &str) -> Option<String> {
    loop {
        let (name, rest) = tag.trim_start_matches(' ').split_once(":\"")?;
        if name.is_empty() || name.contains(|c: char| c <= ' ' || matches!(c, ':' | '"' | '\x7f')) {
            return None;
        }
        let mut is_escaped = false;
        let end = rest.find(|c| {
            let is_end = c == '"' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            is_end
        })?;
        if name == key {
            let quoted = Some(&rest[..end])
                .filter(|text| !text.contains('\n') && !text.replace("\\\\", "").contains("\\'"))?;
            return String::from_utf8(crate::syntax::unescape(quoted)?).ok();
        }
        tag = &rest[end + 1..];
    }
}
