//! Go's predeclared functions.

use super::{Lowerer, eval_all};
use crate::engine::{Arguments, Flow, Hint, Kind, Native, Value};
use crate::project::types::{BYTES, Shape, TypeId, UNRESOLVED};
use crate::runtime::{
    Go, access, collections, constants, errors, goroutines, maps, operators, sharing, slices,
    values,
};
use crate::syntax::Syntax;
use crate::{Machine, Node};

/// Those that take only values.
pub fn native(name: &str) -> Option<Native<Go>> {
    Some(match name {
        "len" => |m, a| collections::length(m, a.get(0)),
        "cap" => |m, _| Ok(values::unmodelled(m, "a slice's capacity")),
        "copy" => |m, a| slices::copy_into(m, &a.get(0), &Value::Int(0), &a.get(1)),
        "delete" => |m, a| maps::delete(m, &a.get(0), &a.get(1)),
        "clear" => |m, a| values::each(m, &a.get(0), &mut clear),
        "close" => |m, a| goroutines::close(m, &a.get(0)),
        "panic" => |m, a| Err(m.throw(a.get(0))),
        "recover" => |m, _| Ok(errors::recover(m)),
        "print" | "println" => |_, _| Ok(Value::Undefined),
        _ => return None,
    })
}

fn clear(m: &mut Machine, container: Value) -> Flow {
    match (values::assumed(values::plain(m, &container)), container) {
        (Value::Object(id), _) if m.heap[id].list().is_some() => slices::clear_from(m, id, 0),
        (Value::Object(id), _) => {
            let object = m.heap.edit(id);
            object.map_mut().into_iter().for_each(|map| map.clear());
            object.open = None;
        }
        (Value::Str(bytes), Value::Object(id)) => {
            sharing::write_bytes(m, id, "\0".repeat(bytes.len()).into())
        }
        _ => {}
    }
    Ok(Value::Undefined)
}

/// `min` or `max`. The result has the type of the first operand that is no constant.
fn extreme(m: &mut Machine, operands: &[Value], operator: &str, variable: Option<usize>) -> Flow {
    let mut best = operands.first().cloned().unwrap_or_default();
    for other in operands {
        match operators::binary(m, operator, other.clone(), best.clone())? {
            Value::Bool(true) => best = other.clone(),
            Value::Unknown(unknown) => return Ok(values::unknown(&unknown.cause)),
            _ => {}
        }
    }
    let widest =
        || operands.iter().find(|operand| matches!(operand, Value::Float(_) | Value::Object(_)));
    let Some(model) = variable.map(|at| &operands[at]).or_else(widest) else { return Ok(best) };
    let best = constants::beside(m, best, model);
    Ok(values::adopt(m, model, best))
}

fn make(m: &mut Machine, ty: TypeId, length: &Value) -> Flow {
    let underlying = m.runtime.program.underlying(ty);
    let value = match (&*m.runtime.program.types.shape(underlying), values::plain(m, length)) {
        (Shape::Map(..), _) => values::allocate(m, underlying, Kind::Map(Box::default())).into(),
        (Shape::Channel(_), _) => values::list(m, underlying, Vec::new()),
        (Shape::Slice(_), Value::Int(length @ 0..)) if underlying == BYTES => {
            m.reserve_text(length as usize)?;
            "\0".repeat(length as usize).into()
        }
        (Shape::Slice(item), Value::Int(length @ 0..)) => {
            m.reserve_items(length as usize)?;
            let items = (0..length).map(|_| values::zero(m, *item)).collect();
            values::list(m, underlying, items)
        }
        (Shape::Slice(item), Value::Unknown(ref length))
            if underlying != BYTES
                && let Hint::Serialized(other @ Value::Object(_)) = &length.hint =>
        {
            let pattern = collections::elements(m, other);
            m.reserve_items(pattern.len())?;
            let cell = |model: Value| match model {
                Value::Maybe(maybe) => values::zero(m, *item).maybe(&maybe.guard),
                _ => values::zero(m, *item),
            };
            let items = pattern.into_iter().map(cell).collect();
            values::list(m, underlying, items)
        }
        (Shape::Unmodelled(path, name), _) => values::unmodelled_member(m, path, name),
        (_, length) => length
            .doubt()
            .map_or_else(|| values::unmodelled(m, "making this type"), values::unknown),
    };
    Ok(values::coerce(m, value, ty))
}

