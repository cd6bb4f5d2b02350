//! Calls and conversions.

use std::rc::Rc;

use super::expressions::function_value;

use super::{Lowerer, eval_all};
use crate::engine::{Arguments, Flow, Frame, Place, Str, Value};
use crate::project::Member;
use crate::project::resolve::{Meaning, instantiation};
use crate::runtime::access::{self, Selected};
use crate::runtime::{call, errors, goroutines, unmodelled, values};
use crate::syntax::{Syntax, unparenthesized};
use crate::{Machine, Node, builtins, libraries};

/// A call's arguments and surroundings.
struct Site {
    arguments: Vec<Node>,
    is_spread: bool,
    /// Whether the paths that give an error are followed apart.
    parts_errors: bool,
    place: Place,
}

impl Site {
    fn prepare(&self, m: &mut Machine, frame: &Rc<Frame>, this: Value) -> Flow<Arguments> {
        let mut given = eval_all(m, &self.arguments, frame)?;
        if let [only] = &given[..] {
            given = values::untuple(m, only).unwrap_or(given);
        }
        let mut arguments = Arguments::new(this, given);
        if self.is_spread {
            call::mark_spread(&mut arguments);
        }
        if self.place.is_some() {
            m.go_to(self.place);
        }
        if self.parts_errors {
            call::mark_parting(m, &mut arguments);
        }
        Ok(arguments)
    }
}

/// What is called, the type arguments that the grammar has split off, and the arguments.
fn parts(node: &Syntax) -> Option<(&Syntax, &[Syntax], &[Syntax])> {
    match node.child("function") {
        Some(callee) => {
            Some((unparenthesized(callee), node.list("type_arguments"), node.list("arguments")))
        }
        None => Some((
            unparenthesized(node.child("type")?),
            &[],
            std::slice::from_ref(node.child("operand")?),
        )),
    }
}

impl Lowerer {
    fn site(&mut self, node: &Syntax, arguments: &[Syntax], parts_errors: bool) -> Site {
        let is_spread = arguments.last().is_some_and(|last| last.kind == "variadic_argument");
        let arguments = arguments.iter().map(|argument| {
            self.value(
                argument
                    .children
                    .first()
                    .filter(|_| argument.kind == "variadic_argument")
                    .unwrap_or(argument),
            )
        });
        Site { arguments: arguments.collect(), is_spread, parts_errors, place: self.place(node) }
    }

    pub(super) fn call(&mut self, node: &Syntax, parts_errors: bool) -> Node {
        if let Some((_, results)) = self.made_calls.iter().find(|(made, _)| Rc::ptr_eq(made, node))
        {
            // Results that nothing else refers to can be merged with another path's.
            let slot = *results;
            return Node::custom(move |m, frame| {
                let results = frame.get(slot.index);
                m.store(frame, slot, Value::Undefined);
                Ok(results)
            });
        }
        let Some((callee, split_off, arguments)) = parts(node) else { return self.skipped(node) };
        let (name, type_arguments) =
            instantiation(callee).filter(|_| split_off.is_empty()).unwrap_or((callee, split_off));
        let meaning = self.program.meaning(&self.scope, name);
        let conversion = match &meaning {
            Some(Meaning::Member(Member::Type(number))) => {
                let types =
                    self.program.types.shape(self.type_arguments(type_arguments).ty).parts();
                Some(self.program.declared_type(*number, &types))
            }
            _ if arguments.len() == 1
                && arguments[0].kind == "nil"
                && callee.text().starts_with('*') =>
            {
                Some(self.program.resolve(&self.scope, Some(callee)))
            }
            _ => self.program.as_type(&self.scope, callee),
        };
        if let (Some(ty), [operand]) = (conversion, arguments) {
            let ty = self.typed(ty);
            let operand = self.value(operand);
            return Node::custom(move |m, frame| {
                m.eval(&operand, frame)
                    .and_then(|value| values::convert(m, value, ty.get(m, frame)))
            });
        }
        if meaning.is_none()
            && callee.kind == "identifier"
            && let Some(builtin) = self.builtin(callee.text(), arguments)
        {
            return Node::at(self.place(node), builtin);
        }
        let site = self.site(node, arguments, parts_errors);
        match (meaning, &callee.children[..]) {
            (Some(Meaning::Member(Member::Function(declared))), _) => {
                let given = self.type_arguments(type_arguments);
                Node::custom(move |m, frame| {
                    let arguments = site.prepare(m, frame, Value::Undefined)?;
                    let function = declared.function(&m.runtime.program);
                    call::enter(m, function, given.get(m, frame), arguments)
                })
            }
            (Some(Meaning::Unmodelled(path, name)), _) => {
                let native = builtins::function(&name)
                    .filter(|_| path == libraries::HOST && self.scope.file.id == 0);
                Node::custom(move |m, frame| {
                    let arguments = site.prepare(m, frame, Value::Undefined)?;
                    match (
                        native,
                        native.is_none().then(|| values::unmodelled_member(m, &path, &name)),
                    ) {
                        (Some(native), _) => builtins::call(m, native, &name, arguments),
                        (_, Some(Value::Unknown(callee))) => {
                            unmodelled::call(m, &callee, arguments)
                        }
                        _ => Ok(Value::Null),
                    }
                })
            }
            (None, [owner, name])
                if callee.kind == "selector_expression"
                    && split_off.is_empty()
                    && self.program.as_type(&self.scope, owner).is_none() =>
            {
                self.method_call(unparenthesized(owner), name.text().into(), site)
            }
            _ => {
                let callee = self.callee(callee, split_off);
                Node::custom(move |m, frame| {
                    let callee = m.eval(&callee, frame)?;
                    site.prepare(m, frame, Value::Undefined)
                        .and_then(|arguments| call::call(m, &callee, arguments))
                })
            }
        }
    }

