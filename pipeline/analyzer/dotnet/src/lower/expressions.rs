//! Lowers expressions, except calls, construction and assignments.

use super::Lowerer;
use crate::engine::{Place, Slot, Str, Value, cause};
use crate::project::MODELS;
use crate::project::types::{Form, Node, Ty};
use crate::runtime::{self, Machine, Operand, View};
use crate::syntax::literals;
use crate::syntax::names::{Path, simple_name};
use crate::syntax::tree::Syntax;

pub fn is_null(value: Node) -> Node {
    operator("==", value, Node::Constant(Value::Null))
}

pub fn operator(sign: &'static str, left: Node, right: Node) -> Node {
    Node::custom(move |m, frame| {
        let left = m.eval(&left, frame)?;
        let right = m.eval(&right, frame)?;
        runtime::binary(m, sign, left, right)
    })
}

pub fn typed_operator(sign: &'static str, left: Node, right: Node, operands: [Operand; 2]) -> Node {
    Node::custom(move |m, frame| {
        let left = m.eval(&left, frame)?;
        let right = m.eval(&right, frame)?;
        runtime::typed_binary(m, sign, left, right, operands)
    })
}

/// What a member is looked up in.
pub enum Holder {
    Type(Ty),
    Value(Node),
}

impl Lowerer {
    pub fn operand(&mut self, node: Option<Syntax>) -> Node {
        node.map_or(Node::Constant(Value::Null), |node| self.expression(&node))
    }

    pub fn expression(&mut self, node: &Syntax) -> Node {
        self.nested(node, |lowerer| lowerer.lower_expression(node))
    }