impl Lowerer {
    /// A model's `append` always makes a new array. The package's own may write to its base's.
    fn append(&mut self, base: &Syntax, rest: &[Syntax]) -> Node {
        let is_model = self.scope.file.id == 0;
        let replaces_base = self.replaced_base == Some(base.start);
        let base = self.expression(base);
        let spread = rest
            .last()
            .filter(|last| last.kind == "variadic_argument")
            .and_then(|last| last.children.first());
        let spread = spread.map(|other| self.expression(other));
        let items: Vec<Node> =
            rest.iter().filter(|_| spread.is_none()).map(|item| self.value(item)).collect();
        Node::custom(move |m, frame| {
            let base = m.eval(&base, frame)?;
            let result = match &spread {
                Some(other) => m
                    .eval(other, frame)
                    .and_then(|other| slices::append_all(m, base.clone(), &other)),
                None => eval_all(m, &items, frame)
                    .and_then(|items| slices::extend(m, base.clone(), items)),
            }?;
            if !is_model {
                slices::share_appended(m, &base, &result, replaces_base);
            }
            Ok(result)
        })
    }

    pub(super) fn builtin(&mut self, name: &str, arguments: &[Syntax]) -> Option<Node> {
        Some(match (name, arguments) {
            ("make", [ty, rest @ ..]) => {
                let ty = self.resolve(Some(ty));
                let [length, capacity] = [0, 1]
                    .map(|at| rest.get(at).map_or(Node::NOTHING, |size| self.expression(size)));
                Node::custom(move |m, frame| {
                    let length = m.eval(&length, frame)?;
                    let capacity = m.eval(&capacity, frame)?;
                    let made = make(m, ty.get(m, frame), &length)?;
                    match (slices::list_of(m, &made), values::plain(m, &capacity)) {
                        (None, _) => {}
                        (Some(id), Value::Undefined) => sharing::note_full(m, &id.into()),
                        (Some(id), Value::Int(capacity)) => {
                            sharing::note_made(m, id, usize::try_from(capacity).ok())
                        }
                        (Some(id), _) => sharing::note_made(m, id, None),
                    }
                    Ok(made)
                })
            }
            ("new", [operand]) => {
                match self.program.as_type(&self.scope, operand).map(|ty| self.typed(ty)) {
                    Some(ty) => Node::custom(move |m, frame| {
                        let ty = ty.get(m, frame);
                        let zero = values::zero(m, ty);
                        Ok(access::pointer_to(m, zero, ty))
                    }),
                    None => Node::unary(
                        |m, value| Ok(access::pointer_to(m, value, UNRESOLVED)),
                        self.value(operand),
                    ),
                }
            }
            ("append", [base, rest @ ..]) => self.append(base, rest),
            ("min" | "max", _) => {
                let operator = if name == "min" { "<" } else { ">" };
                let variable = arguments.iter().position(|argument| !self.is_constant(argument));
                let nodes: Vec<Node> =
                    arguments.iter().map(|argument| self.expression(argument)).collect();
                Node::custom(move |m, frame| {
                    eval_all(m, &nodes, frame).and_then(|all| extreme(m, &all, operator, variable))
                })
            }
            ("copy", [part, source])
                if part.kind == "slice_expression" && part.child("end").is_none() =>
            {
                let offset = part
                    .child("start")
                    .map_or(Node::Constant(Value::Int(0)), |start| self.expression(start));
                let nodes = [self.part(part, "operand"), offset, self.expression(source)];
                Node::custom(move |m, frame| {
                    eval_all(m, &nodes, frame)
                        .and_then(|all| slices::copy_into(m, &all[0], &all[1], &all[2]))
                })
            }
            _ => {
                let native = native(name)?;
                let nodes: Vec<Node> = arguments
                    .iter()
                    .map(|argument| {
                        if name == "len" { self.expression(argument) } else { self.value(argument) }
                    })
                    .collect();
                Node::custom(move |m, frame| {
                    eval_all(m, &nodes, frame)
                        .and_then(|all| native(m, Arguments::new(Value::Undefined, all)))
                })
            }
        })
    }
}
