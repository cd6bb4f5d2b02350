//! Lowers patterns and deconstruction.

use super::Lowerer;
use super::expressions::{is_null, operator};
use crate::engine::{Slot, Value, cause};
use crate::project::MODELS;
use crate::project::types::{Form, Node, Ty};
use crate::runtime;
use crate::syntax::names::Path;
use crate::syntax::tree::Syntax;

fn all(tests: Vec<Node>) -> Node {
    tests.into_iter().reduce(|a, b| Node::And(Box::new([a, b]))).unwrap_or(Node::constant(true))
}

impl Lowerer {
    /// Tests the value in a slot, and binds the pattern's variables.
    pub fn pattern(&mut self, node: &Syntax, subject: Slot) -> Node {
        self.nested(node, |lowerer| lowerer.lower_pattern(node, subject))
    }

    /// Notes the expression whose value a slot holds for patterns.
    pub fn note_subject(&mut self, slot: Slot, subject: Option<Syntax>) {
        let ty = subject.and_then(|subject| self.evident_type(&subject));
        if let Some(layout) =
            self.frames.last_mut().filter(|_| ty.is_some_and(|ty| ty.is_primitive()))
        {
            layout.numbers.push(slot.index);
        }
    }

    pub fn type_test(&mut self, subject: Slot, ty: Ty) -> Node {
        let is_number = self.frames.last().is_some_and(|it| it.numbers.contains(&subject.index));
        let is_boxed = self.scope.unit != MODELS && !is_number;
        let test = if is_boxed { runtime::is_boxed_instance } else { runtime::is_instance };
        self.typed(test, Node::Load(subject), ty)
    }

    fn inner_pattern(&mut self, node: Option<Syntax>, subject: Slot) -> Node {
        node.map_or(Node::constant(true), |node| self.pattern(&node, subject))
    }

    fn pattern_on(&mut self, node: Option<Syntax>, value: Node) -> Node {
        let slot = self.temporary();
        Node::sequence(vec![Node::store(slot, value), self.inner_pattern(node, slot)])
    }

    fn lower_pattern(&mut self, node: &Syntax, subject: Slot) -> Node {
        let value = || Node::Load(subject);
        match node.kind() {
            "discard" => Node::constant(true),
            "parenthesized_pattern" | "constant_pattern" => {
                self.inner_pattern(node.first(), subject)
            }
            "negated_pattern" => {
                Node::unary(runtime::Machine::negate, self.inner_pattern(node.first(), subject))
            }
            "and_pattern" | "or_pattern" => {
                let sides = Box::new(
                    ["left", "right"].map(|side| self.inner_pattern(node.field(side), subject)),
                );
                if node.kind() == "and_pattern" { Node::And(sides) } else { Node::Or(sides) }
            }
            "relational_pattern" => operator(
                node.tokens().next().map_or("", |sign| sign.kind()),
                value(),
                self.operand(node.first()),
            ),
            "type_pattern" => self.inner_pattern(node.field("type"), subject),
            "var_pattern"
            | "declaration_pattern"
            | "recursive_pattern"
            | "catch_declaration"
            | "list_pattern" => {
                let ty = node.field("type").filter(|ty| ty.text() != "var");
                let mut tests = match (ty, node.kind()) {
                    (Some(ty), _) => {
                        vec![self.type_test(subject, self.ty(Some(ty)))]
                    }
                    (None, "var_pattern" | "declaration_pattern") => Vec::new(),
                    (None, _) if node.child("positional_pattern_clause").is_some() => Vec::new(),
                    (None, _) => vec![Node::unary(runtime::Machine::negate, is_null(value()))],
                };
                tests.extend(self.parts_of_pattern(node, subject));
                // Bound first, so that a test that is unknown does not make the variable unknown
                // too.
                let designation =
                    node.field("name").or_else(|| node.child("parenthesized_variable_designation"));
                let binding = designation.map(|target| self.deconstruct(&target, value()));
                Node::sequence(binding.into_iter().chain([all(tests)]).collect())
            }
            "tuple_expression" => {
                let parts = node
                    .children()
                    .enumerate()
                    .map(|(at, part)| self.pattern_on(part.first(), item(value(), at)));
                all(parts.collect())
            }
            _ => match self.type_in_pattern(node) {
                Some(ty) => self.type_test(subject, ty),
                None => operator("==", value(), self.expression(node)),
            },
        }
    }