    fn lower_expression(&mut self, node: &Syntax) -> Node {
        let literal = |value: Option<Value>| {
            value.map_or_else(
                || Node::unknown(cause::SYNTAX, "the literal cannot be read", node.place()),
                Node::Constant,
            )
        };
        let is_function =
            matches!(node.kind(), "lambda_expression" | "anonymous_method_expression");
        if node.has_error()
            && !is_function
            && node.children().all(|child| !child.has_error() || child.kind() == "ERROR")
        {
            return self.unsupported(node);
        }
        match node.kind() {
            _ if is_function => self.closure(node),
            "null_literal" => Node::Constant(Value::Null),
            "boolean_literal" => Node::constant(node.text() == "true"),
            "integer_literal" | "real_literal"
                if self.evident_type(node).is_some_and(|ty| ty.has_other_width()) =>
            {
                Node::unary(runtime::with_other_width, literal(literals::number(node.text())))
            }
            "integer_literal" | "real_literal" => literal(literals::number(node.text())),
            "string_literal"
            | "verbatim_string_literal"
            | "raw_string_literal"
            | "character_literal" => literal(literals::string(node.text()).map(Value::from)),
            "interpolated_string_expression" => self.interpolated(node),
            "await_expression" => {
                Node::unary(runtime::tasks::wait, self.operand(node.children().last()))
            }
            "this" | "base" => self.this(),
            "identifier" | "generic_name" => self.identifier(&simple_name(node), node.place()),
            "parenthesized_expression"
            | "checked_expression"
            | "argument"
            | "expression_element"
            | "collection_element" => self.operand(node.children().last()),
            "member_access_expression" | "member_binding_expression" | "qualified_name" => {
                let name = node.field("name").map(|name| simple_name(&name)).unwrap_or_default();
                let holder = self.holder(node, &name);
                Node::at(node.place(), self.member(holder, name.into(), self.view(node)))
            }
            "element_access_expression" | "element_binding_expression" => {
                let (object, index) = self.indexed(node);
                Node::at(node.place(), Node::binary(runtime::get_item, object, index))
            }
            "conditional_access_expression" => {
                let rest = node.children().last();
                self.unless_null(node, |lowerer| lowerer.operand(rest))
            }
            "invocation_expression" => self.invocation(node, true),
            "assignment_expression" => self.assignment(node),
            "binary_expression" => {
                let left = self.operand(node.field("left"));
                let mut right = self.operand(node.field("right"));
                // In `Get<T>() ?? new()`, the type to make is the one asked for.
                if node
                    .field("right")
                    .is_some_and(|right| right.kind() == "implicit_object_creation_expression")
                {
                    let method =
                        node.field("left").and_then(|call| call.field("function")?.field("name"));
                    right = self.typed(
                        runtime::convert,
                        right,
                        self.ty(method.and_then(|name| name.child("type_argument_list")?.first())),
                    );
                }
                match node.field("operator").map_or("", |sign| sign.kind()) {
                    sign @ ("+" | "-" | "*" | "<<" | ">>") => {
                        self.arithmetic(node, sign, left, right)
                    }
                    sign @ ("==" | "!=") if self.compares_nullable_with_default(node) => {
                        operator(sign, left, Node::Constant(Value::Null))
                    }
                    sign @ ("==" | "!=") if self.compares_objects(node) => {
                        let are_equal =
                            Node::binary(runtime::operators::boxes_are_equal, left, right);
                        if sign == "==" {
                            are_equal
                        } else {
                            Node::unary(Machine::negate, are_equal)
                        }
                    }
                    sign => self.combine(sign, left, right),
                }
            }
            "prefix_unary_expression" | "postfix_unary_expression" => self.unary(node),
            "conditional_expression" => {
                let [test, then, otherwise] = ["condition", "consequence", "alternative"]
                    .map(|role| self.operand(node.field(role)));
                let choice = Node::branch(test, then, otherwise);
                match self.evident_type(node).filter(Ty::is_real) {
                    Some(ty) => self.typed(runtime::convert, choice, ty),
                    None => choice,
                }
            }
            "cast_expression" => {
                let mut value = self.operand(node.field("value"));
                let source = node.field("value").and_then(|value| self.evident_type(&value));
                if self.scope.unit != MODELS && source.is_none_or(|ty| ty.is("Object")) {
                    value = Node::unary(runtime::unboxed, value);
                }
                self.typed(runtime::cast, value, self.ty(node.field("type")))
            }
            "as_expression" => {
                let slot = self.temporary();
                let value = self.operand(node.field("left"));
                self.note_subject(slot, node.field("left"));
                let test = self.type_test(slot, self.ty(node.field("right")));
                let test = Node::sequence(vec![Node::store(slot, value), test]);
                Node::branch(test, Node::Load(slot), Node::Constant(Value::Null))
            }
            "is_expression" | "is_pattern_expression" => {
                let slot = self.temporary();
                let subject = node.field("left").or(node.field("expression"));
                let value = self.operand(subject.clone());
                self.note_subject(slot, subject);
                let test = node
                    .children()
                    .last()
                    .map_or(Node::NOTHING, |pattern| self.pattern(&pattern, slot));
                Node::sequence(vec![Node::store(slot, value), test])
            }
            "switch_expression" => self.switch_expression(node),
            "throw_expression" => {
                Node::Throw(Box::new(Node::at(node.place(), self.operand(node.first()))))
            }
            "typeof_expression" => self.typed(
                |m, _, ty| Ok(runtime::type_info(m, ty)),
                Node::NOTHING,
                self.ty(node.field("type")),
            ),
            "default_expression" if node.field("type").is_none() => Node::NOTHING,
            "default_expression" => {
                self.typed(runtime::convert, Node::NOTHING, self.ty(node.field("type")))
            }
            "range_expression" => {
                let end = node.after("..");
                let start = node
                    .first()
                    .filter(|first| end.as_ref().is_none_or(|end| end.bytes() != first.bytes()));
                let bounds =
                    vec![("Start".into(), self.operand(start)), ("End".into(), self.operand(end))];
                self.record("Range", bounds)
            }
            "query_expression" => self.query_expression(node),
            _ => self
                .creation(node)
                .map_or_else(|| self.unsupported(node), |created| Node::at(node.place(), created)),
        }
    }

    pub fn unless_null(&mut self, access: &Syntax, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        let slot = self.temporary();
        let value = self.operand(access.field("condition"));
        let outer = self.receiver.replace(slot);
        let rest = lower(self);
        self.receiver = outer;
        Node::branch(is_null(Node::store(slot, value)), Node::Constant(Value::Null), rest)
    }

    fn compares_objects(&self, node: &Syntax) -> bool {
        let is_object = |side| {
            node.field(side).and_then(|it| self.evident_type(&it)).is_some_and(|ty| ty.is("Object"))
        };
        is_object("left") || is_object("right")
    }

    fn compares_nullable_with_default(&self, node: &Syntax) -> bool {
        node.field("right").is_some_and(|right| right.text() == "default")
            && node
                .field("left")
                .and_then(|left| self.evident_type(&left))
                .is_some_and(|ty| ty.is_annotated())
    }

