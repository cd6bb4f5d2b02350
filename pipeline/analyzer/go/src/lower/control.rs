//! Branches and jumps.

use super::errors::nil_test;
use super::expressions::Target;
use super::statements::assign;
use super::{Exit, Lowerer, eval_all};
use crate::engine::{Flow, Label, Slot, Type, Value, cause};
use crate::runtime::goroutines::{self, Readiness};
use crate::runtime::{constants, operators, values};
use crate::syntax::{Syntax, unparenthesized};
use crate::{Machine, Node};

fn is_case(node: &&Syntax) -> bool {
    node.kind.ends_with("_case")
}

impl Lowerer {
    pub(super) fn control(&mut self, node: &Syntax, name: Option<&str>) -> Node {
        let is_body = |part: &Syntax| {
            matches!(part.role, "body" | "consequence" | "alternative") || is_case(&part)
        };
        if node.kind != "block" && node.children.iter().any(|part| part.has_error && !is_body(part))
        {
            return self.skipped(node);
        }
        let first = node.child("initializer").map(|first| self.statement(first, None));
        let rest = match node.kind {
            "block" => self.statements(node),
            "if_statement" => self.branch(node),
            "for_statement" => self.breakable(name, true, |this| this.repeat(node)),
            "expression_switch_statement" => self.breakable(name, false, |this| this.switch(node)),
            "type_switch_statement" => self.breakable(name, false, |this| this.type_switch(node)),
            "select_statement" => self.breakable(name, false, |this| this.select(node)),
            "break_statement" | "continue_statement" | "goto_statement" => {
                match self.destination(node) {
                    Some(label) => Node::jump(label, Node::NOTHING),
                    None => self.unsupported(node, "a jump backwards"),
                }
            }
            _ => self.skipped(node),
        };
        Node::sequence(first.into_iter().chain([rest]).collect())
    }

    fn destination(&self, jump: &Syntax) -> Option<Label> {
        let name = jump.children.first().map(|name| name.text());
        let mut exits =
            self.exits.iter().rev().filter(|exit| name.is_none() || exit.name.as_deref() == name);
        match jump.kind {
            "break_statement" => exits.next().map(|exit| exit.end),
            "continue_statement" => exits.find_map(|exit| exit.next),
            _ => self
                .forward_labels
                .iter()
                .find(|(known, _)| Some(known.as_str()) == name)
                .map(|(_, label)| *label),
        }
    }

    fn breakable(
        &mut self,
        name: Option<&str>,
        is_loop: bool,
        lower: impl FnOnce(&mut Self) -> Node,
    ) -> Node {
        let end = self.label();
        let next = is_loop.then(|| self.label());
        self.exits.push(Exit { name: name.map(str::to_owned), end, next });
        let body = lower(self);
        self.exits.pop();
        Node::labeled(end, Node::sequence(vec![body, Node::NOTHING]))
    }

    pub(super) fn block(&mut self, block: Option<&Syntax>) -> Node {
        block.map_or(Node::NOTHING, |block| {
            self.nested(block.start, |this| match block.kind {
                "if_statement" => this.control(block, None),
                _ => this.statements(block),
            })
        })
    }

    fn branch(&mut self, node: &Syntax) -> Node {
        let condition = self.part(node, "condition");
        let mut sides =
            [self.block(node.child("consequence")), self.block(node.child("alternative"))];
        if let Some((variable, is_set)) = node.child("condition").and_then(nil_test)
            && let Some((slot, _)) = self.local(variable)
        {
            for (side, is_set) in sides.iter_mut().zip([is_set, !is_set]) {
                *side = Node::sequence(vec![
                    narrow(slot, is_set),
                    std::mem::replace(side, Node::NOTHING),
                ]);
            }
        }
        let [then, otherwise] = sides;
        Node::branch(condition, then, otherwise)
    }

    /// Tests jump to labels that enclose the earlier cases, so `fallthrough` is only a missing
    /// `break`.
    fn cases(
        &mut self,
        node: &Syntax,
        mut lower: impl FnMut(&mut Self, &Syntax) -> (Option<Node>, Node),
    ) -> Node {
        let end = self.exits.last().map(|exit| exit.end).unwrap_or_default();
        let mut tests = Vec::new();
        let mut bodies = Vec::new();
        let mut otherwise = end;
        for case in node.children.iter().filter(is_case) {
            let label = self.label();
            let (test, body) = self.nested(case.start, |this| {
                let (test, prelude) = lower(this, case);
                let falls = case
                    .statements()
                    .last()
                    .is_some_and(|last| last.kind == "fallthrough_statement");
                let ending = if falls { Node::NOTHING } else { Node::jump(end, Node::NOTHING) };
                (test, Node::sequence(vec![prelude, this.statements(case), ending]))
            });
            match test {
                Some(test) => {
                    tests.push(Node::branch(test, Node::jump(label, Node::NOTHING), Node::NOTHING))
                }
                None => otherwise = label,
            }
            bodies.push((label, body));
        }
        tests.push(Node::jump(otherwise, Node::NOTHING));
        bodies.into_iter().fold(Node::sequence(tests), |earlier, (label, body)| {
            Node::sequence(vec![Node::labeled(label, earlier), body])
        })
    }

