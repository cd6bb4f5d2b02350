//! Lowers statements.

use super::typing::element_type;
use super::{Lowerer, YIELDED};
use crate::builtins::ordering;
use crate::engine::{Extent, Loop, RETURN, Slot, Try, Value, cause};
use crate::project::types::{Node, Ty};
use crate::runtime;
use crate::syntax::tree::Syntax;

const CAUGHT: &str = "<caught>";
/// Each `using` declaration nests the rest of its block.
const MOST_RESOURCES: usize = 64;

fn disposing(body: Node, resources: Vec<Slot>) -> Node {
    let disposals =
        resources.into_iter().rev().map(|slot| Node::unary(runtime::dispose, Node::Load(slot)));
    Node::Try(Box::new(Try {
        body,
        handler: None,
        finally: Some(Node::sequence(disposals.collect())),
    }))
}

impl Lowerer {
    /// Local functions can be called before they are declared.
    pub fn block(&mut self, statements: &[Syntax]) -> Node {
        self.in_block(|lowerer| {
            let is_function = |node: &Syntax| node.kind() == "local_function_statement";
            for function in statements.iter().filter(|node| is_function(node)) {
                lowerer.declare(&function.name(), Ty::inferred());
            }
            let mut functions = Vec::new();
            let mut rest = Vec::new();
            let mut resources = Vec::new();
            for node in statements {
                if is_function(node) {
                    let closure = lowerer.nested(node, |lowerer| lowerer.closure(node));
                    functions.push(Node::store(lowerer.slot_of(&node.name()), closure));
                } else {
                    rest.push(lowerer.statement(node));
                    let is_resource =
                        node.kind() == "local_declaration_statement" && node.has("using");
                    if is_resource && resources.len() < MOST_RESOURCES {
                        resources.push((rest.len(), lowerer.declared_slots(node)));
                    } else if is_resource {
                        let reason =
                            format!("a block has more than {MOST_RESOURCES} `using` declarations");
                        rest.push(Node::skipped(cause::LIMIT, reason, node.place()));
                    }
                }
            }
            for (start, slots) in resources.into_iter().rev() {
                let body = Node::sequence(rest.split_off(start));
                rest.push(disposing(body, slots));
            }
            functions.extend(rest);
            Node::sequence(functions)
        })
    }

    pub fn statement(&mut self, node: &Syntax) -> Node {
        Node::at(node.place(), self.nested(node, |lowerer| lowerer.lower_statement(node)))
    }

    fn part(&mut self, node: &Syntax, role: &str) -> Node {
        node.field(role).map_or(Node::NOTHING, |part| self.statement(&part))
    }

    fn lower_statement(&mut self, node: &Syntax) -> Node {
        let is_damaged = |child: Syntax| {
            child.kind() == "ERROR" || (child.has_error() && child.first().is_none())
        };
        match node.kind() {
            "block" => self.block(&node.children().collect::<Vec<_>>()),
            _ if node.has_error() && node.tokens().any(is_damaged) => self.unsupported(node),
            "empty_statement" => Node::NOTHING,
            "expression_statement" => {
                match node.child("invocation_expression").filter(|call| !call.has_error()) {
                    Some(call) => self.invocation(&call, false),
                    None => self.operand(node.first()),
                }
            }
            "using_statement" => self.using(node),
            "local_declaration_statement"
            | "lock_statement"
            | "checked_statement"
            | "unsafe_statement"
            | "finally_clause" => {
                let parts = node.children().filter(|child| child.kind() != "modifier");
                Node::sequence(parts.map(|part| self.statement(&part)).collect())
            }
            "variable_declaration" => {
                let ty = self.ty(node.field("type"));
                Node::sequence(
                    node.all("variable_declarator")
                        .map(|variable| self.declarator(&variable, &ty))
                        .collect(),
                )
            }
            "if_statement" => {
                let condition = self.operand(node.field("condition"));
                Node::branch(
                    condition,
                    self.part(node, "consequence"),
                    self.part(node, "alternative"),
                )
            }
            "return_statement" => Node::jump(
                RETURN,
                self.operand(node.after("return").filter(|value| value.text() != ";")),
            ),
            "yield_statement" if node.has("break") => Node::jump(RETURN, Node::NOTHING),
            "yield_statement" => Node::binary(
                runtime::append,
                Node::Load(self.slot_of(YIELDED)),
                self.operand(node.first()),
            ),
            "break_statement" | "continue_statement" => {
                let label = if node.has("break") { self.break_label } else { self.continue_label };
                label.filter(|_| node.first().is_none()).map_or_else(
                    || self.unsupported(node),
                    |label| Node::jump(label, Node::NOTHING),
                )
            }
            "throw_statement" => Node::Throw(Box::new(match node.first() {
                Some(error) => self.expression(&error),
                None => Node::Load(self.slot_of(CAUGHT)),
            })),
            "foreach_statement" | "for_statement" | "while_statement" | "do_statement" => {
                self.breakable(|lowerer| lowerer.repeat(node))
            }
            "switch_statement" => self.breakable(|lowerer| lowerer.switch(node)),
            "try_statement" => self.attempt(node),
            kind if kind.ends_with("_statement") => self.unsupported(node),
            _ => self.expression(node),
        }
    }

