//! Lowers calls and the making of objects and collections.

use std::rc::Rc;

use super::assignments::{set_item, set_member};
use super::expressions::Holder;
use super::lowerer::{LateType, Lowerer, load};
use super::names::{Path, simple_name};
use super::syntax::Syntax;
use crate::engine::{Argument, Arguments, Flow, Frame, Place, Slot, Str, Value};
use crate::model::{Node, Ty};
use crate::runtime::{self, Invocation, Machine, Net, Written, ordering};

#[derive(Default)]
struct ArgumentList {
    values: Vec<Argument<Net>>,
    /// Copies `out` and `ref` arguments back after the call.
    afterwards: Vec<Node>,
}

impl ArgumentList {
    fn call(
        &self,
        m: &mut Machine,
        frame: &Rc<Frame>,
        place: Place,
        run: impl FnOnce(&mut Machine, Arguments) -> Flow,
    ) -> Flow {
        let mut arguments = Arguments::default();
        m.eval_arguments(&self.values, frame, &mut arguments)?;
        if place.is_some() {
            m.place = place;
        }
        let result = run(m, arguments)?;
        self.afterwards.iter().try_for_each(|step| m.eval(step, frame).map(drop))?;
        Ok(result)
    }
}

/// A collection expression's list, which is as unordered as what is spread into it.
fn collect(m: &mut Machine, frame: &Rc<Frame>, elements: &[Argument<Net>]) -> Flow {
    let (mut items, mut doubt) = (Vec::new(), None);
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
    fn arguments(&mut self, list: Option<Syntax>) -> ArgumentList {
        let mut lowered = ArgumentList::default();
        for argument in list.iter().flat_map(Syntax::children) {
            let value = match argument.children().last() {
                _ if argument.kind() == "ERROR" => self.unsupported(&argument),
                Some(target) if argument.has("out") || argument.has("ref") => {
                    let slot = self.temporary();
                    let start =
                        if argument.has("ref") { self.expression(&target) } else { Node::Constant(Value::Null) };
                    lowered.afterwards.push(self.assign(&target, Node::Load(slot)));
                    let reference = Node::custom(move |m, frame| Ok(runtime::reference_to_slot(m, frame, slot.index)));
                    Node::sequence(vec![Node::store(slot, start), reference])
                }
                value => self.operand(value),
            };
            lowered.values.push(match argument.field("name") {
                Some(name) => Argument::Named(name.word().into(), value),
                None => Argument::Plain(value),
            });
        }
        lowered
    }

    pub fn invocation(&mut self, node: &Syntax, is_result_used: bool) -> Node {
        let Some(function) = node.field("function") else { return self.unsupported(node) };
        let is_access =
            matches!(function.kind(), "member_access_expression" | "member_binding_expression" | "qualified_name");
        let is_name = matches!(function.kind(), "identifier" | "generic_name");
        let named = function.field("name").filter(|_| is_access).unwrap_or(function.clone());
        let (mut name, place): (Str, _) =
            (if is_access || is_name { simple_name(&named) } else { String::new() }.into(), named.place());
        if is_name && *name == *"nameof" {
            let subject = node.field("arguments").and_then(|list| Path::of(&list.first()?.first()?)?.names.pop());
            return subject.map_or_else(|| self.unsupported(node), Node::constant);
        }
        let types = named.all("type_argument_list").flat_map(|list| list.children());
        let types: Vec<LateType> = types.map(|ty| self.late(self.ty(Some(ty)))).collect();
        let mut base = None;
        let holder = if is_access && function.field("expression").is_some_and(|before| before.text() == "base") {
            base = self
                .scope
                .owner
                .and_then(|id| self.program.base_class(&self.program.open_type(id)))
                .or(Some(Ty::external("Object")));
            Holder::Value(self.this())
        } else if is_access {
            self.holder(&function, &name)
        } else if !is_name || self.variable(&name).is_some() {
            name = "Invoke".into();
            Holder::Value(self.expression(&function))
        } else if let Some((holder, member)) = self.implicit_holder(&name) {
            name = member;
            holder
        } else if self.scope.owner.is_some() {
            // It may be inherited from a library's class.
            Holder::Value(self.this())
        } else {
            Holder::Value(self.unknown_name(&name, place))
        };
        let (owner, receiver) = match holder {
            Holder::Type(ty) => (Some(self.late(ty)), Node::NOTHING),
            Holder::Value(receiver) => (None, receiver),
        };
        // From a static method, a name with static and instance overloads has no `this` to go by.
        let enclosing = self.scope.owner.filter(|_| is_name && *name != *"Invoke").map(|id| self.program.open_type(id));
        let receiver_type = if is_access {
            function.field("expression").and_then(|before| self.evident_type(&before))
        } else {
            enclosing.clone()
        };
        let positional = node
            .field("arguments")
            .into_iter()
            .flat_map(|list| list.children())
            .filter(|argument| argument.field("name").is_none());
        let argument_types = positional.map(|argument| self.evident_type(&argument)).collect();
        let written = Rc::new(Written { receiver: receiver_type, arguments: argument_types, is_result_used });
        let (base, enclosing) = (base.map(|ty| self.late(ty)), enclosing.map(|ty| self.late(ty)));
        let arguments = self.arguments(node.field("arguments"));
        Node::custom(move |m, frame| {
            let this = m.eval(&receiver, frame)?;
            arguments.call(m, frame, place, |m, arguments| {
                let types = types.iter().map(|ty| ty.get(m, frame)).collect();
                let enclosing = enclosing.as_ref().filter(|_| this.is_nullish());
                let call = Invocation {
                    name: name.clone(),
                    types,
                    arguments: Arguments { this, ..arguments },
                    written: Some(written.clone()),
                };
                match owner.as_ref().or(base.as_ref()).or(enclosing) {
                    Some(ty) => runtime::call_static(m, &ty.get(m, frame), call),
                    None => runtime::call_instance(m, call),
                }
            })
        })
    }

    /// What a constructor does before its body: another constructor, or the field initializers and the base's.
    pub fn initialize(&mut self, arguments: Option<Syntax>, is_chained: bool) -> Node {
        let (this, arguments) = (self.slot_of("this"), self.arguments(arguments));
        let ty = self.late(self.scope.owner.map_or_else(Ty::inferred, |id| self.program.open_type(id)));
        Node::custom(move |m, frame| {
            arguments.call(m, frame, Place::NONE, |m, arguments| {
                let (ty, arguments) = (ty.get(m, frame), Arguments { this: load(frame, this), ..arguments });
                if is_chained {
                    runtime::run_constructor(m, &ty, arguments)
                } else {
                    runtime::initialize(m, &ty, arguments)
                }
            })
        })
    }

    /// None when the node makes nothing.
    pub fn creation(&mut self, node: &Syntax) -> Option<Node> {
        let initializer = node.child("initializer_expression");
        Some(match node.kind() {
            "object_creation_expression" | "implicit_object_creation_expression" => {
                let (arguments, object, place) =
                    (self.arguments(node.child("argument_list")), self.temporary(), node.place());
                let fill = self.fill(initializer, object);
                let create = Rc::new(move |m: &mut Machine, frame: &Rc<Frame>, ty: &Ty| {
                    let created =
                        arguments.call(m, frame, place, |m, arguments| runtime::construct(m, ty, arguments))?;
                    m.store(frame, object, created.clone());
                    m.eval(&fill, frame).map(|_| created)
                });
                match node.field("type").map(|ty| self.late(self.ty(Some(ty)))) {
                    Some(ty) => Node::custom(move |m, frame| create(m, frame, &ty.get(m, frame))),
                    None => Node::custom(move |m, frame| Ok(runtime::awaiting_type(m, create.clone(), frame.clone()))),
                }
            }
            "array_creation_expression" if initializer.is_none() => {
                let length = self.operand(node.field("type")?.field("rank")?.first());
                self.typed(runtime::new_array, length, self.ty(node.field("type")))
            }
            "array_creation_expression" | "implicit_array_creation_expression" => {
                let items = self.operand(initializer);
                self.typed(runtime::convert, items, self.ty(node.field("type")))
            }
            "collection_expression" | "initializer_expression" => {
                let element = |element: Syntax| match element.child("spread_element") {
                    Some(spread) => Argument::Spread(self.operand(spread.first())),
                    // `..x` may also be parsed as a range.
                    None if element.text().starts_with("..") => Argument::Spread(
                        self.operand(element.own_descendants("range_expression").first().and_then(Syntax::first)),
                    ),
                    None => Argument::Plain(self.expression(&element)),
                };
                let elements: Vec<_> = node.children().map(element).collect();
                Node::custom(move |m, frame| collect(m, frame, &elements))
            }
            "anonymous_object_creation_expression" => {
                let (mut fields, mut name) = (Vec::new(), None);
                let tokens: Vec<Syntax> =
                    node.tokens().filter(|token| token.is_named() || token.text() == "=").collect();
                for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_named()) {
                    if tokens.get(at + 1).is_some_and(|next| !next.is_named()) {
                        name = Some(token.word().to_owned());
                    } else if token.kind() == "assignment_expression" && name.is_none() {
                        fields.push((token.field("left")?.word().into(), self.operand(token.field("right"))));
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
                    let alias = alias
                        .filter(|alias| !alias.strip_prefix("Item").is_some_and(|rest| rest.parse::<u8>().is_ok()));
                    fields.push((key.clone(), self.expression(&part)));
                    fields.extend(alias.map(|alias| (alias.into(), Node::Constant(Value::Symbol(key)))));
                }
                self.record("ValueTuple", fields)
            }
            "with_expression" => {
                let copy = self.temporary();
                let mut steps = vec![Node::store(copy, Node::unary(runtime::copy, self.operand(node.tokens().next())))];
                for change in node.all("with_initializer") {
                    steps.push(set_member(copy, change.first()?.word().into(), self.operand(change.after("="))));
                }
                steps.push(Node::Load(copy));
                Node::sequence(steps)
            }
            _ => return None,
        })
    }

    pub fn record(&self, type_name: &'static str, fields: Vec<(Str, Node)>) -> Node {
        Node::custom(move |m, frame| {
            let fields =
                fields.iter().map(|(name, value)| Ok((name.clone(), m.eval(value, frame)?))).collect::<Flow<_>>()?;
            Ok(runtime::record(m, type_name, fields))
        })
    }

    /// An object or collection initializer.
    fn fill(&mut self, initializer: Option<Syntax>, object: Slot) -> Node {
        let entries = initializer.iter().flat_map(Syntax::children);
        Node::sequence(entries.map(|entry| self.nested(&entry, |lowerer| lowerer.fill_entry(&entry, object))).collect())
    }

    fn fill_entry(&mut self, entry: &Syntax, object: Slot) -> Node {
        let (Some(target), Some(value), "assignment_expression") =
            (entry.field("left"), entry.field("right"), entry.kind())
        else {
            let parts =
                if entry.kind() == "initializer_expression" { entry.children().collect() } else { vec![entry.clone()] };
            let values = parts.iter().map(|part| Argument::Plain(self.expression(part))).collect();
            let arguments = ArgumentList { values, afterwards: Vec::new() };
            return Node::custom(move |m, frame| {
                let add = |m: &mut Machine, added: Arguments| {
                    runtime::call_instance(m, Invocation::new("Add", load(frame, object), added.positional))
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
            return Node::sequence(vec![Node::store(inner, current), self.fill(Some(value), inner)]);
        }
        let value = self.expression(&value);
        match key {
            Some(key) => set_item(object, key, value),
            None => set_member(object, target.word().into(), value),
        }
    }
}
