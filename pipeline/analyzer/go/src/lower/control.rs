//! Branches and loops.

use super::expressions::Target;
use super::failure::{Stakes, nil_test};
use super::statements::{assign, store_all};
use super::{Exit, Lowerer, eval_all};
use crate::Node;
use crate::builtins::system;
use crate::engine::{Flow, Label, Loop, ObjectId, Slot, Type, Value};
use crate::project::resolve::Meaning;
use crate::project::types::Shape;
use crate::runtime::{collections, constants, operators, sharing, slices, values};
use crate::syntax::{Syntax, Tree, unparenthesized};

/// Since this release each turn of a loop has its own variables.
const VARIABLES_PER_TURN: [u32; 3] = [1, 22, 0];

const MOST_UNMODELLED_CALLS: u64 = 200;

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
        self.stakes = node
            .child("initializer")
            .map_or(Stakes::None, |first| self.stakes_of(first, std::slice::from_ref(node), false));
        let first = node.child("initializer").map(|first| self.statement(first, None));
        let rest = match node.kind {
            "block" => self.statements(node, false),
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

    fn block(&mut self, block: Option<&Syntax>) -> Node {
        block.map_or(Node::NOTHING, |block| {
            self.nested(block.start, |this| match block.kind {
                "if_statement" => this.control(block, None),
                _ => this.statements(block, false),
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

    /// Lowers one turn of a loop, in a frame of its own if something may keep its variables.
    fn turn(&mut self, body: &Syntax, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        let keeps = |node: &Tree| {
            node.kind == "func_literal" || (node.kind == "unary_expression" && node.token == "&")
        };
        if !body.contains(&keeps) {
            return lower(self);
        }
        let outer = std::mem::take(&mut self.slots);
        self.level += 1;
        let turn = self.nested(self.block_start, lower);
        self.level -= 1;
        Node::Scope(std::mem::replace(&mut self.slots, outer), Box::new(turn))
    }

    fn loop_body(&mut self, body: &Syntax) -> Node {
        let next = self.exits.last().and_then(|exit| exit.next).unwrap_or_default();
        Node::labeled(next, self.block(Some(body)))
    }

    fn has_variables_per_turn(&self) -> bool {
        self.scope.file.id == 0
            || self.program.manifest().go.is_none_or(|version| version >= VARIABLES_PER_TURN)
    }

    fn repeat(&mut self, node: &Syntax) -> Node {
        let Some(body) = node.child("body") else { return self.skipped(node) };
        let header = node.children.first().filter(|first| first.role != "body");
        let (first, test, step) = match header {
            Some(clause) if clause.kind == "range_clause" => return self.range(clause, body),
            Some(clause) if clause.kind == "for_clause" => {
                (clause.child("initializer"), clause.child("condition"), clause.child("update"))
            }
            test => (None, test, None),
        };
        let counters = first
            .filter(|first| first.token == ":=" && self.has_variables_per_turn())
            .map_or(&[][..], |first| first.list("left"));
        let first = first.map_or(Node::NOTHING, |first| self.statement(first, None));
        let watch = test.is_none().then(|| self.watch_endless());
        let (reset, watch) = watch.unwrap_or((Node::NOTHING, Node::NOTHING));
        let test = test.map_or(Node::constant(true), |test| self.expression(test));
        let step = step.map_or(Node::NOTHING, |step| self.statement(step, None));
        let level = self.level;
        let turn = self.turn(body, |this| {
            let shared: Vec<_> = counters
                .iter()
                .filter(|_| this.level > level)
                .filter_map(|name| Some((name, this.local(name)?.0)))
                .collect();
            let pairs: Vec<(Slot, Slot)> =
                shared.into_iter().map(|(name, outer)| (this.declare(Some(name)), outer)).collect();
            let copy_in = pairs.iter().map(|(own, outer)| Node::store(*own, Node::Load(*outer)));
            let copy_out = pairs.iter().map(|(own, outer)| Node::store(*outer, Node::Load(*own)));
            Node::sequence(copy_in.chain([this.loop_body(body)]).chain(copy_out).collect())
        });
        Node::sequence(vec![
            first,
            reset,
            Node::Loop(Box::new(Loop { test, body: Node::sequence(vec![turn, step, watch]) })),
        ])
    }

    /// A loop without a condition that keeps calling unknown code is waiting on the outside world.
    /// Gives what runs before the loop and after each turn.
    fn watch_endless(&mut self) -> (Node, Node) {
        let start = self.declare(None);
        let reset = Node::store(
            start,
            Node::custom(|m, _| Ok(Value::Int(m.runtime.unmodelled_calls as i64))),
        );
        let watch = Node::unary(
            |m, start| match start {
                Value::Int(start)
                    if m.runtime.unmodelled_calls - start as u64 > MOST_UNMODELLED_CALLS =>
                {
                    Err(system::park(m))
                }
                _ => Ok(Value::Undefined),
            },
            Node::Load(start),
        );
        (reset, watch)
    }

    fn range(&mut self, clause: &Syntax, body: &Syntax) -> Node {
        let source = self.part(clause, "right");
        let [key, item, is_shuffled] = [(); 3].map(|()| self.declare(None));
        let level = self.level;
        let count = clause.list("left").len();
        let bind = move |this: &mut Self| {
            let [key, item] = [key, item].map(|slot| this.slot(level, slot.index));
            let targets = this.targets(clause);
            Node::custom(move |m, frame| {
                let own = frame.outer(key.depth);
                let item =
                    if count > 1 { values::copy(m, own.get(item.index)) } else { Value::Null };
                store_all(m, frame, &targets, vec![own.get(key.index), item])
            })
        };
        self.ranges.push((clause.start, level, is_shuffled.index));
        let shared = (!self.has_variables_per_turn()).then(|| bind(self));
        let is_shared = shared.is_some();
        let turn = self.turn(body, |this| {
            Node::sequence(vec![
                if is_shared { Node::NOTHING } else { bind(this) },
                this.loop_body(body),
            ])
        });
        let turn = Node::sequence(shared.into_iter().chain([turn]).collect());
        self.ranges.pop();
        Node::custom(move |m, frame| {
            let source = m.eval(&source, frame)?;
            sharing::note_copy(m, &values::plain(m, &source));
            let (turns, shuffled) = collections::turns(m, &source)?;
            m.store(frame, is_shuffled, shuffled.into());
            let outer = m.runtime.earlier_turns.clone();
            let first_object = m.heap.len();
            let count = turns.len();
            let is_slice = |id: &ObjectId| {
                matches!(*m.runtime.program.structure(values::object_type(m, *id)), Shape::Slice(_))
            };
            let slice = slices::list_of(m, &source).filter(is_slice);
            let result: Flow<()> = turns.into_iter().try_for_each(|(index, value, guard)| {
                m.runtime.earlier_turns =
                    if shuffled { first_object..m.heap.len() } else { outer.clone() };
                let value = slice
                    .and_then(|id| collections::item_now(m, id, &index, count))
                    .unwrap_or(value);
                m.store(frame, key, index);
                m.store(frame, item, value);
                match guard {
                    Some(guard) => m.perhaps(&guard, &mut |m| m.eval(&turn, frame)),
                    None => m.eval(&turn, frame),
                }
                .map(drop)
            });
            m.runtime.earlier_turns = outer;
            result.map(|()| Value::Undefined)
        })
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
                (test, Node::sequence(vec![prelude, this.statements(case, false), ending]))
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
            (test, Node::store(this.declare(node.list("alias").first()), Node::Load(subject)))
        });
        Node::sequence(vec![Node::store(subject, value), cases])
    }

    /// Takes the first case that is ready, else the default. A wait that ends may end in any case.
    fn select(&mut self, node: &Syntax) -> Node {
        let chosen = self.declare(None);
        let received = self.declare(None);
        let mut channels = Vec::new();
        let mut has_way_out = None;
        let cases = self.cases(node, |this, case| {
            let number = channels.len() as i64;
            let Some(action) = case.child("communication") else {
                has_way_out = has_way_out.or(Some(-1));
                return (None, Node::NOTHING);
            };
            let prelude = match action.child("right") {
                Some(receive) => {
                    channels.push(this.part(unparenthesized(receive), "operand"));
                    let targets = this.targets(action);
                    let received = Node::Load(received);
                    assign(
                        targets.into_iter().chain([Target::Blank, Target::Blank]).take(2).collect(),
                        received,
                    )
                }
                None => {
                    has_way_out = Some(number);
                    channels.push(Node::NOTHING);
                    this.statement(action, None)
                }
            };
            let test = Node::binary(
                |m, a, b| operators::equal(m, &a, &b, false, 0),
                Node::Load(chosen),
                Node::Constant(Value::Int(number)),
            );
            (Some(test), prelude)
        });
        let choose = Node::custom(move |m, frame| {
            for (number, channel) in eval_all(m, &channels, frame)?.iter().enumerate() {
                if let Some((value, is_open)) = collections::poll(m, channel) {
                    let pair = values::tuple(m, vec![value, is_open]);
                    m.store(frame, received, pair);
                    return Ok(Value::Int(number as i64));
                }
            }
            let answer = has_way_out
                .map_or_else(|| collections::wait(m), |number| Ok(Value::Int(number)))?;
            m.store(frame, received, answer.clone());
            Ok(answer)
        });
        Node::sequence(vec![Node::store(chosen, choose), cases])
    }

    /// Whether an index is the key of a `range`, or a parameter such as those of a sort's `less`.
    pub(super) fn is_counter(&self, node: &Syntax) -> bool {
        let Some(Meaning::Local { level, declared_at, .. }) =
            self.program.meaning(&self.scope, node)
        else {
            return false;
        };
        self.ranges.iter().any(|(start, ..)| *start == declared_at)
            || (level == self.function_level && declared_at < self.body_start)
    }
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
        {
            m.store(frame, slot, if is_set { unknown.assuming(true) } else { Value::Null });
        }
        Ok(Value::Undefined)
    })
}