    fn declared_slots(&self, node: &Syntax) -> Vec<Slot> {
        let variables = node
            .all("variable_declaration")
            .flat_map(|declaration| declaration.all("variable_declarator"));
        variables.filter_map(|variable| Some(self.variable(&variable.name())?.slot)).collect()
    }

    fn using(&mut self, node: &Syntax) -> Node {
        let held = self.temporary();
        let Some(resource) = node.first() else {
            return self.unsupported(node);
        };
        let start = Node::store(held, self.statement(&resource));
        let slots = if resource.kind() == "variable_declaration" {
            self.declared_slots(node)
        } else {
            vec![held]
        };
        Node::sequence(vec![start, disposing(self.part(node, "body"), slots)])
    }

    fn declarator(&mut self, node: &Syntax, ty: &Ty) -> Node {
        let value = node.after("=");
        match (node.first().filter(|first| first.kind() != "identifier"), value) {
            (Some(pattern), value) => {
                let value = self.operand(value);
                self.deconstruct(&pattern, value)
            }
            (None, value) => {
                let evident = value
                    .as_ref()
                    .filter(|_| *ty.name == *"?")
                    .and_then(|value| self.evident_type(value));
                let slot = self.declare(&node.name(), evident.unwrap_or_else(|| ty.clone()));
                let value = self.operand(value);
                Node::store(slot, self.typed(runtime::convert, value, ty.clone()))
            }
        }
    }

    fn breakable(&mut self, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        let label = self.label();
        let outer = self.break_label.replace(label);
        let node = self.in_block(lower);
        self.break_label = outer;
        Node::labeled(label, node)
    }

    /// A loop's body, in a frame of its own because closures keep each turn's variables.
    fn turn(&mut self, node: &Syntax, item: Option<Slot>) -> Node {
        let label = self.label();
        let outer = self.continue_label.replace(label);
        let (slots, body) = self.in_frame(|lowerer| {
            let start = node.field("left").zip(item).map(|(target, item)| {
                lowerer.loop_variable(node, &target, Node::Load(Slot { depth: 1, ..item }))
            });
            Node::sequence(start.into_iter().chain([lowerer.part(node, "body")]).collect())
        });
        self.continue_label = outer;
        Node::labeled(label, Node::Scope(slots, Box::new(body)))
    }

    fn loop_variable(&mut self, node: &Syntax, target: &Syntax, item: Node) -> Node {
        if target.kind() != "identifier" {
            return self.deconstruct(target, item);
        }
        let declared = self.ty(node.field("type"));
        let item = if declared.is_integer() || declared.is_real() {
            self.typed(runtime::cast, item, declared.clone())
        } else {
            item
        };
        let element = || element_type(&self.evident_type(&node.field("right")?)?);
        let ty = if *declared.name == *"?" { element().unwrap_or(declared) } else { declared };
        Node::store(self.declare(target.word(), ty), item)
    }

