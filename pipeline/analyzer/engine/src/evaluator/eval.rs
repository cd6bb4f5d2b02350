//! Runs lowered code.

use std::rc::Rc;

use super::{
    Argument, Arguments, Call, Callee, Flow, Frame, Function, Halt, Hint, Language, Loop, Machine,
    Node, RETURN, Signal, Slot, Try, Type, Unknown, Value, View, cause, limits,
};

/// A loop whose end is unknown is left after so many turns that might each have been the last.
const ENDLESS_TURNS_IN_DOUBT: u32 = 2;
const TURNS_IN_DOUBT: u32 = 64;

impl<L: Language> Machine<L> {
    /// Variables and constants are most operands, and are not worth a call.
    #[inline(always)]
    pub fn eval(&mut self, node: &Node<L>, frame: &Rc<Frame>) -> Flow {
        match node {
            Node::Load(slot) => Ok(frame.outer(slot.depth).get(slot.index)),
            Node::Constant(value) => Ok(value.clone()),
            _ => self.eval_compound(node, frame),
        }
    }

    fn eval_compound(&mut self, node: &Node<L>, frame: &Rc<Frame>) -> Flow {
        self.tick();
        match node {
            Node::Constant(value) => Ok(value.clone()),
            Node::Load(slot) => Ok(frame.outer(slot.depth).get(slot.index)),
            Node::Store(slot, value) => {
                let value = self.eval(value, frame)?;
                self.store(frame, *slot, value.clone());
                Ok(value)
            }
            Node::Member(object, key) => {
                let object = self.eval(object, frame)?;
                L::member(self, object, key)
            }
            Node::Unary(operation, operand) => {
                let operand = self.eval(operand, frame)?;
                operation(self, operand)
            }
            Node::Binary(operation, operands) => {
                let left = self.eval(&operands[0], frame)?;
                let right = self.eval(&operands[1], frame)?;
                operation(self, left, right)
            }
            Node::Custom(run) => run(self, frame),
            Node::Call(call) => self.eval_call(call, frame),
            Node::At(place, inner) => {
                self.place = *place;
                self.eval(inner, frame)
            }
            Node::Sequence(nodes) => {
                let mut last = Value::Undefined;
                for node in nodes {
                    last = self.eval(node, frame)?;
                }
                Ok(last)
            }
            Node::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                let condition = self.eval(condition, frame)?;
                match self.decide(&condition)? {
                    Ok(truth) => self.eval(if truth { then } else { otherwise }, frame),
                    Err(unknown) => {
                        self.fork(&unknown.cause, &mut |m| m.eval(then, frame), &mut |m| {
                            m.eval(otherwise, frame)
                        })
                    }
                }
            }
            Node::And(operands) => self.short_circuit(operands, false, frame),
            Node::Or(operands) => self.short_circuit(operands, true, frame),
            Node::Labeled(label, body) => {
                let base = self.waiting.len();
                let result = self.eval(body, frame);
                self.arrive(*label, base, result)
            }
            Node::Jump(label, value) => Err(Signal::Jump(*label, self.eval(value, frame)?)),
            Node::Loop(parts) => self.eval_loop(parts, frame),
            Node::Each(slot, parts) => self.eval_each(*slot, parts, frame),
            Node::Scope(slots, body) => {
                let inner = self.heap.frame(Some(frame.clone()), Vec::new(), *slots);
                self.eval(body, &inner)
            }
            Node::Throw(error) => {
                let error = self.eval(error, frame)?;
                Err(self.throw(error))
            }
            Node::Try(parts) => self.eval_try(parts, frame),
        }
    }

    #[inline]
    pub fn store(&mut self, frame: &Rc<Frame>, slot: Slot, value: Value) {
        self.heap.store(frame.outer(slot.depth), slot.index, value);
    }

    /// A value's truth, or the unknown that it hangs on.
    #[inline]
    pub fn decide(&mut self, value: &Value) -> Flow<Result<bool, Rc<Unknown>>> {
        Ok(match value {
            Value::Bool(truth) => Ok(*truth),
            Value::Unknown(unknown) => unknown.truthy.ok_or_else(|| unknown.clone()),
            _ => match L::truth(self, value)? {
                Value::Unknown(unknown) => unknown.truthy.ok_or(unknown),
                truth => Ok(matches!(truth, Value::Bool(true))),
            },
        })
    }

    fn short_circuit(
        &mut self,
        operands: &[Node<L>; 2],
        stops_on: bool,
        frame: &Rc<Frame>,
    ) -> Flow {
        let left = self.eval(&operands[0], frame)?;
        match self.decide(&left)? {
            Ok(truth) if truth == stops_on => Ok(left),
            Ok(_) => self.eval(&operands[1], frame),
            Err(unknown) => {
                let settled =
                    left.as_unknown().map_or_else(|| left.clone(), |left| left.assuming(stops_on));
                self.fork(&unknown.cause, &mut |m| m.eval(&operands[1], frame), &mut |_| {
                    Ok(settled.clone())
                })
            }
        }
    }

    #[inline(never)]
    fn eval_call(&mut self, call: &Call<L>, frame: &Rc<Frame>) -> Flow {
        let mut arguments = Arguments::default();
        let callee = match &call.callee {
            Callee::Function(function) => self.eval(function, frame)?,
            Callee::Method(receiver, _) => {
                arguments.this = self.eval(receiver, frame)?;
                Value::Undefined
            }
            Callee::Bound(receiver, function) => {
                arguments.this = self.eval(receiver, frame)?;
                self.eval(function, frame)?
            }
        };
        self.eval_arguments(&call.arguments, frame, &mut arguments)?;
        if call.place.is_some() {
            self.place = call.place;
        }
        match &call.callee {
            Callee::Method(_, name) => L::call_method(self, name, arguments),
            _ => L::call(self, callee, arguments),
        }
    }

    pub fn eval_arguments(
        &mut self,
        nodes: &[Argument<L>],
        frame: &Rc<Frame>,
        into: &mut Arguments,
    ) -> Flow<()> {
        for argument in nodes {
            match argument {
                Argument::Plain(node) => into.positional.push(self.eval(node, frame)?),
                Argument::Named(name, node) => {
                    into.named.push((name.clone(), self.eval(node, frame)?))
                }
                Argument::Spread(node) => {
                    let iterable = self.eval(node, frame)?;
                    into.positional.extend(self.items(&iterable)?);
                }
                Argument::SpreadNamed(node) => match self.eval(node, frame)? {
                    Value::Object(id) => {
                        if let View::Record(fields, open) = L::view(self, id)? {
                            into.named.extend(fields);
                            into.open = into.open.take().or(open);
                        }
                    }
                    other => into.open = other.doubt().cloned(),
                },
            }
        }
        Ok(())
    }

    /// Runs a function's body in a frame that the language has filled.
    #[inline]
    pub fn invoke(&mut self, function: &Rc<Function<L>>, frame: &Rc<Frame>) -> Flow {
        self.spend(2)?;
        let address = Rc::as_ptr(function) as usize;
        let doubt = self.heap.open_marks;
        if self.calls.len() >= limits::CALL_DEPTH {
            return self.cut_call();
        }
        if doubt > 1 && self.recurses_in_doubt(address, doubt) {
            return Ok(self.unknown(cause::LIMIT, "recursion depends on an unknown value"));
        }
        self.calls.push((address, doubt));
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

    /// Runs a module's body, where `return` ends the module.
    pub fn run_body(&mut self, body: &Node<L>, frame: &Rc<Frame>) -> Flow {
        let base = self.waiting.len();
        let handler_depth = self.handler_depth.take();
        let result = self.eval(body, frame);
        self.handler_depth = handler_depth;
        self.arrive(RETURN, base, result)
    }

    /// Counts as a call, for built-ins that can recurse without passing through a function's body.
    pub fn deeper(&mut self, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.spend(1)?;
        if self.calls.len() >= limits::CALL_DEPTH {
            return self.cut_call();
        }
        self.calls.push((0, 0));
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
        Ok(self.unknown(cause::LIMIT, format!("calls nest deeper than {}", limits::CALL_DEPTH)))
    }

    /// Recursion that passes an unknown condition each time round might never end.
    fn recurses_in_doubt(&self, address: usize, mut doubt: usize) -> bool {
        let mut rounds = 0;
        for &(_, earlier) in self.calls.iter().rev().filter(|(caller, _)| *caller == address) {
            rounds += usize::from(earlier < doubt);
            doubt = earlier;
        }
        rounds >= 2
    }

    #[inline(never)]
    fn eval_loop(&mut self, parts: &Loop<L>, frame: &Rc<Frame>) -> Flow {
        let is_endless = matches!(parts.test, Node::Constant(_));
        let mut turns_in_doubt = if is_endless { ENDLESS_TURNS_IN_DOUBT } else { TURNS_IN_DOUBT };
        for _ in 0..limits::LOOP_TURNS {
            self.spend(1)?;
            let waiting = self.waiting.len();
            let condition = self.eval(&parts.test, frame)?;
            match self.decide(&condition)? {
                Ok(false) => return Ok(Value::Undefined),
                Ok(true) => self.eval(&parts.body, frame)?,
                // Whatever one more turn changes becomes unknown, and that stands for any number of
                // turns.
                Err(unknown) => {
                    return self.perhaps(&unknown.cause, &mut |m| m.eval(&parts.body, frame));
                }
            };
            if self.waiting.len() > waiting {
                turns_in_doubt -= 1;
                if turns_in_doubt == 0 {
                    break;
                }
            }
        }
        Err(Signal::Stuck)
    }

    #[inline(never)]
    fn eval_each(&mut self, slot: Slot, parts: &[Node<L>; 2], frame: &Rc<Frame>) -> Flow {
        let iterable = self.eval(&parts[0], frame)?;
        self.for_each(&iterable, &mut |m, item| {
            m.store(frame, slot, item);
            m.eval(&parts[1], frame)
        })?;
        Ok(Value::Undefined)
    }

    /// The items of any value. They may include [`Value::Maybe`] entries.
    pub fn items(&mut self, iterable: &Value) -> Flow<Vec<Value>> {
        let items = match iterable {
            Value::Unknown(unknown) => match unknown.hint {
                Hint::Candidate(object) => L::items(self, &object.into())?
                    .into_iter()
                    .map(|item| item.maybe(&unknown.cause))
                    .collect(),
                _ => vec![Value::any_entries(&unknown.cause)],
            },
            _ => L::items(self, iterable)?,
        };
        self.reserve_items(items.len())?;
        Ok(items)
    }

    /// Visits each item. For one that may be absent, the visit may or may not happen.
    pub fn for_each(
        &mut self,
        iterable: &Value,
        visit: &mut dyn FnMut(&mut Self, Value) -> Flow,
    ) -> Flow<()> {
        let mut items = self.items(iterable)?;
        let mut visited = 0;
        while !items.is_empty() {
            let length_before = self.list_length(iterable);
            visited += items.len();
            for item in items {
                match item {
                    Value::Maybe(maybe) => {
                        self.perhaps(&maybe.guard, &mut |m| visit(m, maybe.value.clone()))?
                    }
                    item => visit(self, item)?,
                };
            }
            // A work list grows while it is walked.
            let has_grown = self.list_length(iterable) > length_before;
            items = if has_grown {
                self.items(iterable)?.into_iter().skip(visited).collect()
            } else {
                Vec::new()
            };
        }
        Ok(())
    }

    fn list_length(&self, value: &Value) -> Option<usize> {
        self.heap[value.as_object()?].list().map(Vec::len)
    }

    #[inline(never)]
    fn eval_try(&mut self, parts: &Try<L>, frame: &Rc<Frame>) -> Flow {
        let outer = self.handler_depth;
        self.handler_depth = parts.handler.as_ref().map(|_| self.calls.len()).or(outer);
        let result = self.eval(&parts.body, frame);
        self.handler_depth = outer;
        let result = match (result, &parts.handler) {
            (Err(Signal::Throw(error)), Some((slot, handler))) => {
                self.note_caught(&error);
                self.store(frame, *slot, error);
                self.eval(handler, frame)
            }
            (result, _) => result,
        };
        if let (Some(finally), Ok(_) | Err(Signal::Throw(_) | Signal::Jump(..))) =
            (&parts.finally, &result)
        {
            self.eval(finally, frame)?;
        }
        result
    }

    /// Remembers an error that the program handles: if it then exits, this is the likely reason.
    pub fn note_caught(&mut self, error: &Value) {
        self.seen.last_caught = Some((error.clone(), self.throw_place, self.steps()));
    }

    /// The logical opposite.
    pub fn negate(&mut self, value: Value) -> Flow {
        Ok(self
            .decide(&value)?
            .map_or_else(|unknown| unknown.derive(Type::Bool), |truth| Value::Bool(!truth)))
    }
}
