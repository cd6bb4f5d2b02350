//! The IL instructions that work on objects, types and methods, as operations of the runtime.

use std::rc::Rc;

use crate::engine::{Arguments, Flow, Str, Type, Value};
use crate::project::types::{CONSTRUCTOR, Form, Method, Node, Ty};
use crate::runtime::{self, Bindings, Invocation, Machine, Reference, Special, View, dereference};
use crate::syntax::assembly::image::{FIELD, Token};
use crate::syntax::assembly::signatures::{Decoder, Member};

const ARITHMETIC: [&str; 13] = ["+", "-", "*", "/", "/", "%", "%", "&", "|", "^", "<<", ">>", ">>"];
const NARROWING: [(u16, &str); 5] =
    [(0x67, "SByte"), (0x68, "Int16"), (0x69, "Int32"), (0xd1, "UInt16"), (0xd2, "Byte")];

type Run = Box<dyn Fn(&mut Machine, &Bindings, Vec<Value>) -> Flow>;

pub struct Operation {
    pub operands: u32,
    pub has_result: bool,
    pub run: Run,
}

fn producing(
    operands: u32,
    run: impl Fn(&mut Machine, &Bindings, Vec<Value>) -> Flow + 'static,
) -> Operation {
    Operation { operands, has_result: true, run: Box::new(run) }
}

fn consuming(
    operands: u32,
    run: impl Fn(&mut Machine, &Bindings, Vec<Value>) -> Flow + 'static,
) -> Operation {
    Operation { has_result: false, ..producing(operands, run) }
}

pub fn converted(value: Node, ty: Ty) -> Node {
    Node::custom(move |m, frame| {
        let value = m.eval(&value, frame)?;
        let ty = ty.substitute(&runtime::bindings(m, &frame.get(1)));
        runtime::convert(m, value, &ty)
    })
}

/// What `brtrue` tests: any reference but null is true, even the empty text.
pub fn truth(m: &mut Machine, value: Value) -> Flow {
    match value.as_unknown() {
        Some(unknown) if matches!(unknown.ty, Type::Text | Type::Defined) => Ok(true.into()),
        _ => m.negate(value).and_then(|opposite| m.negate(opposite)),
    }
}

pub fn comparison(sign: &'static str, is_unsigned: bool) -> Operation {
    producing(2, move |m, _, v| match (&v[0], &v[1]) {
        (Value::Int(a), Value::Int(b)) if is_unsigned && (*a < 0) != (*b < 0) => {
            Ok(((*a < 0) == sign.starts_with('>')).into())
        }
        (_, Value::Null | Value::Int(0)) if is_unsigned && sign == ">" => truth(m, v[0].clone()),
        _ => runtime::binary(m, sign, v[0].clone(), v[1].clone()),
    })
}

