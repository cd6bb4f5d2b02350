//! The variables of one call or loop turn.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::Value;

pub struct Frame {
    pub(super) slots: RefCell<Vec<Value>>,
    pub(super) parent: Option<Rc<Frame>>,
    pub(super) born: u32,
    /// How many frames the run made before it.
    pub(super) number: u32,
    /// An epoch, and a bit for each of the first slots that has been logged from then on.
    logged: Cell<(u32, u32)>,
}

impl Frame {
    #[inline]
    pub(super) fn new(
        values: Vec<Value>,
        parent: Option<Rc<Frame>>,
        born: u32,
        number: u32,
    ) -> Frame {
        Frame { slots: RefCell::new(values), parent, born, number, logged: Cell::default() }
    }

    /// A read that no task is checked against. `Heap::load` is for a program's variables.
    #[inline(always)]
    pub fn get(&self, index: u32) -> Value {
        self.slots.borrow()[index as usize].clone()
    }

    /// Exchanges a value for another machine's, whose log is another too.
    pub(super) fn swap(&self, index: u32, value: &mut Value) {
        std::mem::swap(&mut self.slots.borrow_mut()[index as usize], value);
        self.logged.take();
    }

    /// Whether another run has made this at the same point.
    #[inline]
    pub(super) fn is_made_like(&self, other: &Frame) -> bool {
        let parent = |frame: &Frame| frame.parent.as_ref().map(Rc::as_ptr);
        self.number == other.number
            && self.born == other.born
            && parent(self) == parent(other)
            && self.slots.borrow().len() == other.slots.borrow().len()
    }

    /// Every value in this frame and in those around it.
    pub fn values(self: &Rc<Frame>) -> impl Iterator<Item = Value> {
        self.chain().flat_map(|frame| frame.slots.borrow().clone())
    }

    pub(super) fn chain(self: &Rc<Frame>) -> impl Iterator<Item = &Rc<Frame>> {
        std::iter::successors(Some(self), |frame| frame.parent.as_ref())
    }

    /// Whether this is the slot's first write since the epoch `marked`, as far as that is kept
    /// track of.
    #[inline]
    pub(super) fn is_first_write(&self, index: u32, marked: u32, epoch: u32) -> bool {
        let bit = 1_u32.checked_shl(index).unwrap_or(0);
        let (then, bits) =
            Some(self.logged.get()).filter(|it| it.0 >= marked).unwrap_or((epoch, 0));
        self.logged.set((then, bits | bit));
        bits & bit == 0
    }

    /// The frame `depth` scopes out.
    #[inline]
    pub fn outer(self: &Rc<Frame>, depth: u32) -> &Rc<Frame> {
        let mut frame = self;
        for _ in 0..depth {
            frame = frame.parent.as_ref().expect("lowering counted the scopes");
        }
        frame
    }
}