    fn arithmetic(&self, node: &Syntax, sign: &'static str, left: Node, right: Node) -> Node {
        let types = ["left", "right"].map(|side| self.evident_type(&node.field(side)?));
        let is_text = types.iter().flatten().any(|ty| ty.is_any(&["String", "JsonNode"]));
        let operand = |value, ty: &Option<Ty>| {
            if is_text { literals::printed(value, ty.as_ref()) } else { value }
        };
        let operands = types.each_ref().map(|ty| Operand::of(ty.as_ref()));
        typed_operator(sign, operand(left, &types[0]), operand(right, &types[1]), operands)
    }

    pub fn combine(&mut self, sign: &'static str, left: Node, right: Node) -> Node {
        match sign {
            "&&" => Node::And(Box::new([left, right])),
            "||" => Node::Or(Box::new([left, right])),
            "??" => {
                let slot = self.temporary();
                Node::branch(is_null(Node::store(slot, left)), right, Node::Load(slot))
            }
            _ => operator(sign, left, right),
        }
    }

    fn unary(&mut self, node: &Syntax) -> Node {
        let is_prefix = node.kind() == "prefix_unary_expression";
        let sign = if is_prefix { node.tokens().next() } else { node.tokens().last() }
            .map_or("", |sign| sign.kind());
        let number = |number| Node::Constant(Value::Int(number));
        if let ("++" | "--", Some(target)) = (sign, node.first()) {
            return self.step(&target, &sign[..1], is_prefix);
        }
        let value = self.operand(node.first());
        match sign {
            "!" if is_prefix => Node::unary(Machine::negate, value),
            "-" => Node::unary(runtime::operators::negative, value),
            "~" => operator("^", value, number(-1)),
            "^" => self.record("Index", vec![("FromEnd".into(), value)]),
            _ => value,
        }
    }

    fn switch_expression(&mut self, node: &Syntax) -> Node {
        let subject = self.temporary();
        let end = self.label();
        let mut steps = vec![Node::store(subject, self.operand(node.first()))];
        self.note_subject(subject, node.first());
        for arm in node.all("switch_expression_arm") {
            steps.push(self.in_block(|lowerer| {
                let mut test =
                    arm.first().map_or(Node::NOTHING, |pattern| lowerer.pattern(&pattern, subject));
                if let Some(guard) = arm.child("when_clause") {
                    test = Node::And(Box::new([test, lowerer.operand(guard.first())]));
                }
                Node::branch(test, Node::jump(end, lowerer.operand(arm.after("=>"))), Node::NOTHING)
            }));
        }
        steps.push(Node::custom(|m, _| {
            Err(runtime::throw(m, "SwitchExpressionException", "no arm of a switch matches"))
        }));
        Node::labeled(end, Node::sequence(steps))
    }

    /// `from`, `where`, `let` and `select` run as loops.
    fn query_expression(&mut self, node: &Syntax) -> Node {
        let clauses: Vec<Syntax> = node.children().collect();
        if !clauses.iter().all(|clause| {
            matches!(clause.kind(), "from_clause" | "where_clause" | "let_clause" | "select_clause")
        }) {
            // The source's items can be reached through the result.
            let source = self.operand(node.first().and_then(|from| from.children().last()));
            let query = |m: &mut Machine, source| {
                runtime::call_instance(m, runtime::Invocation::new("<query>", source, []))
            };
            return Node::at(node.place(), Node::unary(query, source));
        }
        self.query(|lowerer| {
            let results = lowerer.temporary();
            let start = Node::store(results, Node::custom(|m, _| Ok(runtime::list(m, Vec::new()))));
            Node::sequence(vec![start, lowerer.clauses(&clauses, results), Node::Load(results)])
        })
    }

    fn clauses(&mut self, clauses: &[Syntax], results: Slot) -> Node {
        let Some((clause, rest)) = clauses.split_first() else { return Node::NOTHING };
        let value = self.operand(clause.children().last());
        let slot = self.declare(&clause.name(), Ty::inferred());
        let rest = self.nested(clause, |lowerer| lowerer.clauses(rest, results));
        match clause.kind() {
            "from_clause" => Node::Each(slot, Box::new([value, rest])),
            "where_clause" => Node::branch(value, rest, Node::NOTHING),
            "let_clause" => Node::sequence(vec![Node::store(slot, value), rest]),
            _ => Node::binary(runtime::append, Node::Load(results), value),
        }
    }