/// None for an instruction that is not modelled, or whose operand cannot be read.
pub fn of(decoder: &Decoder, code: u16, token: Token) -> Option<Operation> {
    let typed = |operands, run: fn(&mut Machine, Value, &Ty) -> Flow| {
        let ty = decoder.type_of(token)?;
        Some(producing(operands, move |m, bindings, v| {
            run(m, v.first().cloned().unwrap_or_default(), &ty.substitute(bindings))
        }))
    };
    Some(match code {
        0x28 | 0x6f | 0x73 => return call(decoder, code, token),
        0x7b..=0x80 => field(decoder.member(token)?, code),
        0x46..=0x50 | 0x71 => producing(1, |m, _, v| dereference(m, v[0].clone())),
        0x51..=0x57 | 0x81 | 0xdf => {
            consuming(2, |m, _, v| runtime::write_through(m, v[0].clone(), v[1].clone()))
        }
        0x58..=0x64 | 0xd6..=0xdb => {
            let sign = if code < 0xd6 {
                ARITHMETIC[usize::from(code - 0x58)]
            } else {
                ["+", "*", "-"][usize::from(code - 0xd6) / 2]
            };
            producing(2, move |m, _, v| {
                let a = runtime::character_code(m, v[0].clone())?;
                let b = runtime::character_code(m, v[1].clone())?;
                runtime::binary(m, sign, a, b)
            })
        }
        0x65 => producing(1, |m, _, v| runtime::binary(m, "-", Value::Int(0), v[0].clone())),
        0x66 => producing(1, |m, _, v| runtime::binary(m, "^", v[0].clone(), Value::Int(-1))),
        0x6b | 0x6c | 0x76 => {
            producing(1, |m, _, v| runtime::cast(m, v[0].clone(), &Ty::external("Double")))
        }
        0x67..=0x6e | 0x82..=0x8b | 0xb3..=0xba | 0xd1..=0xd5 | 0xe0 => {
            let name = NARROWING
                .iter()
                .find(|(narrowing, _)| *narrowing == code)
                .map_or("Int64", |(_, name)| *name);
            producing(1, move |m, _, v| runtime::cast(m, v[0].clone(), &Ty::external(name)))
        }
        0x74 => typed(1, runtime::cast)?,
        0x79 | 0x8c | 0xa5 => typed(1, runtime::convert)?,
        0x75 => typed(1, |m, value, ty| match runtime::is_boxed_instance(m, value.clone(), ty)? {
            Value::Unknown(test) => Ok(m.merge_values(&value, &Value::Null, &test.cause)),
            test => Ok(if matches!(test, Value::Bool(true)) { value } else { Value::Null }),
        })?,
        0x8d => typed(1, |m, length, ty| runtime::new_array(m, length, &Ty::array(ty.clone())))?,
        0x8e => producing(1, |m, _, v| runtime::get_member(m, v[0].clone(), &"Length".into())),
        0x8f => producing(2, |m, _, v| {
            Ok(runtime::make(m, Special::Reference(Reference::Item(v[0].clone(), v[1].clone()))))
        }),
        0x90..=0x9a | 0xa3 => {
            producing(2, |m, _, v| runtime::get_item(m, v[0].clone(), v[1].clone()))
        }
        0x9b..=0xa2 | 0xa4 => {
            consuming(3, |m, _, v| runtime::set_item(m, v[0].clone(), v[1].clone(), v[2].clone()))
        }
        0xd0 if token.0 != FIELD && decoder.type_of(token).is_some() => {
            typed(0, |m, _, ty| Ok(runtime::type_info(m, ty)))?
        }
        0xd0 | 0xfe1c => {
            producing(0, |m, _, _| Ok(runtime::unmodelled(m, "raw data in an assembly")))
        }
        0xfe01..=0xfe05 => comparison(
            ["==", ">", ">", "<", "<"][usize::from(code - 0xfe01)],
            matches!(code, 0xfe03 | 0xfe05),
        ),
        0xfe06 | 0xfe07 => {
            let member = decoder.member(token)?;
            let method = declared(decoder, &member);
            producing(u32::from(code == 0xfe07), move |m, bindings, v| match &method {
                _ if !v.is_empty() => runtime::get_member(m, v[0].clone(), &member.name),
                Some(method) => {
                    let bindings = m.runtime.program().bindings(&member.owner.substitute(bindings));
                    Ok(runtime::delegate(m, vec![method.clone()], Value::Null, bindings, None))
                }
                None => runtime::get_static(m, &member.owner, &member.name),
            })
        }
        0xfe15 => Operation {
            has_result: false,
            ..typed(1, |m, address, ty| {
                let default = runtime::default_of(m, ty);
                runtime::write_through(m, address, default)
            })?
        },
        _ => return None,
    })
}

fn field(Member { owner, name, .. }: Member, code: u16) -> Operation {
    let operands = [1, 1, 2, 0, 0, 1][usize::from(code - 0x7b)];
    let is_store = matches!(code, 0x7d | 0x80);
    let view = View { class: owner.clone(), is_base: true };
    let access = producing(operands, move |m, bindings, v| {
        let reference = match code {
            0x7b..=0x7d => {
                let mut object = dereference(m, v[0].clone())?;
                if is_store && runtime::is_tuple(m, &object) {
                    let copy = runtime::copy(m, object)?;
                    object = runtime::write_through(m, v[0].clone(), copy)?;
                }
                let name = view.name(m, &object, &name);
                Reference::Field(object, name)
            }
            _ => Reference::Static(owner.substitute(bindings), name.clone()),
        };
        let reference = runtime::make(m, Special::Reference(reference));
        match (code, v.last()) {
            // The compiler keeps delegates in static fields. Making them afresh keeps branches from
            // confusing them.
            (0x7e, _) if name.starts_with("<>9__") || owner.name.starts_with("<>O") => {
                Ok(Value::Null)
            }
            (0x7b | 0x7e, _) => dereference(m, reference),
            (0x7d | 0x80, Some(value)) => runtime::write_through(m, reference, value.clone()),
            _ => Ok(reference),
        }
    });
    Operation { has_result: !is_store, ..access }
}

fn has_signature(method: &Method, member: &Member) -> bool {
    let keys = method.parameters.iter().map(|parameter| parameter.ty.key());
    keys.eq(member.signature.parameters.iter().map(Ty::key))
}

/// The method that a call names, if the package has it.
fn declared(decoder: &Decoder, member: &Member) -> Option<Rc<Method>> {
    let Form::Own(id) = member.owner.form else { return None };
    match member.row {
        Some(row) => decoder.assembly.method(decoder.program, row),
        None => decoder
            .program
            .members(id)
            .methods
            .iter()
            .find(|method| method.name == member.name && has_signature(method, member))
            .cloned(),
    }
}

