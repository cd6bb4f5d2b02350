//! Expressions other than control flow.

use super::{Lowering, evaluate_all, read};
use crate::Node;
use crate::engine::{Code, Function, Kind, Language, Str, Type, Value, cause, limits};
use crate::project::names::Path;
use crate::project::types::Ty;
use crate::runtime::places::{self, Location};
use crate::runtime::text_types::{self, TextType};
use crate::runtime::values::{Class, Values};
use crate::runtime::{
    Rust, Signature, Special, call_method, calls, coerce, copies, floats, integers, operators,
    paths, unmodelled,
};
use crate::syntax::{ERROR, Syntax, TOO_DEEP, literal};

/// How the methods start that change what they are called on, where that may be an entry or a
/// slice.
const WRITING: [&str; 9] =
    ["take", "sort", "reverse", "swap", "fill", "rotate", "copy_", "clone_from", "make_ascii"];

impl Lowering {
    /// May give a `&mut` reference.
    pub(super) fn expression(&mut self, syntax: &Syntax) -> Node {
        if self.depth > limits::SYNTAX_DEPTH || syntax.kind() == TOO_DEEP {
            let reason = format!("expressions nest deeper than {}", limits::SYNTAX_DEPTH);
            return Node::skipped(cause::LIMIT, reason, syntax.place());
        }
        self.depth += 1;
        let is_broken =
            syntax.kind() == ERROR || syntax.has_error() && syntax.child(ERROR).is_some();
        let node = if is_broken && syntax.kind() != "block" { None } else { self.by_kind(syntax) };
        self.depth -= 1;
        node.unwrap_or_else(|| match syntax.has_error() {
            true => Node::skipped(
                cause::SYNTAX,
                "some source cannot be parsed".to_owned(),
                syntax.place(),
            ),
            false => Node::unknown(
                cause::UNMODELLED_FEATURE,
                format!("this {} is not modelled", syntax.kind()),
                syntax.place(),
            ),
        })
    }

    /// Never gives a reference.
    pub(super) fn value(&mut self, syntax: &Syntax) -> Node {
        read(self.expression(syntax))
    }

    /// A value that is handed on, and so copied unless it is new or borrowed.
    pub(super) fn operand(&mut self, syntax: &Syntax) -> Node {
        let value = self.expression(syntax);
        match syntax.kind() {
            "reference_expression"
            | "struct_expression"
            | "tuple_expression"
            | "array_expression" => value,
            kind if kind.ends_with("_literal")
                || matches!(kind, "closure_expression" | "macro_invocation") =>
            {
                value
            }
            _ => self.copied(value),
        }
    }

    fn values(&mut self, list: &Syntax) -> Vec<Node> {
        self.members(list).iter().map(|(_, item)| self.operand(item)).collect()
    }

    fn by_kind(&mut self, syntax: &Syntax) -> Option<Node> {
        let operand = || syntax.named().next_back();
        let node = match syntax.kind() {
            "integer_literal" if let Some(suffix) = integer_suffix(syntax) => {
                let number = literal::value(syntax.text())?;
                let ty = self.program.builtin(suffix);
                Node::custom(move |m, _| coerce::coerce(m, number.clone(), &ty))
            }
            kind if kind.ends_with("_literal") => literal_value(syntax)?,
            "unit_expression" => Node::NOTHING,
            "identifier" | "self" if self.variable(syntax.name()).is_some() => {
                Node::Load(self.variable(syntax.name())?)
            }
            "identifier" | "scoped_identifier" | "generic_function" => self.path(syntax),
            "parenthesized_expression" => self.expression(operand()?),
            "reference_expression" if syntax.child("mutable_specifier").is_some() => Node::unary(
                // A copy of the bare value would not be written through.
                |m, place| {
                    Ok(if copies::is_copied(m, &place) {
                        places::temporary(m, place)
                    } else {
                        place
                    })
                },
                self.place(operand()?, true),
            ),
            "reference_expression" => self.value(operand()?),
            "field_expression" => Node::member(
                self.expression(syntax.field("value")?),
                syntax.field_name("field").into(),
            ),
            "index_expression" => read(self.place(syntax, false)),
            "await_expression" => Node::unary(Rust::await_value, self.expression(operand()?)),
            "call_expression" => self.call(syntax)?,
            "macro_invocation" => self.macro_call(syntax)?,
            "closure_expression" => self.closure(syntax)?,
            "struct_expression" => self.struct_literal(syntax)?,
            "assignment_expression" | "compound_assignment_expr" => self.assignment(syntax)?,
            "range_expression" => self.range(syntax)?,
            "array_expression" => self.array(syntax)?,
            "tuple_expression" => {
                let parts = self.values(syntax);
                Node::custom(move |m, frame| {
                    evaluate_all(m, &parts, frame).map(|parts| m.tuple(parts))
                })
            }
            "unary_expression" => {
                let operator = syntax.children().first()?.kind();
                let operand = self.value(operand()?);
                Node::custom(move |m, frame| {
                    m.eval(&operand, frame).and_then(|value| operators::unary(m, operator, value))
                })
            }
            "binary_expression" => {
                let operands =
                    [self.value(syntax.field("left")?), self.value(syntax.field("right")?)];
                match syntax.field("operator")?.kind() {
                    "&&" => Node::And(Box::new(operands)),
                    "||" => Node::Or(Box::new(operands)),
                    operator => {
                        let are_literal = ["left", "right"]
                            .map(|side| syntax.field(side).is_some_and(is_literal));
                        Node::custom(move |m, frame| {
                            let left = m.eval(&operands[0], frame)?;
                            let right = m.eval(&operands[1], frame)?;
                            let result =
                                operators::binary(m, operator, left.clone(), right.clone())?;
                            Ok(integers::checked(
                                m,
                                result,
                                [(&left, are_literal[0]), (&right, are_literal[1])],
                            ))
                        })
                    }
                }
            }
            "type_cast_expression" => {
                let site = self.site();
                let value = self.value(syntax.field("value")?);
                let ty = syntax.field("type")?.clone();
                Node::custom(move |m, frame| {
                    let value = m.eval(&value, frame)?;
                    let ty = site.ty(m, frame, &ty);
                    operators::cast(m, value, &ty)
                })
            }
            _ => return self.control(syntax),
        };
        Some(node)
    }