    /// The enclosing or imported type that has a member of this name, and whether all of those
    /// members are static.
    pub fn find_member(&self, name: &str) -> Option<(Ty, bool)> {
        let program = &self.program;
        let enclosing = std::iter::successors(self.scope.owner, |&id| program.definition(id).outer);
        let mut holders =
            enclosing.map(|id| program.open_type(id)).chain(self.scope.static_imports(program));
        holders.find_map(|holder| {
            let mut found = Vec::new();
            for members in
                program.ancestry(&holder).iter().filter_map(Ty::id).map(|id| program.members(id))
            {
                found.extend(
                    members
                        .fields
                        .iter()
                        .filter(|field| *field.name == *name)
                        .map(|field| field.modifiers),
                );
                found.extend(
                    members
                        .methods
                        .iter()
                        .filter(|method| *method.name == *name)
                        .map(|method| method.modifiers),
                );
            }
            (!found.is_empty()).then(|| (holder, found.iter().all(|modifiers| modifiers.is_static)))
        })
    }

    /// What a simple name that is not a variable is a member of.
    pub fn implicit_holder(&self, name: &str) -> Option<(Holder, Str)> {
        let captured = runtime::captured_name(name);
        let (found, name) = match self.find_member(name) {
            Some(found) => (found, name.into()),
            None => (self.find_member(&captured)?, captured),
        };
        Some((
            if let (ty, true) = found { Holder::Type(ty) } else { Holder::Value(self.this()) },
            name,
        ))
    }

    pub fn identifier(&mut self, name: &str, place: Place) -> Node {
        match self.variable(name) {
            Some(variable) if variable.is_reference => {
                Node::unary(runtime::dereference, Node::Load(variable.slot))
            }
            Some(variable) => Node::Load(variable.slot),
            None if self.is_backing_field(name) => self
                .property
                .as_ref()
                .map_or(Node::NOTHING, |(property, _)| self.backing_field(property)),
            None => match self.implicit_holder(name) {
                Some((holder, name)) => self.member(holder, name, self.own_view()),
                None => self.unknown_name(name, place),
            },
        }
    }

    /// The type that a dotted name stands for, unless it stands for a value.
    pub fn as_type(&self, node: &Syntax) -> Option<Ty> {
        let mut path = Path::of(node)?;
        if self.variable(&path.names[0]).is_some() || self.implicit_holder(&path.names[0]).is_some()
        {
            return None;
        }
        let ty = self.scope.resolve(&self.program, &path);
        path.arguments.clear();
        while ty.form == Form::External && path.names.len() > 1 {
            path.names.pop();
            if self.scope.resolve(&self.program, &path).form != Form::External {
                return None;
            }
        }
        Some(ty)
    }

    /// What stands before the dot of a member access.
    pub fn holder(&mut self, access: &Syntax, member: &str) -> Holder {
        let Some(before) = access.field("expression").or_else(|| access.field("qualifier")) else {
            return Holder::Value(self.receiver.map_or(Node::NOTHING, Node::Load));
        };
        // A property may have the name of its own type.
        let namesake = || {
            let ty = self.scope.resolve(
                &self.program,
                &Path::of(&before).filter(|_| before.kind() == "identifier")?,
            );
            let members = self.program.members(ty.id()?);
            let is_static = members
                .fields
                .iter()
                .any(|field| *field.name == *member && field.modifiers.is_static)
                || members
                    .methods
                    .iter()
                    .any(|method| *method.name == *member && method.modifiers.is_static);
            is_static.then_some(ty)
        };
        match self.as_type(&before).or_else(namesake) {
            Some(ty) => Holder::Type(ty),
            None => Holder::Value(self.expression(&before)),
        }
    }

    pub fn member(&self, holder: Holder, name: Str, view: Option<View>) -> Node {
        match (holder, view) {
            (Holder::Value(object), None) => Node::member(object, name),
            (Holder::Value(object), Some(view)) => Node::custom(move |m, frame| {
                let object = m.eval(&object, frame)?;
                view.access(m, &object, &name, &mut |m, name| {
                    runtime::get_member(m, object.clone(), name)
                })
            }),
            (Holder::Type(ty), _) => {
                let ty = self.late(ty);
                Node::custom(move |m, frame| runtime::get_static(m, &ty.get(m, frame), &name))
            }
        }
    }

    pub fn indexed(&mut self, node: &Syntax) -> (Node, Node) {
        let object = match node.field("expression") {
            Some(object) => self.expression(&object),
            None => self.receiver.map_or(Node::NOTHING, Node::Load),
        };
        (object, self.operand(node.field("subscript").as_ref().unwrap_or(node).first()))
    }
}
