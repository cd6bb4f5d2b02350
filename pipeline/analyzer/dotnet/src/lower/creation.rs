//! Lowers the making of objects and collections.

use std::rc::Rc;

use super::assignments::{set_item, set_member};
use super::calls::ArgumentList;
use super::{Lowerer, load};
use crate::builtins::ordering;
use crate::engine::{Argument, Arguments, Flow, Frame, Place, Slot, Str, Value};
use crate::project::types::{Node, Ty};
use crate::runtime;
use crate::runtime::{Invocation, Machine, Net};
use crate::syntax::names::Path;
use crate::syntax::tree::Syntax;

/// A collection expression's list, which is as unordered as what is spread into it.
fn collect(m: &mut Machine, frame: &Rc<Frame>, elements: &[Argument<Net>]) -> Flow {
    let mut items = Vec::new();
    let mut doubt = None;
    for element in elements {
        if let Argument::Spread(source) = element {
            let source = m.eval(source, frame)?;
            doubt = doubt.or(ordering::doubt(m, &source));
            items.extend(m.items(&source)?);
        } else if let Argument::Plain(item) = element {
            items.push(m.eval(item, frame)?);
        }
    }
    let list = runtime::list(m, items);
    ordering::mark(m, &list, doubt);
    Ok(list)
}

