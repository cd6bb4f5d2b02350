//! `yield`, and the way back to it through the statements that enclose it.

use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::Lowerer;
use crate::Node;
use crate::engine::{Frame, RETURN, Slot, Value, cause};
use crate::runtime::generators::{self, LEAVE, Site};
use crate::runtime::iteration;

/// The offset of the `yield` that a generator's body seeks, or is being left at.
pub(super) fn sought(frame: &Frame, slot: Slot) -> Option<u32> {
    if let Value::Int(offset) = frame.get(slot.index) { Some(offset as u32) } else { None }
}

pub(super) fn range_of(block: &[Stmt]) -> TextRange {
    block.iter().map(Ranged::range).reduce(TextRange::cover).unwrap_or_default()
}

pub(super) fn body(body: Node) -> Node {
    Node::labeled(LEAVE, Node::unary(generators::finish, Node::labeled(RETURN, body)))
}

impl Lowerer<'_> {
    /// Runs `normal`, unless a `yield` is sought: then it gives whether that lies in the range.
    pub(super) fn or_within(&self, range: TextRange, normal: Node) -> Node {
        let Some(slot) = self.sought else { return normal };
        Node::custom(move |m, frame| match sought(frame, slot) {
            Some(offset) => Ok(range.contains(offset.into()).into()),
            None => generators::eval_in_turn(m, &normal, frame),
        })
    }

    /// Code that is passed over on the way to a `yield`, and on the way out from one.
    pub(super) fn unless_seeking(&self, node: Node) -> Node {
        self.or_within(TextRange::default(), node)
    }

    /// A statement is passed over if it does not hold the `yield` that is sought.
    pub(super) fn seekable(&self, statement: &Stmt, node: Node) -> Node {
        let Some(slot) = self.sought else { return node };
        let range = statement.range();
        Node::custom(move |m, frame| match sought(frame, slot) {
            Some(offset) if !range.contains(offset.into()) => Ok(Value::Null),
            _ => m.eval(&node, frame),
        })
    }

    /// Lowers code that cannot be entered in the middle.
    pub(super) fn in_one_piece(&mut self, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        let outer = std::mem::replace(&mut self.is_resumable, false);
        let node = lower(self);
        self.is_resumable = outer;
        node
    }

    /// The expression that a statement evaluates first, where a `yield` can be come back to.
    pub(super) fn leading(&mut self, expression: &Expr) -> Node {
        match expression {
            Expr::Yield(_) | Expr::YieldFrom(_) => self.yielding(expression, self.is_resumable),
            _ => self.expression(expression),
        }
    }

    pub(super) fn yielding(&mut self, expression: &Expr, is_resumable: bool) -> Node {
        let Some(slot) = self.sought else {
            let reason = "`yield` in this place is not modelled".to_owned();
            let kind = cause::UNMODELLED_FEATURE;
            return Node::skipped(kind, reason, self.place(expression));
        };
        let site = Site { sought: slot, offset: expression.start().into(), is_resumable };
        let Expr::YieldFrom(given) = expression else {
            let item = expression.as_yield_expr().and_then(|given| given.value.as_deref());
            return give(site, self.optional(item));
        };
        let held = self.scope.temporary();
        let start =
            Node::store(held, Node::unary(iteration::iterator, self.expression(&given.value)));
        let start = self.unless_seeking(start);
        Node::custom(move |m, frame| {
            m.eval(&start, frame)?;
            generators::give_all(m, frame, site, &frame.get(held.index))
        })
    }
}

pub(super) fn give(site: Site, item: Node) -> Node {
    Node::custom(move |m, frame| {
        if sought(frame, site.sought).is_some() {
            return generators::come_back(m, frame, site);
        }
        let item = generators::eval_in_turn(m, &item, frame)?;
        generators::give(m, frame, site, item)
    })
}