fn call(decoder: &Decoder, code: u16, token: Token) -> Option<Operation> {
    let member = decoder.member(token)?;
    let is_new = code == 0x73;
    let is_virtual = code == 0x6f;
    let method = declared(decoder, &member);
    let has_receiver = member.signature.has_this && !is_new;
    let operands = member.signature.parameters.len() as u32 + u32::from(has_receiver);
    let has_result = is_new || !member.signature.returns.is("Void");
    let field_names = anonymous_fields(decoder, &member);
    let run = move |m: &mut Machine, bindings: &Bindings, mut values: Vec<Value>| {
        let address = if has_receiver { values.remove(0) } else { Value::Null };
        let owner = member.owner.substitute(bindings);
        let types: Vec<Ty> =
            member.type_arguments.iter().map(|ty| ty.substitute(bindings)).collect();
        let by_position = |prefix: &str, types: &[Ty]| {
            crate::syntax::assembly::signatures::parameter_names(prefix, types.len() as u32)
                .into_iter()
                .zip(types.to_vec())
        };
        let callee: Bindings =
            by_position("!", &owner.arguments).chain(by_position("!!", &types)).collect();
        let values = values
            .into_iter()
            .zip(&member.signature.parameters)
            .map(|(value, ty)| runtime::convert(m, value, &ty.substitute(&callee)));
        let values = values.collect::<Flow<Vec<_>>>()?;
        let arguments = Arguments::new(dereference(m, address.clone())?, values);
        let mut call = Invocation::of(member.name.clone(), types, arguments);
        if *member.name == *CONSTRUCTOR {
            // A struct is made in place, through its address.
            let is_in_place = matches!(runtime::special(m, &address), Some(Special::Reference(_)));
            if is_new || is_in_place {
                let created = create(m, &member, &owner, method.as_ref(), &field_names, call)?;
                return runtime::write_through(m, address, created);
            }
            if method.is_none() {
                return runtime::run_constructor(m, &owner, call.arguments, None);
            }
        }
        match &method {
            Some(_) if member.name.starts_with("InlineArray") => inline_array(m, &call),
            Some(method) => m.split(&call.arguments.this, &mut |m, this| {
                let (method, owner) = if is_virtual {
                    overriding(m, method, &owner, &this)
                } else {
                    (method.clone(), owner.clone())
                };
                runtime::invoke(m, &method, &owner, call.on(this))
            }),
            None => {
                call.types.extend(
                    (owner.is_annotated() && call.types.is_empty())
                        .then(|| owner.with(crate::project::types::Nullability::NotNull)),
                );
                let result = call_library(m, &owner, call, has_receiver, is_virtual)?;
                // The models do not know the element type of a search that finds nothing.
                let is_default = result.is_nullish() && member.name.ends_with("OrDefault");
                Ok(if is_default {
                    runtime::default_of(m, &member.signature.returns.substitute(&callee))
                } else {
                    result
                })
            }
        }
    };
    Some(Operation { operands, has_result, run: Box::new(run) })
}

/// The compiler's helpers that pass `params` as a span over a local buffer, which here is a list.
fn inline_array(m: &mut Machine, call: &Invocation) -> Flow {
    let address = call.arguments.get(0);
    let index = call.arguments.get(1);
    let mut buffer = dereference(m, address.clone())?;
    if buffer.as_object().is_none_or(|id| m.heap[id].list().is_none()) {
        let empty = runtime::list(m, Vec::new());
        buffer = runtime::write_through(m, address, empty)?;
    }
    if call.name.ends_with("Span") {
        return Ok(buffer);
    }
    runtime::append(m, buffer.clone(), Value::Null)?;
    let index = if index.is_nullish() { Value::Int(0) } else { index };
    Ok(runtime::make(m, Special::Reference(Reference::Item(buffer, index))))
}

/// The property names of an anonymous type, which are its constructor's parameters.
fn anonymous_fields(decoder: &Decoder, member: &Member) -> Vec<Str> {
    let is_anonymous = member.owner.name.starts_with("<>f__Anonymous");
    let types =
        if is_anonymous { decoder.program.declared(&member.owner.name) } else { Vec::new() };
    let own = types
        .into_iter()
        .filter(|&id| decoder.program.definition(id).unit == decoder.assembly.unit);
    let properties = own
        .flat_map(|id| decoder.program.members(id).fields.clone())
        .filter(|field| field.is_property);
    properties.map(|field| field.name.clone()).collect()
}