    fn repeat(&mut self, node: &Syntax) -> Node {
        if node.kind() == "foreach_statement" {
            let item = self.temporary();
            let items = self.operand(node.field("right"));
            let turn = self.turn(node, Some(item));

            return Node::custom(move |m, frame| {
                let items = m.eval(&items, frame)?;
                m.read_query(&items, Extent::Whole, &mut |m, items| {
                    ordering::walk(m, &items, &mut |m, value| {
                        m.store(frame, item, value);
                        m.eval(&turn, frame)
                    })
                })
            });
        }
        let clauses =
            |role: &'static str| node.children().filter(move |child| child.role() == role);
        let mut steps: Vec<Node> =
            clauses("initializer").map(|clause| self.statement(&clause)).collect();
        let test = node
            .field("condition")
            .map_or(Node::constant(true), |condition| self.expression(&condition));
        let mut body = vec![self.turn(node, None)];
        body.extend(clauses("update").map(|clause| self.expression(&clause)));
        let test = if node.kind() == "do_statement" {
            let is_first = self.temporary();
            steps.push(Node::store(is_first, Node::constant(true)));
            body.push(Node::store(is_first, Node::constant(false)));
            Node::Or(Box::new([Node::Load(is_first), test]))
        } else {
            test
        };
        steps.push(Node::Loop(Box::new(Loop { test, body: Node::sequence(body) })));
        Node::sequence(steps)
    }

    fn switch(&mut self, node: &Syntax) -> Node {
        let subject = self.temporary();
        let mut steps = vec![Node::store(subject, self.operand(node.field("value")))];
        self.note_subject(subject, node.field("value"));
        let mut tests = Vec::new();
        let mut is_default = false;
        let mut default = None;
        for section in node.field("body").iter().flat_map(Syntax::children) {
            let is_statement =
                |child: &Syntax| child.kind() == "block" || child.kind().ends_with("_statement");
            let (statements, labels): (Vec<_>, Vec<_>) = section.children().partition(is_statement);
            is_default |= section.has("default");
            for label in labels {
                let test = match (label.kind(), tests.pop()) {
                    ("when_clause", Some(earlier)) => {
                        Node::And(Box::new([earlier, self.operand(label.first())]))
                    }
                    (_, earlier) => {
                        tests.extend(earlier);
                        self.pattern(&label, subject)
                    }
                };
                tests.push(test);
            }
            if statements.is_empty() {
                continue;
            }
            // No section can fall through, so those after a match are never reached.
            let body = Node::sequence(
                statements.iter().map(|statement| self.statement(statement)).collect(),
            );
            let test =
                std::mem::take(&mut tests).into_iter().reduce(|a, b| Node::Or(Box::new([a, b])));
            match test.filter(|_| !is_default) {
                Some(test) => steps.push(Node::branch(test, body, Node::NOTHING)),
                None => default = Some(body),
            }
            is_default = false;
        }
        steps.extend(default);
        Node::sequence(steps)
    }

    fn attempt(&mut self, node: &Syntax) -> Node {
        let body = self.part(node, "body");
        let caught = self.declare(CAUGHT, Ty::inferred());
        let clauses: Vec<Syntax> = node.all("catch_clause").collect();
        let mut handler = Node::Throw(Box::new(Node::Load(caught)));
        for clause in clauses.iter().rev() {
            handler = self.in_block(|lowerer| {
                let mut test = Node::Constant(Value::Bool(true));
                if let Some(declaration) = clause.child("catch_declaration") {
                    test = lowerer.pattern(&declaration, caught);
                }
                if let Some(filter) = clause.child("catch_filter_clause") {
                    test = Node::And(Box::new([test, lowerer.operand(filter.first())]));
                }
                Node::branch(test, lowerer.part(clause, "body"), handler)
            });
        }
        let finally = node.child("finally_clause").map(|clause| self.statement(&clause));
        Node::Try(Box::new(Try {
            body,
            handler: (!clauses.is_empty()).then_some((caught, handler)),
            finally,
        }))
    }
}
