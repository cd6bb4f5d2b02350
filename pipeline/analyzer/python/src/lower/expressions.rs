//! Expressions.

use ruff_python_ast::{self as ast, CmpOp, Expr};

use super::comprehensions::Comprehension;
use super::scope::ScopeKind;
use super::{Lowerer, NAMESPACE, NONE, and, balanced, or};
use crate::builtins::format::TextBuilder;
use crate::builtins::{dicts, format, lists};
use crate::engine::{Argument, Callee, Flow, Slot, Str, Value};
use crate::runtime::objects::{ELLIPSIS, LIST, SET, TUPLE};
use crate::runtime::operators::Operator;
use crate::runtime::{Python, compare, objects, operators, subscripts, tasks, variables};
use crate::{M, Node};

enum Piece {
    Text(Str),
    Field(Node, Option<char>, Option<Node>),
}

impl Lowerer<'_> {
    pub(super) fn expression(&mut self, expression: &Expr) -> Node {
        self.nested(expression, |l| l.lower_expression(expression))
    }

    fn lower_expression(&mut self, expression: &Expr) -> Node {
        match expression {
            Expr::Name(name) => self.load(&name.id),
            Expr::StringLiteral(literal) => Node::constant(self.text(literal.value.to_str())),
            Expr::BooleanLiteral(literal) => Node::constant(literal.value),
            Expr::NoneLiteral(_) => NONE,
            Expr::EllipsisLiteral(_) => Node::constant(ELLIPSIS),
            Expr::NumberLiteral(literal) => match &literal.value {
                ast::Number::Int(number) => match number.as_i64() {
                    Some(number) => Node::Constant(Value::Int(number)),
                    None => Node::custom(|m, _| Ok(operators::large_integer(m))),
                },
                ast::Number::Float(number) => Node::Constant(Value::Float(*number)),
                ast::Number::Complex { .. } => self.unsupported("a complex number", literal),
            },
            Expr::BytesLiteral(literal) => {
                let bytes = Str::from(literal.value.bytes().map(char::from).collect::<String>());
                Node::custom(move |m, _| Ok(objects::new_bytes(m, bytes.clone())))
            }
            Expr::FString(literal) => {
                let mut pieces = Vec::new();
                for part in &literal.value {
                    match part {
                        ast::FStringPart::Literal(text) => {
                            pieces.push(Piece::Text((*text.value).into()))
                        }
                        ast::FStringPart::FString(text) => self.pieces(&text.elements, &mut pieces),
                    }
                }
                formatted(pieces)
            }
            Expr::Attribute(attribute) => {
                Node::member(self.expression(&attribute.value), self.key(&attribute.attr))
            }
            Expr::Subscript(subscript) => Node::binary(
                subscripts::get,
                self.expression(&subscript.value),
                self.expression(&subscript.slice),
            ),
            Expr::Slice(slice) => {
                let parts = [&slice.lower, &slice.upper, &slice.step]
                    .map(|part| self.optional(part.as_deref()));
                Node::custom(move |m, frame| {
                    let parts = [
                        m.eval(&parts[0], frame)?,
                        m.eval(&parts[1], frame)?,
                        m.eval(&parts[2], frame)?,
                    ];
                    Ok(subscripts::new_slice(m, parts))
                })
            }
            Expr::Call(call) => self.call(call),
            Expr::List(list) => {
                self.collection(&list.elts, |m, items| Ok(objects::new_sequence(m, LIST, items)))
            }
            Expr::Tuple(tuple) => {
                self.collection(&tuple.elts, |m, items| Ok(objects::new_sequence(m, TUPLE, items)))
            }
            Expr::Set(set) => self.collection(&set.elts, |m, items| dicts::new_set(m, SET, items)),
            Expr::Dict(dict) => self.dictionary(dict),
            Expr::BoolOp(operation) => {
                let operands =
                    operation.values.iter().map(|operand| self.expression(operand)).collect();
                balanced(operands, if operation.op.is_and() { and } else { or })
            }
            Expr::BinOp(operation) => {
                let left = self.expression(&operation.left);
                let right = self.expression(&operation.right);
                let operator = operator(operation.op);
                Node::custom(move |m, frame| {
                    let left = m.eval(&left, frame)?;
                    let right = m.eval(&right, frame)?;
                    operators::binary(m, operator, left, right)
                })
            }
            Expr::UnaryOp(operation) => {
                let apply: fn(&mut M, Value) -> Flow = match operation.op {
                    ast::UnaryOp::Not => M::negate,
                    ast::UnaryOp::USub => |m, value| operators::unary(m, "__neg__", value),
                    ast::UnaryOp::UAdd => |m, value| operators::unary(m, "__pos__", value),
                    ast::UnaryOp::Invert => |m, value| operators::unary(m, "__invert__", value),
                };
                Node::unary(apply, self.expression(&operation.operand))
            }
            Expr::Compare(comparison) => self.comparison(comparison),
            Expr::If(choice) => {
                let test = self.expression(&choice.test);
                Node::branch(test, self.expression(&choice.body), self.expression(&choice.orelse))
            }
            Expr::Named(named) => {
                let value = self.expression(&named.value);
                self.assign(&named.target, value)
            }
            Expr::Lambda(lambda) => self.lambda(lambda),
            Expr::ListComp(it) => {
                self.comprehension(Comprehension::List, &it.generators, None, &it.elt)
            }
            Expr::SetComp(it) => {
                self.comprehension(Comprehension::Set, &it.generators, None, &it.elt)
            }
            Expr::Generator(it) => {
                self.comprehension(Comprehension::Generator, &it.generators, None, &it.elt)
            }
            Expr::DictComp(it) if it.key.is_some() => self.comprehension(
                Comprehension::Dict,
                &it.generators,
                it.key.as_deref(),
                &it.value,
            ),
            Expr::Await(awaited) => {
                Node::unary(tasks::await_value, self.expression(&awaited.value))
            }
            Expr::Yield(_) | Expr::YieldFrom(_) => self.yielding(expression, false),
            Expr::DictComp(_) | Expr::Starred(_) | Expr::TString(_) | Expr::IpyEscapeCommand(_) => {
                self.unsupported("this kind of expression", expression)
            }
        }
    }

    /// Short literals are mostly keys.
    fn text(&self, text: &str) -> Str {
        if text.len() <= 24 { self.intern(text) } else { text.into() }
    }

    fn pieces(&mut self, elements: &ast::InterpolatedStringElements, pieces: &mut Vec<Piece>) {
        for element in elements {
            match element {
                ast::InterpolatedStringElement::Literal(text) => {
                    pieces.push(Piece::Text((*text.value).into()))
                }
                ast::InterpolatedStringElement::Interpolation(field) => {
                    let mut conversion = field.conversion.to_char();
                    if let Some(shown) = &field.debug_text {
                        pieces.push(Piece::Text(shown.as_str().into()));
                        conversion = conversion.or(field.format_spec.is_none().then_some('r'));
                    }
                    let specification = field.format_spec.as_deref().map(|specification| {
                        self.nested(specification, |l| {
                            let mut inner = Vec::new();
                            l.pieces(&specification.elements, &mut inner);
                            formatted(inner)
                        })
                    });
                    pieces.push(Piece::Field(
                        self.expression(&field.expression),
                        conversion,
                        specification,
                    ));
                }
            }
        }
    }

    fn positional(&mut self, expression: &Expr) -> Argument<Python> {
        match expression {
            Expr::Starred(starred) => Argument::Spread(self.expression(&starred.value)),
            _ => Argument::Plain(self.expression(expression)),
        }
    }

    pub(super) fn arguments(&mut self, arguments: &ast::Arguments) -> Vec<Argument<Python>> {
        let mut lowered: Vec<_> =
            arguments.args.iter().map(|argument| self.positional(argument)).collect();
        for keyword in &arguments.keywords {
            let value = self.expression(&keyword.value);
            lowered.push(match &keyword.arg {
                Some(name) => Argument::Named(self.intern(name), value),
                None => Argument::SpreadNamed(Node::unary(dicts::as_keywords, value)),
            });
        }
        lowered
    }

    fn call(&mut self, call: &ast::ExprCall) -> Node {
        let mut arguments = self.arguments(&call.arguments);
        let callee = match &*call.func {
            Expr::Attribute(method) => {
                Callee::Method(self.expression(&method.value), self.key(&method.attr))
            }
            function => {
                // These built-ins look at their caller's variables.
                match (function.as_name_expr().map(|name| name.id.as_str()), arguments.len()) {
                    (Some("globals"), 0) => {
                        return Node::unary(variables::as_dictionary, self.module());
                    }
                    (Some("locals" | "vars"), 0) => return self.locals(),
                    (Some("eval" | "exec"), 1) => {
                        let globals = Node::unary(variables::as_dictionary, self.module());
                        arguments.extend([globals, self.locals()].map(Argument::Plain));
                    }
                    (Some("dir"), 0) => {
                        arguments.push(Argument::Named(self.intern("_scope"), self.locals()))
                    }
                    (Some("super"), 0) => {
                        let slots =
                            self.scope.method_slots().into_iter().flat_map(<[Slot; 2]>::from);
                        arguments.extend(slots.map(|slot| Argument::Plain(Node::Load(slot))));
                    }
                    _ => {}
                }
                Callee::Function(self.expression(function))
            }
        };
        Node::call(callee, arguments, self.place(call))
    }

    fn locals(&self) -> Node {
        if !matches!(self.scope.kind, ScopeKind::Function | ScopeKind::Annotation) {
            return Node::unary(
                variables::as_dictionary,
                Node::Load(Slot { depth: 0, index: NAMESPACE }),
            );
        }
        let slots: Vec<_> = self
            .scope
            .variables()
            .into_iter()
            .map(|(name, slot)| (self.intern(name), slot))
            .collect();
        Node::custom(move |m, frame| {
            let values = slots.iter().map(|(name, slot)| (name.clone(), m.heap.load(frame, *slot)));
            let values: Vec<_> =
                values.filter(|(_, value)| !matches!(value, Value::Undefined)).collect();
            Ok(objects::new_record(m, values))
        })
    }

    fn collection(&mut self, elements: &[Expr], build: fn(&mut M, Vec<Value>) -> Flow) -> Node {
        let lower = |element: &Expr| match element {
            Expr::Starred(starred) => (self.expression(&starred.value), true),
            _ => (self.expression(element), false),
        };
        let elements: Vec<_> = elements.iter().map(lower).collect();
        Node::custom(move |m, frame| {
            let mut items = Vec::with_capacity(elements.len());
            let mut spread = Vec::new();
            for (element, is_starred) in &elements {
                let value = m.eval(element, frame)?;
                if *is_starred {
                    items.extend(m.items(&value)?);
                    spread.push(value);
                } else {
                    items.push(value);
                }
            }
            m.reserve_items(items.len())?;
            let collection = build(m, items)?;
            spread.iter().for_each(|source| lists::inherit_order(m, &collection, source));
            Ok(collection)
        })
    }

    fn dictionary(&mut self, dict: &ast::ExprDict) -> Node {
        let entries: Vec<_> = (dict.items.iter())
            .map(|item| {
                (item.key.as_ref().map(|key| self.expression(key)), self.expression(&item.value))
            })
            .collect();
        let build = Node::custom(move |m, frame| {
            let dict = objects::new_dict(m, entries.len());
            m.spend(entries.len())?;
            for (key, value) in &entries {
                match key {
                    Some(key) => {
                        let key = m.eval(key, frame)?;
                        let value = m.eval(value, frame)?;
                        dicts::store(m, dict, key, value)?;
                    }
                    None => {
                        let other = m.eval(value, frame)?;
                        dicts::update(m, dict, other)?;
                    }
                }
            }
            Ok(dict.into())
        });
        Node::at(self.place(dict), build)
    }

    fn comparison(&mut self, comparison: &ast::ExprCompare) -> Node {
        let mut left = self.expression(&comparison.left);
        if let ([operator @ (CmpOp::In | CmpOp::NotIn)], [Expr::Tuple(options)]) =
            (&*comparison.ops, &*comparison.comparators)
            && !options.iter().any(Expr::is_starred_expr)
        {
            let options: Vec<Node> = options.iter().map(|option| self.expression(option)).collect();
            let test = Node::custom(move |m, frame| {
                let item = m.eval(&left, frame)?;
                let options =
                    options.iter().map(|option| m.eval(option, frame)).collect::<Flow<_>>()?;
                compare::is_among(m, &item, options)
            });
            return if *operator == CmpOp::In { test } else { Node::unary(M::negate, test) };
        }
        let mut tests = Vec::new();
        for (at, (operator, right)) in
            comparison.ops.iter().zip(&comparison.comparators).enumerate()
        {
            let mut right = self.expression(right);
            let mut next = NONE;
            if at + 1 < comparison.ops.len() {
                let held = self.scope.temporary();
                right = Node::store(held, right);
                next = Node::Load(held);
            }
            tests.push(Node::binary(
                comparator(*operator),
                std::mem::replace(&mut left, next),
                right,
            ));
        }
        balanced(tests, and)
    }
}

