//! Lowers IL. The stack becomes variables, and branches become labels and loops.

mod handlers;
pub mod operations;
mod sequences;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use crate::engine::{self, Loop, RETURN, Slot, Value, cause, limits};
use crate::project::types::{FIRST_PARAMETER, Node, Ty};
use crate::runtime::{self, Net};
use crate::syntax::assembly::attributes::float;
use crate::syntax::assembly::image::{Clause, Handling, METHOD, token};
use crate::syntax::assembly::instructions;
use crate::syntax::assembly::instructions::Instruction;
use crate::syntax::assembly::signatures::Decoder;
use operations::Operation;

/// Each branch target is a level of nesting.
const MOST_TARGETS: usize = 2 * limits::SYNTAX_DEPTH as usize;
const MOST_CLAUSES: usize = 200;
/// The labels that leave loops come after all others.
const FIRST_EXIT: u32 = handlers::END_OF_FINALLY + 1;
const COMPARISONS: [&str; 10] = ["==", ">=", ">", "<=", "<", "!=", ">=", ">", "<=", "<"];

pub fn lower(decoder: &Decoder, row: u32) -> engine::Code<Net> {
    try_lower(decoder, row).unwrap_or_else(|| {
        let body = Node::skipped(
            cause::SYNTAX,
            "a method's IL cannot be read".to_owned(),
            decoder.assembly.place,
        );
        engine::Code { slots: FIRST_PARAMETER, body }
    })
}

fn try_lower(decoder: &Decoder, row: u32) -> Option<engine::Code<Net>> {
    let image = &decoder.assembly.image;
    let (bytes, locals) = image.body(row)?;
    let signature = decoder.signature(image.blob((METHOD, row), 4)?)?;
    let locals =
        if locals.1 == 0 { Vec::new() } else { decoder.read_types(image.blob(locals, 0)?)? };
    let instructions = instructions::decode(bytes)?;
    let clauses = image.clauses(row).filter(|clauses| clauses.len() <= MOST_CLAUSES)?;
    let mut targets: BTreeSet<usize> =
        instructions.iter().flat_map(|instruction| instruction.targets.clone()).collect();
    for clause in &clauses {
        match clause.handling {
            Handling::Catch(_) => targets.extend([clause.handler.start]),
            Handling::Filter(start) => targets.extend([start, clause.handler.start]),
            Handling::Finally | Handling::Fault => {}
        }
    }
    if targets.len() > MOST_TARGETS
        || !targets
            .iter()
            .all(|target| instructions.binary_search_by_key(target, |found| found.offset).is_ok())
    {
        return None;
    }
    let first_local = FIRST_PARAMETER + signature.parameters.len() as u32;
    let entry = first_local + (locals.len() + clauses.len()) as u32;
    let mut body = Body {
        decoder,
        instructions: &instructions,
        clauses,
        finally_blocks: BTreeMap::new(),
        loops: loops(&instructions),
        has_this: signature.has_this,
        returns: signature.returns,
        first_local,
        locals,
        entry: slot(entry),
        targets,
        depths: BTreeMap::new(),
        depth: Some(0),
        deepest: 0,
    };
    let mut steps = vec![Node::store(body.entry, Node::Constant(Value::Int(-1)))];
    for (index, ty) in (first_local..).zip(body.locals.clone()) {
        steps.push(Node::store(slot(index), operations::converted(Node::NOTHING, ty)));
    }
    steps.push(body.region(&instructions, None)?);
    Some(engine::Code {
        slots: entry + 2 + body.deepest,
        body: Node::at(decoder.assembly.place, Node::sequence(steps)),
    })
}

fn slot(index: u32) -> Slot {
    Slot { depth: 0, index }
}

/// The offsets that each loop spans, outer loops first. Loops that overlap are widened until they
/// nest.
fn loops(instructions: &[Instruction]) -> Vec<Range<usize>> {
    let mut ends = BTreeMap::new();
    for instruction in instructions {
        ends.extend(
            instruction
                .targets
                .iter()
                .filter(|target| **target <= instruction.offset)
                .map(|target| (*target, instruction.offset + 1)),
        );
    }
    let mut loops: Vec<Range<usize>> = Vec::new();
    for (start, end) in ends.into_iter().rev() {
        let end = loops
            .iter()
            .rev()
            .fold(end, |end, inner| if inner.start < end { end.max(inner.end) } else { end });
        loops.push(start..end);
    }
    loops.reverse();
    loops
}

/// Where a forward jump to an offset arrives, and where the loop that starts there turns round.
fn labels(offset: usize) -> (u32, u32) {
    (offset as u32 * 2 + 1, offset as u32 * 2 + 2)
}

struct Body<'a> {
    decoder: &'a Decoder<'a>,
    instructions: &'a [Instruction],
    clauses: Vec<Clause>,
    /// By the position of its clause, each that has been lowered.
    finally_blocks: BTreeMap<usize, Rc<Node>>,
    loops: Vec<Range<usize>>,
    has_this: bool,
    returns: Ty,
    first_local: u32,
    locals: Vec<Ty>,
    /// Holds the target of a jump into the middle of a loop. The stack's slots follow it.
    entry: Slot,
    targets: BTreeSet<usize>,
    /// The height of the stack at each target.
    depths: BTreeMap<usize, u32>,
    /// None where no path leads.
    depth: Option<u32>,
    deepest: u32,
}

