//! Lowers calls.

use std::rc::Rc;

use super::expressions::Holder;
use super::typing::element_type;
use super::{LateType, Lowerer, load};
use crate::engine::{Argument, Arguments, Flow, Frame, Place, Str, Value};
use crate::project::types::{Node, Ty};
use crate::runtime::{self, Invocation, Machine, Net, Written};
use crate::syntax::literals;
use crate::syntax::names::{Path, simple_name};
use crate::syntax::tree::Syntax;

/// These give the default of the element type when they find nothing.
const SEARCHES: &[&str] = &["FirstOrDefault", "LastOrDefault", "SingleOrDefault", "Find"];

#[derive(Default)]
pub struct ArgumentList {
    pub values: Vec<Argument<Net>>,
    /// Copies `out` and `ref` arguments back after the call.
    pub afterwards: Vec<Node>,
}

impl ArgumentList {
    pub fn call(
        &self,
        m: &mut Machine,
        frame: &Rc<Frame>,
        place: Place,
        run: impl FnOnce(&mut Machine, Arguments) -> Flow,
    ) -> Flow {
        let mut arguments = Arguments::default();
        m.eval_arguments(&self.values, frame, &mut arguments)?;
        if place.is_some() {
            m.go_to(place);
        }
        let result = run(m, arguments)?;
        self.afterwards.iter().try_for_each(|step| m.eval(step, frame).map(drop))?;
        Ok(result)
    }
}

impl Lowerer {
    pub fn arguments(&mut self, list: Option<Syntax>) -> ArgumentList {
        self.arguments_giving(list, None)
    }

    fn argument_types(&self, list: Option<Syntax>) -> Vec<Option<Ty>> {
        let arguments = list.iter().flat_map(Syntax::children);
        let positional = arguments.filter(|argument| argument.field("name").is_none());
        positional.map(|argument| self.evident_type(&argument)).collect()
    }

    /// What the source says of a constructor's call.
    pub fn written_construction(&self, list: Option<Syntax>) -> Rc<Written> {
        Rc::new(Written {
            receiver: None,
            arguments: self.argument_types(list),
            is_result_used: true,
        })
    }

    /// `given` is the type of what the method puts in an `out var`.
    fn arguments_giving(&mut self, list: Option<Syntax>, given: Option<&Ty>) -> ArgumentList {
        let mut lowered = ArgumentList::default();
        for argument in list.iter().flat_map(Syntax::children) {
            let value = match argument.children().last() {
                _ if argument.kind() == "ERROR" => self.unsupported(&argument),
                Some(target) if argument.has("out") || argument.has("ref") => {
                    let slot = self.temporary();
                    let start = if argument.has("ref") {
                        self.expression(&target)
                    } else {
                        Node::Constant(Value::Null)
                    };
                    let declared =
                        target.field("type").filter(|_| target.kind() == "declaration_expression");
                    let ty = declared.and_then(|ty| {
                        if ty.text() == "var" { given.cloned() } else { Some(self.ty(Some(ty))) }
                    });
                    lowered.afterwards.push(match ty {
                        Some(ty) => Node::store(self.declare(&target.name(), ty), Node::Load(slot)),
                        None => self.assign(&target, Node::Load(slot)),
                    });
                    let reference = Node::custom(move |m, frame| {
                        Ok(runtime::reference_to_slot(m, frame, slot.index))
                    });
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
        let is_access = matches!(
            function.kind(),
            "member_access_expression" | "member_binding_expression" | "qualified_name"
        );
        let is_name = matches!(function.kind(), "identifier" | "generic_name");
        let named = function.field("name").filter(|_| is_access).unwrap_or(function.clone());
        let mut name: Str =
            if is_access || is_name { simple_name(&named) } else { String::new() }.into();
        let place = named.place();
        if is_name && *name == *"nameof" {
            let subject = node
                .field("arguments")
                .and_then(|list| Path::of(&list.first()?.first()?)?.names.pop());
            return subject.map_or_else(|| self.unsupported(node), Node::constant);
        }
        let types = named.all("type_argument_list").flat_map(|list| list.children());
        let types: Vec<LateType> = types.map(|ty| self.late(self.ty(Some(ty)))).collect();
        let mut base = None;
        let holder = if is_access
            && function.field("expression").is_some_and(|before| before.text() == "base")
        {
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
        let enclosing = self
            .scope
            .owner
            .filter(|_| is_name && *name != *"Invoke")
            .map(|id| self.program.open_type(id));
        let receiver_type = if is_access {
            function.field("expression").and_then(|before| self.evident_type(&before))
        } else {
            enclosing.clone()
        };
        let receiver = match name.as_str() {
            "ToString" if is_access => literals::printed(receiver, receiver_type.as_ref()),
            _ => receiver,
        };
        let argument_types = self.argument_types(node.field("arguments"));
        let entry = receiver_type
            .as_ref()
            .filter(|ty| ty.is_map() && *name == *"TryGetValue")
            .and_then(|ty| ty.arguments.last().cloned());
        let searched = receiver_type
            .as_ref()
            .filter(|_| SEARCHES.contains(&name.as_str()))
            .and_then(element_type);
        let written =
            Rc::new(Written { receiver: receiver_type, arguments: argument_types, is_result_used });
        let base = base.map(|ty| self.late(ty));
        let enclosing = enclosing.map(|ty| self.late(ty));
        let arguments = self.arguments_giving(node.field("arguments"), entry.as_ref());
        let call = Node::custom(move |m, frame| {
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
        });
        match searched.filter(|ty| self.program.is_value_type(ty)) {
            Some(ty) => self.typed(
                |m, found, ty| {
                    Ok(if found.is_nullish() { runtime::default_of(m, ty) } else { found })
                },
                call,
                ty,
            ),
            None => call,
        }
    }

    /// What a constructor does before its body: another constructor, or the field initializers and
    /// the base's.
    pub fn initialize(&mut self, arguments: Option<Syntax>, is_chained: bool) -> Node {
        let this = self.slot_of("this");
        let written = self.written_construction(arguments.clone());
        let arguments = self.arguments(arguments);
        let ty =
            self.late(self.scope.owner.map_or_else(Ty::inferred, |id| self.program.open_type(id)));
        Node::custom(move |m, frame| {
            arguments.call(m, frame, Place::NONE, |m, arguments| {
                let ty = ty.get(m, frame);
                let arguments = Arguments { this: load(frame, this), ..arguments };
                if is_chained {
                    runtime::run_constructor(m, &ty, arguments, Some(written.clone()))
                } else {
                    runtime::initialize(m, &ty, arguments, Some(written.clone()))
                }
            })
        })
    }
}
