//! Exception handlers. An instruction that may throw is a `try` of its own, which jumps to the
//! `catch` blocks around it and runs the `finally` blocks on the way.

use std::rc::Rc;

use super::{Body, slot};
use crate::engine::{Label, Slot, Value};
use crate::project::types::Node;
use crate::runtime;
use crate::syntax::assembly::image::{Clause, Handling};
use crate::syntax::assembly::instructions::Instruction;

/// Where `endfinally` goes. It lies between the labels of offsets and those of loops.
pub const END_OF_FINALLY: Label = Label::MAX / 2;

/// Calls, `throw`, divisions, casts, and uses of a field or an array.
fn may_throw(code: u16) -> bool {
    matches!(code, 0x28 | 0x5b..=0x5e | 0x6f | 0x73 | 0x74 | 0x7a | 0x7b | 0x8e..=0xa5 | 0xfe1a)
}

fn shared(node: Rc<Node>) -> Node {
    Node::custom(move |m, frame| m.eval(&node, frame))
}

impl Body<'_> {
    /// Each clause has a slot for its exception.
    fn thrown(&self, clause: usize) -> Slot {
        slot(self.entry.index - 1 - clause as u32)
    }

    /// The clauses that guard an offset, the innermost first.
    fn guarding(&self, offset: usize) -> Vec<(usize, Clause)> {
        let clauses = self.clauses.iter().cloned().enumerate();
        clauses.filter(|(_, clause)| clause.guarded.contains(&offset)).collect()
    }

    fn finally(&mut self, position: usize) -> Option<Node> {
        if !self.finally_blocks.contains_key(&position) {
            // A damaged block may guard itself.
            self.finally_blocks.insert(position, Rc::new(Node::NOTHING));
            let block = self.clauses[position].handler.clone();
            let [start, end] = [block.start, block.end]
                .map(|offset| self.instructions.partition_point(|found| found.offset < offset));
            let depth = self.depth.replace(0);
            let code = self.region(self.instructions.get(start..end)?, None)?;
            self.depth = depth;
            self.finally_blocks.insert(position, Rc::new(Node::labeled(END_OF_FINALLY, code)));
        }
        Some(shared(self.finally_blocks[&position].clone()))
    }

    pub(super) fn leave(&mut self, instruction: &Instruction) -> Option<Node> {
        let target = instruction.targets.first()?;
        let mut steps = Vec::new();
        for (position, clause) in self.guarding(instruction.offset) {
            if clause.handling == Handling::Finally && !clause.guarded.contains(target) {
                steps.push(self.finally(position)?);
            }
        }
        steps.push(self.branch(instruction, 0)?);
        Some(Node::sequence(steps))
    }

    pub(super) fn rethrow(&self, offset: usize) -> Option<Node> {
        let position = self.clauses.iter().position(|clause| clause.handler.contains(&offset))?;
        Some(Node::Throw(Box::new(Node::Load(self.thrown(position)))))
    }

    /// Goes on into the handler, or passes the exception on.
    pub(super) fn end_filter(&mut self, offset: usize) -> Option<Node> {
        let ends_here = |clause: &Clause| clause.handler.start == offset + 2;
        let position = self.clauses.iter().position(ends_here)?;
        let verdict = self.pop()?;
        let handler = self.enter(position, offset, offset + 2);
        Some(Node::branch(verdict, handler, self.rethrow(offset + 2)?))
    }

    fn enter(&mut self, clause: usize, from: usize, to: usize) -> Node {
        self.depths.insert(to, 1);
        let keep = Node::store(slot(self.entry.index + 1), Node::Load(self.thrown(clause)));
        Node::sequence(vec![keep, self.jump(from, to)])
    }

    pub(super) fn guard(&mut self, instruction: &Instruction, mut node: Node) -> Option<Node> {
        if !may_throw(instruction.code) {
            return Some(node);
        }
        let offset = instruction.offset;
        for (position, clause) in self.guarding(offset) {
            let thrown = self.thrown(position);
            let pass_on = Node::Throw(Box::new(Node::Load(thrown)));
            let only_cleans = matches!(clause.handling, Handling::Finally | Handling::Fault);
            let handler = match clause.handling {
                Handling::Catch(token) => {
                    let ty = self.decoder.type_of(token)?;
                    let test = Node::custom(move |m, frame| {
                        runtime::is_instance(m, frame.get(thrown.index), &ty)
                    });
                    Node::branch(test, self.enter(position, offset, clause.handler.start), pass_on)
                }
                // A filter that refuses leaves the exception to the next clause.
                Handling::Filter(start) => {
                    let test = Node::unary(
                        |m, _| Ok(runtime::unmodelled(m, "an exception filter")),
                        Node::Constant(Value::Null),
                    );
                    Node::branch(test, self.enter(position, offset, start), pass_on)
                }
                Handling::Finally | Handling::Fault => {
                    Node::sequence(vec![self.finally(position)?, pass_on])
                }
            };
            let body = node;
            node = Node::custom(move |m, frame| {
                if only_cleans && !m.has_handler() {
                    return m.eval(&body, frame);
                }
                m.catching(&mut |m| m.eval(&body, frame), &mut |m, error| {
                    m.store(frame, thrown, error);
                    m.eval(&handler, frame)
                })
            });
        }
        Some(node)
    }
}