impl Body<'_> {
    /// A whole method, or the inside of the loop that starts at `head`.
    fn region(&mut self, mut instructions: &[Instruction], head: Option<usize>) -> Option<Node> {
        let mut steps = head.map(|head| self.dispatch(head)).unwrap_or_default();
        while let Some(first) = instructions.first() {
            let offset = first.offset;
            let inner = self
                .loops
                .iter()
                .find(|range| range.start == offset && head != Some(offset))
                .cloned();
            if self.targets.contains(&offset) {
                // A loop's body is first reached from its end, with an empty stack.
                self.depth = self.depth.or(self.depths.get(&offset).copied()).or(Some(0));
                if head != Some(offset) {
                    steps = vec![Node::labeled(labels(offset).0, Node::sequence(steps))];
                }
            }
            let length = inner
                .as_ref()
                .map_or(1, |range| instructions.partition_point(|found| found.offset < range.end));
            let (unit, rest) = instructions.split_at(length);
            if inner.is_some() {
                let exit = FIRST_EXIT + offset as u32;
                let enumerator = self.enumerator(unit);
                let turn = self.region(unit, Some(offset))?;
                let body = Node::labeled(
                    labels(offset).1,
                    Node::sequence(vec![turn, Node::jump(exit, Node::NOTHING)]),
                );
                steps.push(Node::labeled(exit, self.repeated(body, enumerator)));
            } else if self.depth.is_some() {
                let node = self.instruction(first)?;
                steps.push(self.guard(first, node)?);
                self.depth = self.depth.filter(|_| !first.ends_flow());
            }
            instructions = rest;
        }
        Some(Node::sequence(steps))
    }

    fn repeated(&self, body: Node, enumerator: Option<Node>) -> Node {
        let endless = |body| Node::Loop(Box::new(Loop { test: Node::constant(true), body }));
        let Some(enumerator) = enumerator else { return endless(body) };
        let entry = self.entry;
        let body = Rc::new(body);
        let turn = body.clone();
        let unordered = Node::custom(move |m, frame| {
            sequences::walk_in_any_order(m, frame, &enumerator, &turn, entry)
        });
        Node::sequence(vec![unordered, endless(Node::custom(move |m, frame| m.eval(&body, frame)))])
    }

    /// The start of a loop's turn, which passes a jump from outside on to its target.
    fn dispatch(&self, head: usize) -> Vec<Node> {
        let end =
            self.loops.iter().find(|range| range.start == head).map_or(head + 1, |range| range.end);
        let pass_on = |&target: &usize| {
            let entry = self.entry;
            let wanted = Value::Int(target as i64);
            let is_wanted = Node::custom(move |m, frame| {
                runtime::binary(m, "==", frame.get(entry.index), wanted.clone())
            });
            let arrive = Node::store(entry, Node::Constant(Value::Int(-1)));
            Node::branch(
                is_wanted,
                Node::sequence(vec![arrive, self.jump(head, target)]),
                Node::NOTHING,
            )
        };
        self.targets.range(head + 1..end).map(pass_on).collect()
    }

    fn jump(&self, from: usize, to: usize) -> Node {
        let entered = self.loops.iter().find(|range| range.contains(&to) && !range.contains(&from));
        match entered.map(|range| range.start) {
            _ if to <= from => Node::jump(labels(to).1, Node::NOTHING),
            Some(head) if head != to => Node::jump(
                labels(head).0,
                Node::store(self.entry, Node::Constant(Value::Int(to as i64))),
            ),
            _ => Node::jump(labels(to).0, Node::NOTHING),
        }
    }

    fn branch(&mut self, instruction: &Instruction, position: usize) -> Option<Node> {
        let target = *instruction.targets.get(position)?;
        self.depths.insert(target, self.depth?);
        Some(self.jump(instruction.offset, target))
    }

    fn pop(&mut self) -> Option<Node> {
        self.depth = Some(self.depth?.checked_sub(1)?);
        Some(Node::Load(slot(self.entry.index + 1 + self.depth?)))
    }

    fn push(&mut self, value: Node) -> Option<Node> {
        let depth = self.depth?;
        self.deepest = self.deepest.max(depth);
        self.depth = Some(depth + 1);
        Some(Node::store(slot(self.entry.index + 1 + depth), value))
    }

    fn argument(&self, index: i64) -> Option<Slot> {
        let index = if self.has_this && index == 0 {
            0
        } else {
            index as u32 + FIRST_PARAMETER - u32::from(self.has_this)
        };
        (index < self.first_local).then_some(slot(index))
    }

    fn local(&self, index: i64) -> Option<(Slot, Ty)> {
        Some((slot(self.first_local + index as u32), self.locals.get(index as usize)?.clone()))
    }

    fn apply(&mut self, Operation { operands, has_result, run }: Operation) -> Option<Node> {
        let first = self.entry.index + 1 + self.depth?.checked_sub(operands)?;
        self.depth = Some(self.depth? - operands);
        let node = Node::custom(move |m, frame| {
            let bindings = runtime::bindings(m, &frame.get(1));
            run(m, &bindings, (first..first + operands).map(|index| frame.get(index)).collect())
        });
        if has_result { self.push(node) } else { Some(node) }
    }

    fn instruction(&mut self, instruction: &Instruction) -> Option<Node> {
        let code = instruction.code;
        let operand = instruction.operand;
        let address = |slot: Slot| {
            Node::custom(move |m, frame: &Rc<_>| {
                Ok(runtime::reference_to_slot(m, frame, slot.index))
            })
        };
        let integer = |number| Node::Constant(Value::Int(number));
        match code {
            0x02..=0x05 => self.push(Node::Load(self.argument(i64::from(code) - 0x02)?)),
            0x0e | 0xfe09 => self.push(Node::Load(self.argument(operand)?)),
            0x0f | 0xfe0a => self.push(address(self.argument(operand)?)),
            0x10 | 0xfe0b => Some(Node::store(self.argument(operand)?, self.pop()?)),
            0x06..=0x09 => self.push(Node::Load(self.local(i64::from(code) - 0x06)?.0)),
            0x11 | 0xfe0c => self.push(Node::Load(self.local(operand)?.0)),
            0x12 | 0xfe0d => self.push(address(self.local(operand)?.0)),
            0x0a..=0x0d | 0x13 | 0xfe0e => {
                let (slot, ty) =
                    self.local(if code <= 0x0d { i64::from(code) - 0x0a } else { operand })?;
                Some(Node::store(slot, operations::converted(self.pop()?, ty)))
            }
            0x14 => self.push(Node::Constant(Value::Null)),
            0x15..=0x1e => self.push(integer(i64::from(code) - 0x16)),
            0x1f..=0x21 => self.push(integer(operand)),
            0x22 => self.push(Node::Constant(float(operand as u64))),
            0x23 => self.push(Node::Constant(Value::Float(f64::from_bits(operand as u64)))),
            0x72 => self.push(Node::constant(
                self.decoder.assembly.image.user_string(token(operand as u32).1)?,
            )),
            0x25 => {
                let top = self.pop()?;
                self.depth = Some(self.depth? + 1);
                self.push(top)
            }
            0x26 => self.pop(),
            0x2a if self.returns.is("Void") => {
                Some(Node::jump(RETURN, Node::Constant(Value::Null)))
            }
            0x2a if self.returns.is("IEnumerable") => {
                let sequence = operations::converted(self.pop()?, self.returns.clone());
                Some(Node::jump(RETURN, Node::unary(sequences::as_query, sequence)))
            }
            0x2a => {
                Some(Node::jump(RETURN, operations::converted(self.pop()?, self.returns.clone())))
            }
            0x7a => Some(Node::Throw(Box::new(self.pop()?))),
            0x2b | 0x38 => self.branch(instruction, 0),
            0xdd | 0xde => self.leave(instruction),
            0xdc => Some(Node::jump(handlers::END_OF_FINALLY, Node::NOTHING)),
            0xfe11 => self.end_filter(instruction.offset),
            0xfe1a => self.rethrow(instruction.offset),
            0x2c | 0x2d | 0x39 | 0x3a => {
                let test = Node::unary(operations::truth, self.pop()?);
                let jump = self.branch(instruction, 0)?;
                Some(if matches!(code, 0x2d | 0x3a) {
                    Node::branch(test, jump, Node::NOTHING)
                } else {
                    Node::branch(test, Node::NOTHING, jump)
                })
            }
            0x2e..=0x37 | 0x3b..=0x44 => {
                let position = usize::from(if code <= 0x37 { code - 0x2e } else { code - 0x3b });
                let compare =
                    self.apply(operations::comparison(COMPARISONS[position], position > 5))?;
                Some(Node::sequence(vec![
                    compare,
                    Node::branch(self.pop()?, self.branch(instruction, 0)?, Node::NOTHING),
                ]))
            }
            0x45 => {
                let Node::Load(subject) = self.pop()? else { return None };
                let case = |position: usize| {
                    let test = Node::custom(move |m, frame| {
                        runtime::binary(
                            m,
                            "==",
                            frame.get(subject.index),
                            Value::Int(position as i64),
                        )
                    });
                    Some(Node::branch(test, self.branch(instruction, position)?, Node::NOTHING))
                };
                (0..instruction.targets.len()).map(case).collect::<Option<_>>().map(Node::sequence)
            }
            // `nop` and prefixes.
            0x00 | 0x01 | 0xfe12..=0xfe14 | 0xfe16 | 0xfe19 | 0xfe1e => Some(Node::NOTHING),
            _ => self.apply(operations::of(self.decoder, code, token(operand as u32))?),
        }
    }
}