    pub(super) fn path(&self, syntax: &Syntax) -> Node {
        let site = self.site();
        let path = Path::read(syntax);
        let node = Node::custom(move |m, frame| {
            paths::evaluate(m, &path, site.module, &site.bindings(m, frame))
        });
        Node::at(syntax.place(), node)
    }

    /// A reference to where a value is kept or, for a temporary, the value.
    pub(super) fn place(&mut self, syntax: &Syntax, is_for_writing: bool) -> Node {
        let parts: Vec<&Syntax> = syntax.named().collect();
        match (syntax.kind(), &parts[..], self.variable(syntax.name())) {
            _ if syntax.has_error() => self.expression(syntax),
            ("identifier" | "self", _, Some(slot)) => Node::custom(move |m, frame| {
                let frame = frame.outer(slot.depth);
                let held = frame.get(slot.index);
                Ok(if places::is_lent(m, &held) {
                    held
                } else {
                    Location::Variable(frame.clone(), slot.index).into_value(m)
                })
            }),
            ("parenthesized_expression", [inner], _) => self.place(inner, is_for_writing),
            ("unary_expression", [inner], _) if syntax.text().starts_with('*') => {
                self.place(inner, is_for_writing)
            }
            ("field_expression", [object, name], _) => {
                let object = self.expression(object);
                let name = Str::from(name.name());
                Node::custom(move |m, frame| {
                    m.eval(&object, frame).and_then(|object| places::field(m, object, &name))
                })
            }
            ("index_expression", [container, key], _) => {
                let container = self.place(container, is_for_writing);
                let key = self.value(key);
                Node::custom(move |m, frame| {
                    let container = m.eval(&container, frame)?;
                    let key = m.eval(&key, frame)?;
                    places::index(m, container, key, is_for_writing)
                })
            }
            _ => self.expression(syntax),
        }
    }

    /// A place, or its value where no method may change it: the variable is neither `mut` nor lent.
    fn receiver(&mut self, syntax: &Syntax, is_for_writing: bool) -> Node {
        let place = self.place(syntax, is_for_writing);
        let fields = std::iter::successors(Some(syntax), |it| {
            it.field("value").filter(|_| it.kind() == "field_expression")
        });
        let mut path: Vec<&Syntax> = fields.collect();
        let root =
            path.pop().filter(|root| !self.is_in_model() && !self.mutable.contains(root.name()));
        let Some(root) = root.and_then(|root| self.variable(root.name())) else { return place };
        let names: Vec<String> =
            path.iter().rev().map(|it| it.field_name("field").to_owned()).collect();
        Node::custom(move |m, frame| {
            let place = m.eval(&place, frame)?;
            let mut held = frame.outer(root.depth).get(root.index);
            let mut is_lent = places::is_lent(m, &held);
            for name in &names {
                held = m.get(&held, name);
                is_lent |= places::is_lent(m, &held);
            }
            Ok(if is_lent { place } else { m.read(place) })
        })
    }