fn formatted(pieces: Vec<Piece>) -> Node {
    Node::custom(move |m, frame| {
        let mut text = TextBuilder::default();
        for piece in &pieces {
            let part = match piece {
                Piece::Text(literal) => literal.clone().into(),
                Piece::Field(value, conversion, specification) => {
                    let value = m.eval(value, frame)?;
                    let specification =
                        specification.as_ref().map(|node| m.eval(node, frame)).transpose()?;
                    format::field(m, value, *conversion, specification)?
                }
            };
            text.push(m, &part)?;
        }
        Ok(text.finish())
    })
}

pub(super) fn operator(operator: ast::Operator) -> Operator {
    match operator {
        ast::Operator::Add => Operator::Add,
        ast::Operator::Sub => Operator::Subtract,
        ast::Operator::Mult => Operator::Multiply,
        ast::Operator::MatMult => Operator::MatrixMultiply,
        ast::Operator::Div => Operator::Divide,
        ast::Operator::Mod => Operator::Remainder,
        ast::Operator::Pow => Operator::Power,
        ast::Operator::LShift => Operator::ShiftLeft,
        ast::Operator::RShift => Operator::ShiftRight,
        ast::Operator::BitOr => Operator::Or,
        ast::Operator::BitXor => Operator::Xor,
        ast::Operator::BitAnd => Operator::And,
        ast::Operator::FloorDiv => Operator::FloorDivide,
    }
}

fn comparator(operator: CmpOp) -> fn(&mut M, Value, Value) -> Flow {
    use compare::Order;
    match operator {
        CmpOp::Eq => compare::equal,
        CmpOp::NotEq => compare::unequal,
        CmpOp::Lt => |m, a, b| compare::order(m, Order::Less, a, b),
        CmpOp::LtE => |m, a, b| compare::order(m, Order::LessOrEqual, a, b),
        CmpOp::Gt => |m, a, b| compare::order(m, Order::Greater, a, b),
        CmpOp::GtE => |m, a, b| compare::order(m, Order::GreaterOrEqual, a, b),
        CmpOp::Is => compare::same_object,
        CmpOp::IsNot => |m, a, b| compare::same_object(m, a, b).and_then(|answer| m.negate(answer)),
        CmpOp::In => |m, item, container| compare::contains(m, container, item),
        CmpOp::NotIn => |m, item, container| {
            compare::contains(m, container, item).and_then(|answer| m.negate(answer))
        },
    }
}
