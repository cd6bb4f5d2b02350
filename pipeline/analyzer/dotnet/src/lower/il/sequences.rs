//! Finds what the compiler made of `foreach` and of iterators, so that they keep their order.

use std::rc::Rc;

use super::Body;
use crate::builtins::ordering;
use crate::engine::{Flow, Frame, Slot, Value};
use crate::project::types::Node;
use crate::runtime::{self, Invocation, Machine};
use crate::syntax::assembly::image::token;
use crate::syntax::assembly::instructions::Instruction;

impl Body<'_> {
    /// Gives the enumerator of a loop that ends in `while (enumerator.MoveNext())`.
    pub(super) fn enumerator(&mut self, instructions: &[Instruction]) -> Option<Node> {
        let [before @ .., load, call, branch] = instructions else { return None };
        let is_test = matches!(branch.code, 0x2d | 0x3a) && matches!(call.code, 0x28 | 0x6f);
        let member = is_test.then(|| self.decoder.member(token(call.operand as u32))).flatten()?;
        let loads = match (load.code, before.last()) {
            _ if *member.name != *"MoveNext" => return None,
            (0x06..=0x09 | 0x11 | 0x12, _) => vec![load],
            // An `async` method keeps it in a field. So does an iterator, which leaves its loops.
            (0x7b | 0x7c, Some(this)) if this.code == 0x02 && self.returns.is("Void") => {
                vec![this, load]
            }
            _ => return None,
        };
        let steps = loads.into_iter().map(|load| self.instruction(load));
        let mut steps = steps.collect::<Option<Vec<_>>>()?;
        steps.push(Node::unary(runtime::dereference, self.pop()?));
        Some(Node::sequence(steps))
    }
}

/// Runs a loop's turn for each item of an enumerator whose order is not known, and leaves it empty.
pub fn walk_in_any_order(
    m: &mut Machine,
    frame: &Rc<Frame>,
    enumerator: &Node,
    turn: &Node,
    entry: Slot,
) -> Flow {
    let cursor = m.eval(enumerator, frame)?;
    let is_cursor = runtime::type_of(m, &cursor).is_some_and(|ty| ty.is("SequenceCursor"));
    let items = if is_cursor {
        runtime::get_field(m, cursor.clone(), &"Items".into())?
    } else {
        Value::Null
    };
    if ordering::doubt(m, &items).is_none() {
        return Ok(Value::Null);
    }
    let tell = |m: &mut Machine, method: &str, value: Value| {
        runtime::call_instance(m, Invocation::new(method, cursor.clone(), [value]))
    };
    // The loop is entered at its test, which now comes only after all the turns.
    let test = frame.get(entry.index);
    m.store(frame, entry, Value::Int(-1));
    let result = ordering::walk(m, &items, &mut |m, item| {
        tell(m, "Hold", item)?;
        m.eval(turn, frame)
    });
    tell(m, "Release", result.is_ok().into())?;
    result.inspect(|_| m.store(frame, entry, test))
}

/// What a method returns. An iterator's state machine is a query, as it is in source.
pub fn as_query(m: &mut Machine, sequence: Value) -> Flow {
    let is_iterator =
        runtime::type_of(m, &sequence).is_some_and(|ty| ty.is_own() && ty.name.contains(">d"));
    if !is_iterator {
        return Ok(sequence);
    }
    m.query(Rc::new(move |m| {
        let fresh = runtime::copy(m, sequence.clone())?;
        let items = m.items(&fresh)?;
        Ok(runtime::list(m, items))
    }))
}