impl Lowerer {
    /// None when the node makes nothing.
    pub fn creation(&mut self, node: &Syntax) -> Option<Node> {
        let initializer = node.child("initializer_expression");
        Some(match node.kind() {
            "object_creation_expression" | "implicit_object_creation_expression" => {
                let arguments = self.arguments(node.child("argument_list"));
                let written = self.written_construction(node.child("argument_list"));
                let object = self.temporary();
                let place = node.place();
                let fill = self.fill(initializer, object);
                let create = Rc::new(move |m: &mut Machine, frame: &Rc<Frame>, ty: &Ty| {
                    let created = arguments.call(m, frame, place, |m, arguments| {
                        runtime::construct_as_written(m, ty, arguments, Some(written.clone()))
                    })?;
                    m.store(frame, object, created.clone());
                    m.eval(&fill, frame).map(|_| created)
                });
                match node.field("type").map(|ty| self.late(self.ty(Some(ty)))) {
                    Some(ty) => Node::custom(move |m, frame| create(m, frame, &ty.get(m, frame))),
                    None => Node::custom(move |m, frame| {
                        Ok(runtime::awaiting_type(m, create.clone(), frame.clone()))
                    }),
                }
            }
            "array_creation_expression" if initializer.is_none() => {
                let length = self.operand(node.field("type")?.field("rank")?.first());
                self.typed(runtime::new_array, length, self.ty(node.field("type")))
            }
            "array_creation_expression" | "implicit_array_creation_expression" => {
                let items = self.operand(initializer);
                let evident = self.evident_type(node);
                self.typed(
                    runtime::convert,
                    items,
                    evident.unwrap_or_else(|| self.ty(node.field("type"))),
                )
            }
            "collection_expression" | "initializer_expression" => {
                let element = |element: Syntax| match element.child("spread_element") {
                    Some(spread) => Argument::Spread(self.operand(spread.first())),
                    // `..x` may also be parsed as a range.
                    None if element.text().starts_with("..") => Argument::Spread(self.operand(
                        element.own_descendants("range_expression").first().and_then(Syntax::first),
                    )),
                    None => Argument::Plain(self.expression(&element)),
                };
                let elements: Vec<_> = node.children().map(element).collect();
                Node::custom(move |m, frame| collect(m, frame, &elements))
            }
            "anonymous_object_creation_expression" => {
                let mut fields = Vec::new();
                let mut name = None;
                let tokens: Vec<Syntax> =
                    node.tokens().filter(|token| token.is_named() || token.text() == "=").collect();
                for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_named()) {
                    if tokens.get(at + 1).is_some_and(|next| !next.is_named()) {
                        name = Some(token.word().to_owned());
                    } else if token.kind() == "assignment_expression" && name.is_none() {
                        fields.push((
                            token.field("left")?.word().into(),
                            self.operand(token.field("right")),
                        ));
                    } else {
                        fields.push((
                            name.take().or_else(|| Path::of(token)?.names.pop())?.into(),
                            self.expression(token),
                        ));
                    }
                }
                self.record("Anonymous", fields)
            }
            "tuple_expression" => {
                let mut fields = Vec::new();
                for (at, part) in node.children().enumerate() {
                    let key = Str::from(format!("Item{}", at + 1));
                    let alias = part
                        .field("name")
                        .map(|name| name.word().to_owned())
                        .or_else(|| Path::of(&part.first()?)?.names.pop());
                    let alias = alias.filter(|alias| {
                        alias.strip_prefix("Item").is_none_or(|rest| rest.parse::<u8>().is_err())
                    });
                    fields.push((key.clone(), self.expression(&part)));
                    fields.extend(
                        alias.map(|alias| (alias.into(), Node::Constant(Value::Symbol(key)))),
                    );
                }
                self.record("ValueTuple", fields)
            }
            "with_expression" => {
                let copy = self.temporary();
                let mut steps = vec![Node::store(
                    copy,
                    Node::unary(runtime::copy, self.operand(node.tokens().next())),
                )];
                for change in node.all("with_initializer") {
                    steps.push(set_member(
                        copy,
                        change.first()?.word().into(),
                        None,
                        self.operand(change.after("=")),
                    ));
                }
                steps.push(Node::Load(copy));
                Node::sequence(steps)
            }
            _ => return None,
        })
    }

    pub fn record(&self, type_name: &'static str, fields: Vec<(Str, Node)>) -> Node {
        Node::custom(move |m, frame| {
            let fields = fields
                .iter()
                .map(|(name, value)| Ok((name.clone(), m.eval(value, frame)?)))
                .collect::<Flow<_>>()?;
            Ok(runtime::record(m, type_name, fields))
        })
    }

    /// An object or collection initializer.
    fn fill(&mut self, initializer: Option<Syntax>, object: Slot) -> Node {
        let entries = initializer.iter().flat_map(Syntax::children);
        Node::sequence(
            entries
                .map(|entry| self.nested(&entry, |lowerer| lowerer.fill_entry(&entry, object)))
                .collect(),
        )
    }

    fn fill_entry(&mut self, entry: &Syntax, object: Slot) -> Node {
        let (Some(target), Some(value), "assignment_expression") =
            (entry.field("left"), entry.field("right"), entry.kind())
        else {
            let parts = if entry.kind() == "initializer_expression" {
                entry.children().collect()
            } else {
                vec![entry.clone()]
            };
            let values = parts.iter().map(|part| Argument::Plain(self.expression(part))).collect();
            let arguments = ArgumentList { values, afterwards: Vec::new() };
            return Node::custom(move |m, frame| {
                let add = |m: &mut Machine, added: Arguments| {
                    runtime::call_instance(
                        m,
                        Invocation::new("Add", load(frame, object), added.positional),
                    )
                };
                arguments.call(m, frame, Place::NONE, add)
            });
        };
        let key = (target.kind() != "identifier").then(|| self.operand(target.first()));
        if value.kind() == "initializer_expression" {
            let inner = self.temporary();
            let current = match key {
                Some(key) => Node::binary(runtime::get_item, Node::Load(object), key),
                None => Node::member(Node::Load(object), target.word().into()),
            };
            return Node::sequence(vec![
                Node::store(inner, current),
                self.fill(Some(value), inner),
            ]);
        }
        let value = self.expression(&value);
        match key {
            Some(key) => set_item(object, key, value),
            None => set_member(object, target.word().into(), None, value),
        }
    }
}