    fn assignment(&mut self, syntax: &Syntax) -> Option<Node> {
        let left = syntax.field("left")?;
        let value = self.operand(syntax.field("right")?);
        let operator =
            syntax.field("operator").map(|operator| operator.kind().trim_end_matches('='));
        match (operator, self.variable(left.name())) {
            (None, Some(slot)) => {
                return Some(Node::custom(move |m, frame| {
                    let value = m.eval(&value, frame)?;
                    let location = Location::Variable(frame.outer(slot.depth).clone(), slot.index);
                    location.write(m, value).map(|()| Value::Undefined)
                }));
            }
            _ if left.text() == "_" => return Some(value),
            _ if matches!(
                left.kind(),
                "tuple_expression" | "array_expression" | "struct_expression" | "call_expression"
            ) =>
            {
                let reason = "an assignment that destructures is not modelled".to_owned();
                return Some(Node::skipped(cause::UNMODELLED_FEATURE, reason, syntax.place()));
            }
            _ => {}
        }
        let target = self.place(left, true);
        let is_literal = syntax.field("right").is_some_and(is_literal);
        Some(Node::custom(move |m, frame| {
            let value = m.eval(&value, frame)?;
            let target = m.eval(&target, frame)?;
            let value = m.read(value);
            let Some(operator) = operator else {
                return places::assign(m, &target, value).map(|()| Value::Undefined);
            };
            let old = m.read(target.clone());
            let result = operators::binary(m, operator, old.clone(), value.clone())?;
            let result = integers::checked(m, result, [(&old, false), (&value, is_literal)]);
            places::assign(m, &target, result).map(|()| Value::Undefined)
        }))
    }

    fn call(&mut self, syntax: &Syntax) -> Option<Node> {
        let callee = syntax.field("function")?;
        let method = callee
            .field("function")
            .filter(|_| callee.kind() == "generic_function")
            .unwrap_or(callee);
        let is_method = method.kind() == "field_expression";
        let word = method.field_name("field");
        let is_writing =
            word.ends_with("_mut") || WRITING.iter().any(|start| word.starts_with(start));
        let target = if is_method {
            self.receiver(method.field("value")?, is_writing)
        } else {
            self.expression(callee)
        };
        let site = self.site();
        let types = callee.type_arguments();
        let arguments = self.values(syntax.field("arguments")?);
        let name = method.field("field").filter(|_| is_method).cloned();
        let place = name.as_ref().unwrap_or(syntax).place();
        Some(Node::custom(move |m, frame| {
            let target = m.eval(&target, frame)?;
            let values = evaluate_all(m, &arguments, frame)?;
            if place.is_some() {
                m.go_to(place);
            }
            let Some(name) = &name else { return calls::call(m, &target, values) };
            let types: Vec<Ty> = types.iter().map(|ty| site.ty(m, frame, ty)).collect();
            call_method(m, target, name.name(), values, &types)
        }))
    }

    fn closure(&mut self, syntax: &Syntax) -> Option<Node> {
        let parameters = syntax.field("parameters")?.children().iter();
        let parameters: Vec<Syntax> = parameters
            .filter(|node| !matches!(node.kind(), "|" | ",") && !node.is_comment())
            .cloned()
            .collect();
        let body = syntax.field("body")?;
        Some(self.capturing(syntax, |own| {
            own.function_value(parameters, body, syntax.field("return_type"))
        }))
    }

    /// With `move`, a closure or block has its own copy of each variable that it names.
    pub(super) fn capturing(
        &mut self,
        syntax: &Syntax,
        lower: impl FnOnce(&mut Self) -> Node,
    ) -> Node {
        if syntax.child("move").is_none() {
            return lower(self);
        }
        let words = syntax.text().split(|c: char| !c.is_alphanumeric() && c != '_');
        let names: std::collections::BTreeSet<&str> = words.collect();
        let (slots, body) = self.framed(|own| {
            let mut steps = Vec::new();
            for name in names {
                let Some(outer) = own.variable(name) else { continue };
                steps.push(Node::store(own.declare(name), own.copied(Node::Load(outer))));
            }
            steps.push(lower(own));
            Node::sequence(steps)
        });
        Node::Scope(slots, Box::new(body))
    }

    pub(super) fn function_value(
        &mut self,
        parameters: Vec<Syntax>,
        body: &Syntax,
        result: Option<&Syntax>,
    ) -> Node {
        let (slots, body) = self.framed(|own| own.body(&parameters, Some(body), result));
        let code = std::cell::Cell::new(Some(Code { slots, body }));
        let signature = Signature { parameters, module: self.module, depth: self.site().depth };
        let function =
            Function::new(signature, move || code.take().expect("a body is asked for once"));
        Node::custom(move |m, frame| {
            Ok(m.allocate(None, Kind::Closure(function.clone(), frame.clone())).into())
        })
    }

