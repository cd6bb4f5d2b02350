//! Lowers calls, method references and the capture of variables by local classes.

use super::{Node, Scope, stated};
use crate::prelude::*;
use crate::runtime::{calls, classes};
use crate::syntax::{Call, Expr, Target};

impl Scope {
    pub(super) fn reference(&mut self, target: Option<&Expr>, name: Str) -> Node {
        if let Some(variable) = self.local(&name).filter(|_| target.is_none()) {
            return Node::Load(self.slot(&variable));
        }
        self.with(target.as_slice(), move |m, around, frame, values| {
            let context = Rc::new(around.context(m, frame));
            Ok(m.special(Special::Reference(context, values.first().cloned(), name.clone())))
        })
    }

    /// Lets a local class see the variables that are now in scope.
    pub(super) fn capture(&self, class: &Str) -> Node {
        let site = Site { owner: Some(class.clone()), ..self.site.clone() };
        let scope = Scope { site, labels: Vec::new(), backing: None, class: None, ..self.clone() };
        let class = class.clone();
        Node::custom(move |m, frame| {
            m.runtime
                .program
                .scopes
                .borrow_mut()
                .entry(class.clone())
                .or_insert_with(|| scope.clone());
            m.runtime.captured.insert(class.clone(), frame.clone());
            Ok(Value::Null)
        })
    }

    pub(super) fn call(&mut self, call: &Call) -> Node {
        let receiver =
            if let Target::Value(receiver) = &call.target { Some(receiver) } else { None };
        let shows_arguments = ["append", "appendLine", "valueOf", "format", "formatted"]
            .contains(&call.name.as_str());
        let mut operands =
            Vec::from_iter(receiver.map(|receiver| self.receiver(receiver, &call.name)));
        for argument in &call.arguments {
            operands.push(if shows_arguments {
                self.shown(&argument.value)
            } else {
                self.lower(&argument.value)
            });
        }
        let declared = self.declared_arguments(call);
        let shapes: Vec<_> = call
            .arguments
            .iter()
            .map(|argument| (argument.name.clone(), argument.is_spread))
            .collect();
        let local = self
            .local(&call.name)
            .filter(|_| self.site.is_kotlin())
            .map(|variable| self.slot(&variable));
        let mixes_widths = self.mixes_widths(call);
        let may_mix_widths = !self.agrees_in_width(call);
        let name = call.name.clone();
        let types = call.types.clone();
        let place = call.place;
        let has_trailing_lambda = call.has_trailing_lambda;
        let target =
            if receiver.is_some() { Target::Value(Expr::NULL) } else { call.target.clone() };
        let capture = if let Target::Anonymous(class) = &target {
            call.name.is_empty().then(|| self.capture(class))
        } else {
            None
        };
        let node = self.with_nodes(operands, move |m, around, frame, mut values| {
            let receiver = matches!(target, Target::Value(_)).then(|| values.remove(0));
            let mut args = Args {
                types: types.iter().map(|ty| around.resolve(m, frame, ty)).collect(),
                has_trailing_lambda,
                declared: Some(declared.clone()),
                ..Args::default()
            };
            for (value, shape) in values.into_iter().zip(&shapes) {
                match shape {
                    (Some(name), _) => args.named.push((name.clone(), value)),
                    (None, true) => args.values.extend(m.items(&value)?),
                    (None, false) => args.values.push(value),
                }
            }
            m.go_to(place);
            if may_mix_widths
                && !args.values.is_empty()
                && compares_first(m, receiver.as_ref(), &name)
            {
                args.values[0] = stated::of_any_width(m, args.get(0))?;
            }
            let context = around.context(m, frame);
            let local = local
                .map(|slot| m.heap.load(frame.outer(slot.depth), slot.index))
                .filter(|value| calls::may_be_callable(m, value));
            match (&target, receiver, local) {
                _ if mixes_widths => Ok(false.into()),
                (Target::New(ty), ..) => {
                    classes::new(m, &context, &around.resolve(m, frame, ty), args)
                }
                (Target::Anonymous(class), ..) => {
                    classes::new_anonymous(m, &context, class, &name, args)
                }
                (Target::OwnConstructor, ..) => classes::chain_constructor(m, &context, true, args),
                (Target::SuperConstructor, ..) => {
                    classes::chain_constructor(m, &context, false, args)
                }
                (Target::Super, ..) => calls::call_super(m, &context, &name, args),
                (_, receiver, Some(function))
                    if receiver.is_none() || calls::takes_receiver(m, &function) =>
                {
                    calls::call_local(m, &context, &function, receiver, args)
                }
                (_, Some(receiver), _) => calls::call_method(m, &context, &receiver, &name, args),
                _ => calls::call_name(m, &context, &name, args),
            }
        });
        Node::sequence(capture.into_iter().chain([node]).collect())
    }
}

/// Whether a method of the platform compares its first argument with other boxed values.
fn compares_first(m: &Machine, receiver: Option<&Value>, name: &str) -> bool {
    let Some(receiver) = receiver.filter(|it| m.class_of(it).is_none()) else { return false };
    matches!(name, "equals" | "contains" | "indexOf" | "lastIndexOf")
        || m.is_map(receiver)
        || m.tag(receiver).ends_with("Set")
}