fn create(
    m: &mut Machine,
    member: &Member,
    owner: &Ty,
    method: Option<&Rc<Method>>,
    fields: &[Str],
    mut call: Invocation,
) -> Flow {
    let first = call.arguments.get(0);
    let second = call.arguments.get(1);
    if let (true, Some(Special::Delegate(code))) = (
        member.signature.parameters.last().is_some_and(|last| last.is("IntPtr")),
        runtime::special(m, &second),
    ) {
        return Ok(runtime::delegate(m, code.methods.clone(), first, code.bindings.clone(), None));
    }
    match method {
        _ if owner.name.starts_with("<>f__Anonymous") => Ok(runtime::record(
            m,
            "Anonymous",
            fields.iter().cloned().zip(call.arguments.positional).collect(),
        )),
        // The compiler's wrappers for collection expressions stand for what they wrap.
        _ if owner.name.starts_with("<>z__ReadOnlySingle") => Ok(runtime::list(m, vec![first])),
        _ if owner.name.starts_with("<>z__ReadOnly")
            || owner.is_annotated()
            || owner.is("ValueTask") =>
        {
            Ok(first)
        }
        Some(method) => {
            let object = runtime::allocate(m, owner);
            call.arguments.this = object.clone();
            runtime::invoke(m, method, owner, call).map(|_| object)
        }
        None => runtime::construct(m, owner, call.arguments),
    }
}

/// The receiver's own version of a virtual or interface method.
fn overriding(m: &Machine, method: &Rc<Method>, owner: &Ty, this: &Value) -> (Rc<Method>, Ty) {
    let program = m.runtime.program();
    let ancestry = runtime::type_of(m, this).map(|ty| program.ancestry(&ty)).unwrap_or_default();
    let is_interface = program.is_interface(owner);
    let overrides = |other: &&Rc<Method>| {
        (is_interface || other.modifiers.is_override) && other.matches(method)
    };
    let mut derived = ancestry.into_iter().take_while(|ty| !ty.shares_definition(owner));
    let found = derived.find_map(|ty| {
        let members = program.members(ty.id()?);
        Some((
            members
                .methods
                .iter()
                .filter(overrides)
                .min_by_key(|other| !other.modifiers.is_explicit)?
                .clone(),
            ty,
        ))
    });
    found.unwrap_or((method.clone(), owner.clone()))
}

fn call_library(
    m: &mut Machine,
    owner: &Ty,
    call: Invocation,
    has_receiver: bool,
    is_virtual: bool,
) -> Flow {
    let this = call.arguments.this.clone();
    let first = call.arguments.get(0);
    let second = call.arguments.get(1);
    let is_task = owner.is_any(&["Task", "ValueTask"]) || owner.library_name().ends_with("Awaiter");
    let count = call.arguments.positional.len();
    match (call.name.split_once('_').map(|(kind, name)| (kind, Str::from(name))), count) {
        (Some(("get", name)), 0) if is_task && has_receiver => {
            if owner.library_name().ends_with("Awaiter") {
                // Only `await` asks this of an awaiter.
                runtime::tasks::wait(m, this).map(|_| true.into())
            } else if name.starts_with("IsCompleted") {
                Ok(true.into())
            } else {
                runtime::tasks::finish(m, this)
            }
        }
        (Some(("get", name)), 0) if owner.is_annotated() && *name == *"Value" => Ok(this),
        (Some(("get", name)), 0) if has_receiver => runtime::get_member(m, this, &name),
        (Some(("get", name)), 0) => runtime::get_static(m, owner, &name),
        (Some(("get", _)), 1) if owner.is_any(&["Span", "ReadOnlySpan"]) => {
            Ok(runtime::make(m, Special::Reference(Reference::Item(this, first))))
        }
        (Some(("get", _)), 1) => runtime::get_item(m, this, first),
        (Some(("set", name)), 1) if has_receiver => runtime::set_member(m, this, &name, first),
        (Some(("set", name)), 1) => runtime::set_static(m, owner, &name, first),
        (Some(("set", _)), 2) => runtime::set_item(m, this, first, second),
        (Some(("op", name)), 2) if name.ends_with("quality") => {
            runtime::binary(m, if *name == *"Equality" { "==" } else { "!=" }, first, second)
        }
        (Some(("op", name)), 1) if name.ends_with("plicit") => Ok(first),
        (None, 0)
            if let (Value::Bool(flag), "ToString") = (&this, &*call.name)
                && owner.is("Boolean") =>
        {
            Ok(runtime::truth_text(*flag).into())
        }
        (None, 2) if owner.is("Delegate") && *call.name == *"Combine" => {
            runtime::binary(m, "+", first, second)
        }
        _ if has_receiver
            && (is_virtual
                || !matches!(owner.form, Form::Model(_))
                || is_task
                || owner.is_primitive()) =>
        {
            runtime::call_instance(m, call)
        }
        _ => runtime::call_static(m, owner, call),
    }
}
