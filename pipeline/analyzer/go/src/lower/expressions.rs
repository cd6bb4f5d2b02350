//! Names and operators.

use std::rc::Rc;

use super::literals::{number, rune};
use super::{Lowerer, Typed, function};
use crate::engine::{Flow, Frame, Kind, Slot, Str, Unknown, Value};
use crate::project::resolve::{Meaning, Nature, instantiation};
use crate::project::types::{RUNE, Shape, TypeId, UNRESOLVED};
use crate::project::{Declared, Globals, Member};
use crate::runtime::access::{self, Location, Read};
use crate::runtime::{
    Special, collections, goroutines, maps, nils, operators, packages, slices, values,
};
use crate::syntax::{Syntax, unparenthesized};
use crate::{Machine, Node, builtins, libraries};

/// An expression that is assigned to, or whose address is taken.
pub enum Target {
    Blank,
    /// A variable that is being declared.
    Fresh(Slot),
    /// One whose old value says nothing of the type of the new one.
    Interface(Slot),
    Local(Slot),
    Global(Rc<Globals>, u32),
    Field(Node, Str),
    /// The container, the index, and whether that is a counter.
    Index(Node, Node, bool),
    Pointee(Node),
}

impl Target {
    pub fn locate(&self, m: &mut Machine, frame: &Rc<Frame>) -> Flow<Location> {
        match self {
            Target::Blank => Ok(Location::Nowhere(Value::Null)),
            Target::Fresh(slot) | Target::Interface(slot) | Target::Local(slot) => {
                Ok(Location::Slot(frame.outer(slot.depth).clone(), slot.index))
            }
            Target::Global(globals, slot) => packages::locate(m, globals, *slot),
            Target::Field(owner, name) => {
                m.eval(owner, frame).and_then(|owner| access::field(m, owner, name))
            }
            Target::Index(container, index, is_counter) => {
                let container = m.eval(container, frame)?;
                let index = m.eval(index, frame)?;
                collections::locate(m, container, index, *is_counter)
            }
            Target::Pointee(pointer) => {
                m.eval(pointer, frame).and_then(|pointer| access::pointee(m, pointer))
            }
        }
    }

    fn load(self, read: Read) -> Node {
        Node::custom(move |m, frame| self.locate(m, frame).map(|location| read(m, &location)))
    }
}

impl Lowerer {
    /// An expression whose result is stored somewhere, and so must be a copy.
    pub(super) fn value(&mut self, node: &Syntax) -> Node {
        let lowered = self.expression(node);
        let node = unparenthesized(node);
        let is_shared = node.token == "*"
            || matches!(
                node.kind,
                "identifier"
                    | "selector_expression"
                    | "index_expression"
                    | "type_assertion_expression"
            );
        match lowered {
            Node::Constant(_) => lowered,
            // Nil has no type of its own, and needs one should it end up in an interface.
            _ if let Nature::Pointer(ty) = self.nature(node) => {
                let ty = self.typed(ty);
                Node::custom(move |m, frame| {
                    let pointer = m.eval(&lowered, frame)?;
                    Ok(nils::typed(m, pointer, Some(ty.get(m, frame))))
                })
            }
            _ if is_shared => Node::unary(|m, value| Ok(values::copy(m, value)), lowered),
            _ => lowered,
        }
    }

    /// Models have no use for a nil's type.
    fn reader(&self) -> Read {
        if self.scope.file.id == 0 { access::read } else { nils::read }
    }

    pub(super) fn part(&mut self, node: &Syntax, role: &str) -> Node {
        match node.child(role) {
            Some(part) if role == "value" => self.value(part),
            Some(part) => self.expression(part),
            None => self.skipped(node),
        }
    }

