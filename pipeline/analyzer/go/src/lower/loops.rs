//! `for` statements.

use super::Lowerer;
use super::statements::store_all;
use crate::Node;
use crate::engine::{Loop, Slot, Value, cause};
use crate::project::resolve::Meaning;
use crate::runtime::{goroutines, ranges, sharing, values};
use crate::syntax::{Syntax, Tree};

/// Since this release each turn of a loop has its own variables.
const VARIABLES_PER_TURN: [u32; 3] = [1, 22, 0];

/// A loop without a condition is followed turn by turn until it has called out so often.
const MOST_OUTSIDE_CONTACTS: u64 = 100;

impl Lowerer {
    /// Lowers one turn of a loop. In a frame of its own, its variables end with it.
    fn turn(&mut self, lower: impl FnOnce(&mut Self) -> Node) -> Node {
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
            || self.program.language_version().is_none_or(|version| version >= VARIABLES_PER_TURN)
    }

    pub(super) fn repeat(&mut self, node: &Syntax) -> Node {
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
        let test = test.map(|test| self.expression(test));
        let step = step.map_or(Node::NOTHING, |step| self.statement(step, None));
        let keeps = |node: &Tree| {
            node.kind == "func_literal" || (node.kind == "unary_expression" && node.token == "&")
        };
        let is_kept = body.contains(&keeps);
        let turn = self.turn(|this| {
            let shared: Vec<_> = counters
                .iter()
                .filter(|_| is_kept)
                .filter_map(|name| Some((name, this.local(name)?.0)))
                .collect();
            let pairs: Vec<(Slot, Slot)> =
                shared.into_iter().map(|(name, outer)| (this.declare(Some(name)), outer)).collect();
            let copy_in = pairs.iter().map(|(own, outer)| Node::store(*own, Node::Load(*outer)));
            let copy_out = pairs.iter().map(|(own, outer)| Node::store(*outer, Node::Load(*own)));
            Node::sequence(copy_in.chain([this.loop_body(body)]).chain(copy_out).collect())
        });
        let body = Node::sequence(vec![turn, step]);
        let repeated = match test {
            Some(test) => Node::Loop(Box::new(Loop { test, body })),
            None => self.endless(body),
        };
        Node::sequence(vec![first, repeated])
    }

    /// A loop without a condition that keeps calling out has any number of further turns.
    fn endless(&mut self, body: Node) -> Node {
        let start = self.declare(None);
        let contacts = Node::custom(|m, _| Ok(Value::Int(m.runtime.outside_contacts as i64)));
        let body = Node::custom(move |m, frame| {
            let is_within =
                |start: i64| m.runtime.outside_contacts - start as u64 <= MOST_OUTSIDE_CONTACTS;
            if matches!(frame.get(start.index), Value::Int(start) if is_within(start)) {
                return m.eval(&body, frame);
            }
            let guard = m.cause(cause::RUN_TIME_INPUT, "depends on how often a loop has turned");
            m.repeat(&guard, &mut |m| m.eval(&body, frame))?;
            goroutines::block(m)
        });
        let test = Node::constant(true);
        Node::sequence(vec![
            Node::store(start, contacts),
            Node::Loop(Box::new(Loop { test, body })),
        ])
    }

    fn range(&mut self, clause: &Syntax, body: &Syntax) -> Node {
        let source = self.part(clause, "right");
        let [key, item] = [(); 2].map(|()| self.declare(None));
        let level = self.level;
        let count = clause.list("left").len();
        let bind = move |this: &mut Self| {
            let [key, item] = [key, item].map(|slot| this.slot(level, slot.index));
            let targets = this.targets(clause);
            Node::custom(move |m, frame| {
                let own = frame.outer(key.depth);
                let mut pair = Vec::new();
                for slot in [key, item].into_iter().take(count) {
                    pair.push(values::copy(m, own.get(slot.index)));
                }
                for slot in [key, item] {
                    m.heap.store(own, slot.index, Value::Undefined);
                }
                store_all(m, frame, &targets, pair)
            })
        };
        self.ranges.push(clause.start);
        let shared = (!self.has_variables_per_turn()).then(|| bind(self));
        let is_shared = shared.is_some();
        let turn = self.turn(|this| {
            Node::sequence(vec![
                if is_shared { Node::NOTHING } else { bind(this) },
                this.loop_body(body),
            ])
        });
        let turn = Node::sequence(shared.into_iter().chain([turn]).collect());
        self.ranges.pop();
        let is_model = self.scope.file.id == 0;
        Node::custom(move |m, frame| {
            let source = m.eval(&source, frame)?;
            sharing::note_copy(m, &values::plain(m, &source));
            ranges::run(m, &source, is_model, &mut |m, next| {
                m.store(frame, key, next.key);
                m.store(frame, item, next.item);
                m.eval(&turn, frame).map(|_| Value::Undefined)
            })
        })
    }

    /// Whether an index is the key of a `range`, or a parameter such as those of a sort's `less`.
    pub(super) fn is_counter(&self, node: &Syntax) -> bool {
        let Some(Meaning::Local { level, declared_at, .. }) =
            self.program.meaning(&self.scope, node)
        else {
            return false;
        };
        self.ranges.contains(&declared_at)
            || (level == self.function_level && declared_at < self.body_start)
    }
}