    /// The grammar reads `handlers[name](…)` as the call of a generic function.
    fn callee(&mut self, callee: &Syntax, split_off: &[Syntax]) -> Node {
        match (self.program.meaning(&self.scope, callee), split_off) {
            (Some(Meaning::Member(Member::Function(function))), _) => {
                function_value(function, self.type_arguments(split_off))
            }
            (_, [index]) => self.indexed_value(callee, index),
            _ => self.expression(callee),
        }
    }

    fn method_call(&mut self, owner: &Syntax, name: Str, site: Site) -> Node {
        let is_addressable = std::iter::successors(Some(owner), |node| node.child("operand"))
            .all(|node| matches!(node.kind, "identifier" | "selector_expression"));
        let variable = is_addressable.then(|| self.target(owner));
        let owner = self.expression(owner);
        Node::custom(move |m, frame| {
            let mut this = m.eval(&owner, frame)?;
            // A struct knows its own address. Any other value needs that of its variable.
            if let Some(variable) = &variable
                && values::box_type(m, &this).is_some_and(|ty| m.runtime.program.has_methods(ty))
                && let Some(Selected::Method(method, ..)) = access::select(m, &this, &name)
                && method.has_pointer_receiver()
            {
                this = variable.locate(m, frame).map(|location| access::address(m, location))?;
            }
            site.prepare(m, frame, this).and_then(|arguments| m.call_method(&name, arguments))
        })
    }

    /// `go f(x)` or `defer f(x)`.
    pub(super) fn postponed(&mut self, node: &Syntax, is_goroutine: bool) -> Node {
        let Some((callee, split_off, arguments)) = parts(node) else { return self.skipped(node) };
        let is_builtin =
            callee.kind == "identifier" && self.program.meaning(&self.scope, callee).is_none();
        let site = self.site(node, arguments, false);
        let depth = self.level - self.function_level;
        let callee = match super::builtins::native(callee.text()).filter(|_| is_builtin) {
            Some(native) => Node::custom(move |m, _| {
                Ok(m.allocate(None, crate::engine::Kind::Native(native)).into())
            }),
            None => self.callee(callee, split_off),
        };
        Node::custom(move |m, frame| {
            let callee = m.eval(&callee, frame)?;
            let arguments = site.prepare(m, frame, Value::Undefined)?;
            if is_goroutine {
                return goroutines::spawn(m, &callee, arguments);
            }
            errors::defer(m, frame.outer(depth), callee, arguments);
            Ok(Value::Undefined)
        })
    }
}