    pub(super) fn expression(&mut self, node: &Syntax) -> Node {
        let node = unparenthesized(node);
        if matches!(node.kind, "call_expression" | "type_conversion_expression") {
            return self.call(node, false);
        }

        if let Some(meaning) = self.program.meaning(&self.scope, node) {
            return self.named(node, meaning);
        }
        if let Some((function, arguments)) = self.instantiated(node) {
            return function_value(function, arguments);
        }
        match (node.kind, &node.children[..]) {
            ("interpreted_string_literal" | "raw_string_literal", _) => node
                .string()
                .map_or_else(|| self.unknown(node, "a text that is not UTF-8"), Node::constant),
            ("int_literal" | "float_literal", _) => number(node.text(), node.kind == "int_literal")
                .map_or_else(|| self.unknown(node, "this number"), Node::Constant),
            ("rune_literal", _) => match rune(node.text()) {
                Some(code) => {
                    Node::custom(move |m, _| Ok(values::boxed(m, RUNE, Value::Int(code))))
                }
                None => self.skipped(node),
            },
            _ if matches!(node.text(), "true" | "false") => Node::constant(node.text() == "true"),
            ("nil", _) => Node::Constant(Value::Null),
            ("iota", _) => Node::Constant(Value::Int(self.iota.unwrap_or(0))),
            ("identifier" | "type_identifier", _) => {
                self.unknown(node, &format!("the name `{}`", node.text()))
            }
            ("selector_expression" | "qualified_type", [owner, name]) => {
                let name = Str::from(name.text());
                match self.program.as_type(&self.scope, owner) {
                    Some(_) => Node::custom(move |m, _| {
                        Ok(m.allocate(None, Kind::Special(Special::Unbound(name.clone()))).into())
                    }),
                    None => {
                        let owner = self.expression(owner);
                        let read = self.reader();
                        Node::custom(move |m, frame| {
                            m.eval(&owner, frame)
                                .and_then(|owner| access::member(m, owner, &name, read))
                        })
                    }
                }
            }
            ("index_expression" | "generic_type" | "type_instantiation_expression", _) => {
                self.index(node).load(self.reader())
            }
            ("slice_expression", _) => {
                let [whole, low, high, limit] =
                    ["operand", "start", "end", "capacity"].map(|role| {
                        node.child(role).map_or(Node::NOTHING, |part| self.expression(part))
                    });
                Node::custom(move |m, frame| {
                    let whole = m.eval(&whole, frame)?;
                    let bounds =
                        [m.eval(&low, frame)?, m.eval(&high, frame)?, m.eval(&limit, frame)?];
                    values::each(m, &whole, &mut |m, whole| slices::slice(m, whole, bounds.clone()))
                })
            }
            ("unary_expression", [operand]) => self.unary(node.token, operand),
            ("binary_expression", [left, right]) => self.binary(node.token, left, right),
            ("type_assertion_expression", _) => self.assertion(node, false),
            ("composite_literal", _) => self.composite(node),
            ("func_literal", _) => {
                let function =
                    function(&self.program, self.scope.clone(), node, self.level + 1, Vec::new());
                let ty = self.typed(function.signature.ty);
                Node::custom(move |m, frame| {
                    Ok(values::allocate(
                        m,
                        ty.get(m, frame),
                        Kind::Closure(function.clone(), frame.clone()),
                    )
                    .into())
                })
            }
            ("imaginary_literal", _) => self.unknown(node, "a complex number"),
            _ => self.skipped(node),
        }
    }

    fn named(&mut self, node: &Syntax, meaning: Meaning) -> Node {
        match meaning {
            Meaning::Local { level, index, .. } => Node::Load(self.slot(level, index)),
            Meaning::Member(Member::Global(globals, slot)) => {
                Target::Global(globals, slot).load(access::read)
            }
            Meaning::Member(Member::Function(function)) => {
                function_value(function, self.typed(crate::project::types::NO_ARGUMENTS))
            }
            Meaning::Unmodelled(path, name)
                if path == libraries::HOST
                    && let Some(text) = builtins::constant(&name) =>
            {
                Node::constant(text)
            }
            Meaning::Unmodelled(path, name) => {
                let load = Node::custom(move |m, _| {
                    let value = values::unmodelled_member(m, &path, &name);
                    // It may be a constant that is false or zero.
                    Ok(value.as_unknown().map_or(Value::Null, |value| {
                        Unknown { truthy: None, ..(**value).clone() }.into()
                    }))
                });
                Node::at(self.place(node), load)
            }
            _ => self.unknown(node, &format!("`{}` as a value", node.text())),
        }
    }

    /// A generic function and the tuple of type arguments that it is given.
    pub(super) fn instantiated(&self, node: &Syntax) -> Option<(Rc<Declared>, Typed)> {
        let (name, arguments) = instantiation(node)?;
        let Meaning::Member(Member::Function(function)) =
            self.program.meaning(&self.scope, name)?
        else {
            return None;
        };
        Some((function, self.type_arguments(arguments)))
    }

    pub(super) fn type_arguments(&self, arguments: &[Syntax]) -> Typed {
        let types =
            arguments.iter().map(|argument| self.program.resolve(&self.scope, Some(argument)));
        self.typed(self.program.types.intern(Shape::Tuple(types.collect())))
    }

    fn index(&mut self, node: &Syntax) -> Target {
        match instantiation(node) {
            Some((container, [index])) => self.indexed(container, index),
            _ => Target::Pointee(self.skipped(node)),
        }
    }

    pub(super) fn indexed(&mut self, container: &Syntax, index: &Syntax) -> Target {
        Target::Index(self.expression(container), self.value(index), self.is_counter(index))
    }

    pub(super) fn indexed_value(&mut self, container: &Syntax, index: &Syntax) -> Node {
        self.indexed(container, index).load(self.reader())
    }

