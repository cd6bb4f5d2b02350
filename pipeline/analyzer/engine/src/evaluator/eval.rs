//! Runs lowered code.

use std::rc::Rc;

use super::{
    Argument, Arguments, Call, Callee, Cause, Flow, Frame, Hint, Language, Machine, Node, Signal,
    Slot, Str, Try, Type, Unknown, Value, View,
};

impl<L: Language> Machine<L> {
    /// Variables and constants are most operands, and are not worth a call.
    #[inline(always)]
    pub fn eval(&mut self, node: &Node<L>, frame: &Rc<Frame>) -> Flow {
        match node {
            Node::Load(slot) => Ok(self.heap.load(frame.outer(slot.depth), slot.index)),
            Node::Constant(value) => Ok(value.clone()),
            _ => self.eval_compound(node, frame),
        }
    }

    fn eval_compound(&mut self, node: &Node<L>, frame: &Rc<Frame>) -> Flow {
        self.tick();
        match node {
            Node::Constant(value) => Ok(value.clone()),
            Node::Load(slot) => Ok(self.heap.load(frame.outer(slot.depth), slot.index)),
            Node::Store(slot, value) => {
                let value = self.eval(value, frame)?;
                self.store(frame, *slot, value.clone());
                Ok(value)
            }
            Node::Member(object, key) => {
                let object = self.eval(object, frame)?;
                if object.has_alternatives() {
                    return self.split(&object, &mut |m, object| L::member(m, object, key));
                }
                L::member(self, object, key)
            }
            Node::Unary(operation, operand) => {
                let operand = self.eval(operand, frame)?;
                operation(self, operand)
            }
            Node::Binary(operation, operands) => {
                let left = self.eval(&operands[0], frame)?;
                let right = self.eval(&operands[1], frame)?;
                if left.doubt().is_some() || right.doubt().is_some() || self.is_calling() {
                    return self.operate_with_origins(*operation, [left, right]);
                }
                operation(self, left, right)
            }
            Node::Custom(run) => run(self, frame),
            Node::Call(call) => self.eval_call(call, frame),
            Node::At(place, inner) => {
                self.place = *place;
                self.reach(*place);
                self.eval(inner, frame)
            }
            Node::Sequence(nodes) if self.route.is_open() => self.eval_on_route(nodes, frame),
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
            Node::Labeled(label, body) => self.labeled(*label, |m| m.eval(body, frame)),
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
        self.go_to(call.place);
        let method = if let Callee::Method(_, name) = &call.callee { Some(name) } else { None };
        let make_call = |m: &mut Self, arguments| match method {
            Some(name) => m.call_method(name, arguments),
            None => m.call(callee, arguments),
        };
        if self.is_traced() || arguments.doubt().is_some() {
            return self.call_with_origins(method, call.place.is_some(), arguments, make_call);
        }
        make_call(self, arguments)
    }

    /// Calls whichever function the value may be.
    #[inline]
    pub fn call(&mut self, callee: Value, arguments: Arguments) -> Flow {
        if callee.has_alternatives() {
            return self.split(&callee, &mut |m, callee| L::call(m, callee, arguments.clone()));
        }
        L::call(self, callee, arguments)
    }

    /// Calls a method of whichever object `arguments.this` may be.
    #[inline]
    pub fn call_method(&mut self, name: &Str, arguments: Arguments) -> Flow {
        if arguments.this.has_alternatives() {
            return self.split(&arguments.this, &mut |m, this| {
                L::call_method(m, name, Arguments { this, ..arguments.clone() })
            });
        }
        L::call_method(self, name, arguments)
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
                    other => {
                        let view = self.common_view(&other).map(|id| L::view(self, id));
                        if let Some(View::Record(fields, open)) = view.transpose()? {
                            into.named.extend(fields);
                            into.open = into.open.take().or(open);
                        } else {
                            into.open = into.open.take().or(other.doubt().cloned());
                        }
                    }
                },
            }
        }
        Ok(())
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
                Hint::OneOf(_) => self.items_of_alternatives(iterable, &unknown.cause)?,
                Hint::Member(_) => vec![Value::from(unknown.part("()")).maybe(&unknown.cause)],
                _ => vec![unknown.derive(Type::Any).maybe(&unknown.cause)],
            },
            _ => L::items(self, iterable)?,
        };
        self.reserve_items(items.len())?;
        Ok(items)
    }

    fn items_of_alternatives(&mut self, iterable: &Value, guard: &Rc<Cause>) -> Flow<Vec<Value>> {
        let mut merged: Option<Vec<Value>> = None;
        self.split(iterable, &mut |m, iterable| {
            let items = m.items(&iterable)?;
            merged = Some(match &merged {
                Some(earlier) => m.either_list(earlier, &items, guard),
                None => items,
            });
            Ok(Value::Undefined)
        })?;
        Ok(merged.unwrap_or_else(|| vec![Value::any_entries(guard)]))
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
                self.visit_entry(item, visit)?;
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
        let mut guarded = |m: &mut Self| {
            let Some((slot, handler)) = &parts.handler else { return m.eval(&parts.body, frame) };
            let mut body = |m: &mut Self| m.eval(&parts.body, frame);
            m.catching(&mut body, &mut |m, error| {
                m.store(frame, *slot, error);
                m.eval(handler, frame)
            })
        };
        match &parts.finally {
            Some(finally) => self.with_cleanup(&mut guarded, &mut |m| m.eval(finally, frame)),
            None => guarded(self),
        }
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