    fn struct_literal(&mut self, syntax: &Syntax) -> Option<Node> {
        let site = self.site();
        let path = Path::read(syntax.field("name")?);
        let place = syntax.place();
        let mut names = Vec::new();
        let mut nodes = Vec::new();
        let mut base = None;
        for (_, field) in self.members(syntax.field("body")?) {
            let value = self.operand(field.named().next_back()?);
            match field.kind() {
                "base_field_initializer" => base = Some(read(value)),
                _ => {
                    names.push(Str::from(
                        field.field("field").or(field.child("identifier"))?.name(),
                    ));
                    nodes.push(value);
                }
            }
        }
        Some(Node::custom(move |m, frame| {
            let mut fields: Vec<_> =
                names.iter().cloned().zip(evaluate_all(m, &nodes, frame)?).collect();
            let (ty, position) = paths::variant(m, &path, site.module, &site.bindings(m, frame));
            let (Some(item), Some(position)) = (ty.declared(), position) else {
                let name = if let Ty::Unmodelled(name, _) = &ty {
                    name.clone()
                } else {
                    path.names().join("::")
                };
                let maker = paths::unmodelled_path(m, &name, false);
                let values: Vec<Value> = fields.into_iter().map(|(_, value)| value).collect();
                return unmodelled::call(m, &maker, &values);
            };
            if let Some(base) = &base {
                let base = m.eval(base, frame).and_then(|base| coerce::coerce(m, base, &ty))?;
                for field in &item.variants[position].fields {
                    if !names.iter().any(|name| name.as_str() == field.name) {
                        fields.push((
                            field.name.as_str().into(),
                            copies::copy(m, m.get(&base, &field.name))?,
                        ));
                    }
                }
            }
            if place.is_some() {
                m.go_to(place);
            }
            calls::construct(m, &ty, position, fields)
        }))
    }

    fn array(&mut self, syntax: &Syntax) -> Option<Node> {
        let items = self.values(syntax);
        let is_repeated = syntax.field("length").is_some();
        Some(Node::custom(move |m, frame| {
            let items = evaluate_all(m, &items, frame)?;
            let items = match &items[..] {
                _ if !is_repeated => items,
                [item, Value::Int(count @ 0..=1024)] => {
                    (0..*count).map(|_| copies::clone(m, item)).collect::<Result<_, _>>()?
                }
                _ => return Ok(m.unmodelled("an array of this length")),
            };
            Ok(m.allocate(Class::Array.parent(), Kind::List(items)).into())
        }))
    }

    fn range(&mut self, syntax: &Syntax) -> Option<Node> {
        let dots = syntax.children().iter().position(|child| child.kind().starts_with(".."))?;
        let further = i64::from(syntax.children()[dots].kind() != "..");
        let (before, after) = syntax.children().split_at(dots);
        let bound = |side: &[Syntax]| {
            side.iter().find(|node| node.is_named() && !node.is_comment()).cloned()
        };
        let from = bound(before).map_or(Node::Constant(Value::Int(0)), |from| self.value(&from));
        let to = bound(after).map_or(Node::NOTHING, |to| self.value(&to));
        Some(Node::custom(move |m, frame| {
            Ok(match (m.eval(&from, frame)?, m.eval(&to, frame)?) {
                (Value::Int(from), Value::Int(to)) => {
                    m.new_special(Special::Range(from, Some(to.saturating_add(further))))
                }
                (Value::Int(from), Value::Undefined) => m.new_special(Special::Range(from, None)),
                (Value::Int(_), other) | (other, _) => {
                    m.unknown_from(&other, Type::Any, "this range")
                }
            })
        }))
    }
}

fn integer_suffix(literal: &Syntax) -> Option<&str> {
    Some(&literal.text()[literal.text().find(['i', 'u'])?..])
}

/// Whether it is made of integers without a suffix. The compiler refuses those that overflow.
fn is_literal(syntax: &Syntax) -> bool {
    match syntax.kind() {
        "integer_literal" => integer_suffix(syntax).is_none(),
        "binary_expression" | "unary_expression" | "parenthesized_expression" => {
            syntax.named().rev().all(is_literal)
        }
        _ => false,
    }
}

fn literal_value(syntax: &Syntax) -> Option<Node> {
    let value = literal::value(syntax.text())?;
    let ty = match value {
        Value::Float(number) if syntax.text().ends_with("f32") => {
            return Some(Node::custom(move |m, _| Ok(floats::single(m, number))));
        }
        Value::Str(_) if syntax.kind() == "char_literal" => TextType::Character,
        Value::Str(_) if syntax.text().starts_with('b') => TextType::Bytes,
        _ => return Some(Node::Constant(value)),
    };
    Some(Node::custom(move |m, _| Ok(text_types::typed(m, value.clone(), ty))))
}