    fn parts_of_pattern(&mut self, node: &Syntax, subject: Slot) -> Vec<Node> {
        let value = || Node::Load(subject);
        let mut tests = Vec::new();
        for (at, part) in
            node.all("positional_pattern_clause").flat_map(|clause| clause.children()).enumerate()
        {
            tests.push(self.pattern_on(part.children().last(), item(value(), at)));
        }
        for part in node.all("property_pattern_clause").flat_map(|clause| clause.children()) {
            let names =
                part.first().as_ref().and_then(Path::of).map(|path| path.names).unwrap_or_default();
            let member =
                names.into_iter().fold(value(), |object, name| Node::member(object, name.into()));
            tests.push(self.pattern_on(part.children().last(), member));
        }
        if node.kind() == "list_pattern" {
            let parts: Vec<Syntax> = node.children().filter(|part| part.role() != "name").collect();
            let slice = parts.iter().position(|part| part.text().starts_with(".."));
            let length =
                Node::Constant(Value::Int((parts.len() - usize::from(slice.is_some())) as i64));
            tests.push(operator(
                if slice.is_some() { ">=" } else { "==" },
                Node::member(value(), "Length".into()),
                length,
            ));
            for (at, part) in parts.iter().enumerate() {
                let element = match slice {
                    Some(slice) if at >= slice => Node::unknown(
                        cause::UNMODELLED_FEATURE,
                        "slice patterns are not modelled",
                        part.place(),
                    ),
                    _ => Node::binary(
                        runtime::get_item,
                        value(),
                        Node::Constant(Value::Int(at as i64)),
                    ),
                };
                tests.push(self.pattern_on(
                    if slice == Some(at) { part.first() } else { Some(part.clone()) },
                    element,
                ));
            }
        }
        tests
    }

    /// The grammar cannot tell a type from a constant.
    fn type_in_pattern(&self, node: &Syntax) -> Option<Ty> {
        if matches!(node.kind(), "array_type" | "nullable_type") {
            return Some(self.ty(Some(node.clone())));
        }
        let is_simple = Path::of(node)?.names.len() == 1;
        self.as_type(node).filter(|ty| is_simple || ty.form != Form::External)
    }

    /// Declares or assigns each variable of a target.
    pub fn deconstruct(&mut self, target: &Syntax, value: Node) -> Node {
        self.nested(target, |lowerer| match target.kind() {
            "discard" => value,
            "identifier" => Node::store(lowerer.declare(target.word(), Ty::inferred()), value),
            "declaration_expression" | "argument" => {
                match target.field("name").or_else(|| target.children().last()) {
                    Some(inner)
                        if target.kind() == "argument"
                            && inner.kind() != "declaration_expression" =>
                    {
                        lowerer.assign(&inner, value)
                    }
                    Some(inner) => lowerer.deconstruct(&inner, value),
                    None => value,
                }
            }
            _ => {
                let whole = lowerer.temporary();
                let parts = target
                    .children()
                    .enumerate()
                    .map(|(at, part)| lowerer.deconstruct(&part, item(Node::Load(whole), at)));
                Node::sequence(std::iter::once(Node::store(whole, value)).chain(parts).collect())
            }
        })
    }
}

fn item(tuple: Node, position: usize) -> Node {
    Node::binary(runtime::component, tuple, Node::Constant(Value::Int(position as i64)))
}