    fn switch(&mut self, node: &Syntax) -> Node {
        let subject = self.declare(None);
        let value =
            node.child("value").map_or(Node::constant(true), |value| self.expression(value));
        let cases = self.cases(node, |this, case| {
            let tests = case.list("value").iter().map(|value| {
                let is_constant = this.is_constant(value);
                let value = this.expression(value);
                Node::custom(move |m, frame| {
                    let subject = frame.get(subject.index);
                    let value = m.eval(&value, frame)?;
                    let value =
                        if is_constant { constants::beside(m, value, &subject) } else { value };
                    operators::equal(m, &subject, &value, false, 0)
                })
            });
            (any_of(tests.collect()), Node::NOTHING)
        });
        Node::sequence(vec![Node::store(subject, value), cases])
    }

    fn type_switch(&mut self, node: &Syntax) -> Node {
        let subject = self.declare(None);
        let value = self.part(node, "value");
        let cases = self.cases(node, |this, case| {
            let tests = case.all("type").map(|ty| {
                let ty = (ty.text() != "nil").then(|| this.resolve(Some(ty)));
                Node::custom(move |m, frame| {
                    let value = frame.get(subject.index);
                    Ok(match ty {
                        Some(ty) => values::has_type(m, &value, ty.get(m, frame)),
                        None if value.as_object().is_some() => false.into(),
                        None => operators::is_nil(m, &value),
                    })
                })
            });
            let test = any_of(tests.collect());
            let value = match case.all("type").count() {
                1 => Node::unary(
                    |m, value| Ok(values::out_of_interface(m, value)),
                    Node::Load(subject),
                ),
                _ => Node::Load(subject),
            };
            (test, Node::store(this.declare(node.list("alias").first()), value))
        });
        Node::custom(move |m, frame| {
            let value = m.eval(&value, frame)?;
            m.split(&value, &mut |m, value| {
                m.store(frame, subject, value);
                m.eval(&cases, frame)
            })
        })
    }

    /// Takes any case that may be ready.
    fn select(&mut self, node: &Syntax) -> Node {
        let chosen = self.declare(None);
        let received = self.declare(None);
        let mut channels = Vec::new();
        let mut has_default = false;
        let cases = self.cases(node, |this, case| {
            let number = Node::Constant(Value::Int(channels.len() as i64));
            let Some(action) = case.child("communication") else {
                has_default = true;
                return (None, Node::NOTHING);
            };
            let prelude = match action.child("right") {
                Some(receive) => {
                    channels.push(this.part(unparenthesized(receive), "operand"));
                    let targets =
                        this.targets(action).into_iter().chain([Target::Blank, Target::Blank]);
                    assign(targets.take(2).collect(), Node::Load(received))
                }
                None => {
                    channels.push(Node::NOTHING);
                    this.statement(action, None)
                }
            };
            let test = Node::binary(|_, a, b| Ok(a.is(&b).into()), Node::Load(chosen), number);
            (Some(test), prelude)
        });
        Node::custom(move |m, frame| {
            let channels = eval_all(m, &channels, frame)?;
            choose(m, &channels, has_default, &mut |m, choice| {
                if let Value::Int(at) = choice
                    && !matches!(channels[at as usize], Value::Undefined)
                {
                    let pair = goroutines::receive(m, channels[at as usize].clone())?;
                    m.store(frame, received, pair);
                }
                m.store(frame, chosen, choice);
                m.eval(&cases, frame)
            })
        })
    }
}

/// Runs `case` with the position of each channel that a `select` may take, or with nil for its
/// default. The channel of a case that sends is undefined.
fn choose(
    m: &mut Machine,
    channels: &[Value],
    has_default: bool,
    case: &mut dyn FnMut(&mut Machine, Value) -> Flow,
) -> Flow {
    let mut choices = Vec::new();
    let mut is_one_ready = false;
    for (at, channel) in (0..).zip(channels) {
        let is_sent_to = matches!(channel, Value::Undefined);
        let is_raced = goroutines::is_raced(m, channel);
        let readiness = goroutines::readiness(m, channel);
        is_one_ready |= readiness == Readiness::Ready && !is_raced;
        let is_possible = match readiness {
            Readiness::Unknown => is_raced || !has_default,
            other => other == Readiness::Ready || is_sent_to,
        };
        choices.extend(is_possible.then_some(Value::Int(at)));
    }
    choices.extend((has_default && !is_one_ready).then_some(Value::Null));
    if choices.is_empty() {
        return goroutines::block(m);
    }
    let guard = m.cause(cause::ORDER, "depends on which channel is ready first");
    m.for_one_of(&choices, &guard, case)
}

/// Halves the list at each level, since a case may name thousands of values.
fn any_of(mut tests: Vec<Node>) -> Option<Node> {
    if tests.len() < 2 {
        return tests.pop();
    }
    let second = any_of(tests.split_off(tests.len() / 2))?;
    Some(Node::Or(Box::new([any_of(tests)?, second])))
}

/// Records in a variable what its test against nil has shown.
fn narrow(slot: Slot, is_set: bool) -> Node {
    Node::custom(move |m, frame| {
        if let Value::Unknown(unknown) = frame.outer(slot.depth).get(slot.index)
            && unknown.ty == Type::Any
            && unknown.truthy != Some(is_set)
        {
            let narrowed =
                if is_set { values::without_nil(m, &unknown) } else { values::nil_of(m, &unknown) };
            m.store(frame, slot, narrowed);
        }
        Ok(Value::Undefined)
    })
}