    pub(super) fn target(&mut self, node: &Syntax) -> Target {
        let node = unparenthesized(node);
        match (self.program.meaning(&self.scope, node), node.kind, &node.children[..]) {
            _ if node.text() == "_" => Target::Blank,
            (Some(Meaning::Local { level, index, nature: Nature::Interface, .. }), ..) => {
                Target::Interface(self.slot(level, index))
            }
            (Some(Meaning::Local { level, index, .. }), ..) => {
                Target::Local(self.slot(level, index))
            }
            (Some(Meaning::Member(Member::Global(globals, slot))), ..) => {
                Target::Global(globals, slot)
            }
            (None, "selector_expression", [owner, name]) => {
                Target::Field(self.expression(owner), name.text().into())
            }
            (None, "index_expression", _) => self.index(node),
            (None, "unary_expression", [pointer]) => Target::Pointee(self.expression(pointer)),
            _ => Target::Pointee(self.expression(node)),
        }
    }

    fn unary(&mut self, operator: &str, operand: &Syntax) -> Node {
        let operand = unparenthesized(operand);
        if operator == "&" && operand.kind != "composite_literal" {
            let target = self.target(operand);
            return Node::custom(move |m, frame| {
                target.locate(m, frame).map(|location| access::address(m, location))
            });
        }
        let operand = self.expression(operand);
        match operator {
            "&" => Node::unary(
                |m, value| {
                    Ok(if value.doubt().is_some() {
                        value
                    } else {
                        access::pointer_to(m, value, UNRESOLVED)
                    })
                },
                operand,
            ),
            "*" => Node::unary(access::dereference, operand),
            "!" => Node::unary(Machine::negate, operand),
            "-" => Node::unary(|m, value| operators::binary(m, "-", Value::Int(0), value), operand),
            "^" => {
                Node::unary(|m, value| operators::binary(m, "^", value, Value::Int(-1)), operand)
            }
            "<-" => Node::unary(
                |m, channel| {
                    goroutines::receive(m, channel).map(|pair| values::spread(m, pair, 2).remove(0))
                },
                operand,
            ),
            _ => operand,
        }
    }

    /// An expression that gives two values: a call, or one with `, ok`.
    pub(super) fn checked(&mut self, node: &Syntax) -> Node {
        match (node.kind, &node.children[..]) {
            ("type_assertion_expression", _) => self.assertion(node, true),
            ("unary_expression", [channel]) => {
                Node::unary(goroutines::receive, self.expression(channel))
            }
            ("index_expression" | "generic_type" | "type_instantiation_expression", _) => {
                let target = self.index(node);
                let is_own = self.scope.file.id != 0;
                Node::custom(move |m, frame| {
                    let location = target.locate(m, frame)?;
                    access::each(m, &location, &mut |m, location| match location {
                        Location::Entry(map, key) => {
                            let (value, is_found) = maps::lookup(m, *map, key.clone());
                            let declared = access::declared_type(m, location).filter(|_| is_own);
                            let value = nils::typed(m, value, declared);
                            let value = values::copy(m, value);
                            Ok(values::tuple(m, vec![value, is_found]))
                        }
                        other => Ok(access::read(m, other)),
                    })
                })
            }
            _ => self.expression(node),
        }
    }

    fn assertion(&mut self, node: &Syntax, is_checked: bool) -> Node {
        let operand = self.part(node, "operand");
        let ty = self.resolve(node.child("type"));
        Node::custom(move |m, frame| {
            let value = m.eval(&operand, frame)?;
            let ty = ty.get(m, frame);
            m.split(&value, &mut |m, value| assert_type(m, value, ty, is_checked))
        })
    }
}

fn assert_type(m: &mut Machine, value: Value, ty: TypeId, is_checked: bool) -> Flow {
    let holds = values::has_type(m, &value, ty);
    if !is_checked {
        values::may_panic_on(m, &holds);
    }
    let value = match &holds {
        Value::Bool(false) if !is_checked => {
            return Err(values::panic(m, "a type assertion fails"));
        }
        Value::Bool(false) => values::zero(m, ty),
        Value::Unknown(test) if is_checked && value.doubt().is_some() => {
            let held = m.any_of([value.clone(), Value::Null], &test.cause);
            values::coerce(m, held, ty)
        }
        _ if m.runtime.program.is_interface(ty) => values::copy(m, value),
        _ => values::out_of_interface(m, value),
    };
    Ok(if is_checked { values::tuple(m, vec![value, holds]) } else { value })
}

pub(super) fn function_value(function: Rc<Declared>, arguments: Typed) -> Node {
    Node::custom(move |m, frame| {
        Ok(access::bind(m, &function, arguments.get(m, frame), Value::Undefined))
    })
}
