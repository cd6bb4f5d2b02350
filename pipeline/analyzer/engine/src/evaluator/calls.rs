//! Enters functions, and keeps recursion within bounds.

use std::rc::Rc;

use super::alternatives::type_of;
use super::branch::Side;
use super::{
    Cause, Flow, Frame, Function, Halt, Language, Machine, Node, Place, RETURN, Signal, Type,
    Unknown, Value, cause, limits,
};

#[derive(Clone)]
pub(super) struct ActiveCall {
    /// Of the function; 0 for a built-in.
    address: usize,
    /// How uncertain the path was on entry.
    doubt: usize,
    pub site: Place,
}

impl<L: Language> Machine<L> {
    /// Runs a function's body in a frame that the language has filled.
    #[inline]
    pub fn invoke(&mut self, function: &Rc<Function<L>>, frame: &Rc<Frame>) -> Flow {
        self.spend(2)?;
        let address = Rc::as_ptr(function) as usize;
        let doubt = self.open_paths();
        if self.calls.len() >= limits::CALL_DEPTH {
            return self.cut_call();
        }
        if self.tracing.is_idle
            && self.seen.trace.reached.contains(&L::place_of(&function.signature))
        {
            return Ok(self.pass_over());
        }
        if doubt > 1 && self.recurses_in_doubt(address, doubt) {
            return self.summarize_recursion(function, frame);
        }
        self.enter(function, frame, doubt)
    }

    #[inline]
    fn enter(&mut self, function: &Rc<Function<L>>, frame: &Rc<Frame>, doubt: usize) -> Flow {
        self.calls.push(ActiveCall {
            address: Rc::as_ptr(function) as usize,
            doubt,
            site: self.place,
        });
        self.reach(L::place_of(&function.signature));
        let base = self.waiting.len();
        let place = self.place;
        let result = self.eval(&function.code().body, frame);
        let result = self.arrive(RETURN, base, result);
        self.calls.pop();
        if result.is_ok() {
            self.place = place;
        }
        result
    }

    /// Stands for any number of further calls, as a loop over the body in which the function does
    /// not call itself, and its numbers and texts are not known.
    #[cold]
    fn summarize_recursion(&mut self, function: &Rc<Function<L>>, frame: &Rc<Frame>) -> Flow {
        let address = Rc::as_ptr(function) as usize;
        let cause = self.cause(cause::LIMIT, "recursion depends on an unknown value");
        let mut results = vec![Unknown::new(cause.clone(), Type::Any).into()];
        // Once everything is in doubt, further calls can tell nothing.
        if !self.summarized.contains(&address) && self.seen.skipped_code.is_none() {
            let widen = |value: &Value| match type_of(value) {
                Type::Any | Type::Defined => value.clone(),
                ty => Unknown::new(cause.clone(), ty).into(),
            };
            let slots: Vec<Value> = frame.slots.borrow().iter().map(widen).collect();
            self.summarized.push(address);
            let mut call = |m: &mut Self| {
                let copy = m.heap.frame(frame.parent.clone(), slots.clone(), slots.len() as u32);
                results.push(m.enter(function, &copy, 0)?);
                Ok(Value::Undefined)
            };
            let ending = self.within_recursion_budget(&cause, &mut |m| m.repeat(&cause, &mut call));
            self.summarized.pop();
            ending?;
        }
        Ok(self.any_of(results, &cause))
    }

    /// Calls that take too long are left out, which puts everything in doubt.
    fn within_recursion_budget(&mut self, cause: &Rc<Cause>, calls: Side<L>) -> Flow {
        if self.summarized.len() > 1 {
            return calls(self);
        }
        self.try_within(limits::RECURSION_STEPS, calls).unwrap_or_else(|| {
            self.doubt_everything(cause);
            Ok(Value::Undefined)
        })
    }

    /// Runs a module's body, where `return` ends the module.
    pub fn run_body(&mut self, body: &Node<L>, frame: &Rc<Frame>) -> Flow {
        let base = self.waiting.len();
        let result = self.eval(body, frame);
        self.arrive(RETURN, base, result)
    }

    /// Counts as a call, for built-ins that can recurse without passing through a function's body.
    pub fn deeper(&mut self, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.spend(1)?;
        if self.calls.len() >= limits::CALL_DEPTH {
            return self.cut_call();
        }
        self.calls.push(ActiveCall { address: 0, doubt: 0, site: Place::NONE });
        let result = run(self);
        self.calls.pop();
        result
    }

    /// Endless recursion that branches meets the limit again and again, and would use up every
    /// step.
    #[cold]
    fn cut_call(&mut self) -> Flow {
        self.cut_calls += 1;
        if self.cut_calls > limits::CUT_CALLS {
            return Err(Signal::Halt(Halt::Limit("calls that nest too deeply")));
        }
        Ok(self.skip(cause::LIMIT, format!("calls nest deeper than {}", limits::CALL_DEPTH)))
    }

    /// Recursion that passes an unknown condition each time round might never end.
    fn recurses_in_doubt(&self, address: usize, mut doubt: usize) -> bool {
        let mut rounds = 0;
        for earlier in self.calls.iter().rev().filter(|call| call.address == address) {
            rounds += usize::from(earlier.doubt < doubt);
            doubt = earlier.doubt;
        }
        rounds >= 2
    }
}
