//! Declarations, assignments and other simple statements.

use super::expressions::Target;

use super::{Lowerer, eval_all};
use crate::engine::{Value, cause};
use crate::project::resolve::{Meaning, Nature};
use crate::project::types::{ANY, Shape};
use crate::project::value_specs;
use crate::runtime::{access, call, constants, errors, goroutines, nils, operators, values};
use crate::syntax::{self, Syntax, unparenthesized};
use crate::{Machine, Node};

impl Lowerer {
    /// The statements of a block or case, in the current block of names.
    pub(super) fn statements(&mut self, block: &Syntax) -> Node {
        let statements = block.statements();
        let known = self.forward_labels.len();
        for labeled in
            statements.iter().rev().filter(|statement| statement.kind == "labeled_statement")
        {
            let label = self.label();
            self.forward_labels.push((labeled.text_of("label").to_owned(), label));
        }
        let is_lost = |node: &&Syntax| matches!(node.kind, syntax::BROKEN | syntax::TOO_DEEP);
        let mut nodes: Vec<Node> = block
            .children
            .iter()
            .chain([block])
            .filter(is_lost)
            .map(|node| self.skipped(node))
            .collect();
        for stretch in statements.chunk_by(|_, next| next.kind != "labeled_statement") {
            if stretch[0].kind == "labeled_statement"
                && let Some((_, label)) = self.forward_labels.pop()
            {
                nodes = vec![Node::labeled(label, Node::sequence(nodes))];
            }
            nodes.extend(self.stretch(stretch));
        }
        self.forward_labels.truncate(known);
        nodes.push(Node::NOTHING);
        Node::sequence(nodes)
    }

    pub(super) fn statement(&mut self, node: &Syntax, name: Option<&str>) -> Node {
        let is_compound = node.child("body").is_some()
            || node.kind.contains("switch")
            || matches!(node.kind, "if_statement" | "block");
        if node.has_error
            && !is_compound
            && !node.contains(&|inner| inner.kind == "func_literal" && inner.has_error)
        {
            return self.skipped(node);
        }
        match (node.kind, node.children.first()) {
            ("expression_statement", Some(expression)) => self.expression(expression),
            ("short_var_declaration" | "assignment_statement", _) => self.assignment(node),
            ("inc_statement", Some(target)) => {
                self.update(target, "+", Node::Constant(Value::Int(1)))
            }
            ("dec_statement", Some(target)) => {
                self.update(target, "-", Node::Constant(Value::Int(1)))
            }
            ("var_declaration" | "const_declaration", _) => self.variables(node),
            ("type_declaration", _) => self.local_types(node),
            ("return_statement", values) => self.leave(values.map_or(&[], |list| &list.children)),
            ("go_statement" | "defer_statement", Some(call)) => {
                self.postponed(unparenthesized(call), node.kind == "go_statement")
            }
            ("send_statement", _) => {
                let channel = self.part(node, "channel");

                Node::binary(goroutines::send, channel, self.part(node, "value"))
            }
            ("labeled_statement", _) => node
                .children
                .get(1)
                .map_or(Node::NOTHING, |inner| self.statement(inner, Some(node.text_of("label")))),
            ("empty_statement" | "fallthrough_statement", _) => Node::NOTHING,
            _ => self.nested(node.start, |this| this.control(node, name)),
        }
    }

    fn local_types(&mut self, node: &Syntax) -> Node {
        for spec in &node.children {
            let ty = self
                .program
                .declared_type(self.program.types.declare(self.scope.clone(), spec, true), &[]);
            spec.child("name")
                .into_iter()
                .for_each(|name| self.scope.bind(name, Meaning::Type(ty)));
        }
        Node::NOTHING
    }

    /// One value, or a tuple of `count`, from a list of expressions.
    pub(super) fn several(&mut self, expressions: &[Syntax], count: usize) -> Node {
        match expressions {
            [only] if count == 2 => self.checked(unparenthesized(only)),
            [only] => self.value(only),
            _ => {
                let nodes: Vec<Node> =
                    expressions.iter().map(|expression| self.value(expression)).collect();
                Node::custom(move |m, frame| {
                    eval_all(m, &nodes, frame).map(|all| call::pack(m, all))
                })
            }
        }
    }

    /// The values of a `var` or `const` spec, as one or as a tuple.
    pub(super) fn spec_values(
        &mut self,
        spec: &Syntax,
        source: &Syntax,
        only: Option<usize>,
    ) -> Node {
        if spec.has_error
            && !spec.contains(&|inner| inner.kind == "func_literal" && inner.has_error)
        {
            return self.skipped(spec);
        }
        let count = only.map_or_else(|| spec.all("name").count(), |_| 1);
        let given = source.child("value").map(|list| {
            let own = only.and_then(|at| list.children.get(at..=at));
            self.several(own.unwrap_or(&list.children), count)
        });
        let Some(ty) = source.child("type").map(|ty| self.resolve(Some(ty))) else {
            return given.unwrap_or(Node::NOTHING);
        };
        let is_parameter = matches!(*self.program.types.shape(ty.ty), Shape::Parameter(_));
        let values = Node::custom(move |m, frame| {
            let ty = ty.get(m, frame);
            let all = match &given {
                Some(given) => m.eval(given, frame).map(|given| values::spread(m, given, count))?,
                // `var zero T` is made to be reflected on, so its nil keeps its type.
                None if is_parameter
                    && matches!(*m.runtime.program.structure(ty), Shape::Pointer(_)) =>
                {
                    vec![values::boxed(m, ty, Value::Null); count]
                }
                None => (0..count).map(|_| values::zero(m, ty)).collect(),
            };
            let all = all.into_iter().map(|value| values::coerce(m, value, ty)).collect();
            Ok(call::pack(m, all))
        });
        Node::at(self.place(spec), values)
    }

    fn variables(&mut self, node: &Syntax) -> Node {
        let mut nodes = Vec::new();
        for (spec, source, iota) in value_specs(node) {
            self.iota = iota;
            let values = self.spec_values(&spec, &source, None);
            let nature = match (iota, spec.child("type")) {
                (Some(_), _) => Nature::Constant,
                (_, ty) => self.nature_for(self.resolve(ty).ty),
            };
            let targets = spec
                .all("name")
                .map(|name| Target::Fresh(self.declare_as(Some(name), nature)))
                .collect();
            nodes.push(assign(targets, values));
        }
        Node::sequence(nodes)
    }

    /// What the left side of `=` or `:=` names. It declares what is new.
    pub(super) fn targets(&mut self, node: &Syntax) -> Vec<Target> {
        let target = |left: &Syntax| match self.local(left) {
            _ if node.token != ":=" => self.target(left),
            Some((_, declared_at)) if declared_at >= self.block_start => self.target(left),
            _ => Target::Fresh(self.declare(Some(left))),
        };
        node.list("left").iter().map(target).collect()
    }

    fn assignment(&mut self, node: &Syntax) -> Node {
        let left = node.list("left");
        let right = node.list("right");
        let base = right.first().and_then(|call| call.list("arguments").first());
        self.replaced_base = base
            .filter(|base| left.first().is_some_and(|target| target.text() == base.text()))
            .map(|base| base.start);
        let values = self.several(right, left.len());

        match (node.token, left) {
            ("=", [target])
                if target.kind == "identifier"
                    && right.iter().all(|value| self.is_constant(value)) =>
            {
                assign_constant(self.target(target), values)
            }
            (":=" | "=", _) => assign(self.targets(node), values),
            (operator, [target]) => self.update(target, operator.trim_end_matches('='), values),
            _ => self.skipped(node),
        }
    }

    fn update(&mut self, target: &Syntax, operator: &'static str, operand: Node) -> Node {
        let target = self.target(target);
        Node::custom(move |m, frame| {
            let operand = m.eval(&operand, frame)?;
            let location = target.locate(m, frame)?;
            let old = access::read(m, &location);
            let operand = if matches!(operator, "<<" | ">>") {
                operand
            } else {
                constants::beside(m, operand, &old)
            };
            let new = operators::binary(m, operator, old, operand)?;
            access::assign(m, &location, new)
        })
    }

    fn leave(&mut self, expressions: &[Syntax]) -> Node {
        let types: Vec<_> = self.results.iter().map(|ty| self.typed(*ty)).collect();

        let given = (!expressions.is_empty()).then(|| match expressions {
            [only] => self.value(only),
            _ => self.several(expressions, expressions.len()),
        });
        let depth = self.level - self.function_level;
        let named = self.named_results;
        let is_own = self.scope.file.id != 0;
        Node::custom(move |m, frame| {
            let own = frame.outer(depth);
            let mut results = match &given {
                Some(given) => {
                    m.eval(given, frame).map(|given| values::spread(m, given, types.len()))?
                }
                None => named
                    .into_iter()
                    .flat_map(|first| first..)
                    .take(types.len())
                    .map(|slot| m.heap.load(own, slot))
                    .collect(),
            };
            for (at, (result, ty)) in results.iter_mut().zip(&types).enumerate() {
                let ty = ty.get(m, frame);
                let value = values::coerce(m, std::mem::take(result), ty);
                *result = nils::typed(m, value, is_own.then_some(ty));
                named
                    .into_iter()
                    .for_each(|first| m.heap.store(own, first + at as u32, result.clone()));
            }
            errors::leave(
                m,
                &own.get(call::ON_ERROR),
                results,
                types.last().map_or(ANY, |last| last.ty),
            )
        })
    }

    pub(super) fn unsupported(&self, node: &Syntax, what: &str) -> Node {
        Node::skipped(
            cause::UNMODELLED_FEATURE,
            format!("{what} is not modelled"),
            self.place(node),
        )
    }
}

pub(super) fn assign(targets: Vec<Target>, values: Node) -> Node {
    if let [Target::Fresh(slot)] = targets[..] {
        return Node::store(slot, values);
    }
    Node::custom(move |m, frame| {
        let all = m.eval(&values, frame).map(|given| values::spread(m, given, targets.len()))?;
        store_all(m, frame, &targets, all)
    })
}

/// `limit = 1e3` leaves an integer variable one.
fn assign_constant(target: Target, constant: Node) -> Node {
    if let Target::Fresh(slot) | Target::Interface(slot) = target {
        return Node::store(slot, constant);
    }
    Node::custom(move |m, frame| {
        let constant = m.eval(&constant, frame)?;
        let location = target.locate(m, frame)?;
        let old = access::read(m, &location);
        let value = constants::beside(m, constant, &old);
        access::assign(m, &location, value)
    })
}

pub(super) fn store_all(
    m: &mut Machine,
    frame: &std::rc::Rc<crate::engine::Frame>,
    targets: &[Target],
    all: Vec<Value>,
) -> crate::engine::Flow {
    let locations =
        targets.iter().map(|target| target.locate(m, frame)).collect::<Result<Vec<_>, _>>()?;
    for ((target, location), value) in targets.iter().zip(locations).zip(all) {
        match target {
            Target::Fresh(slot) => m.store(frame, *slot, value),
            Target::Interface(slot) => {
                let held = values::coerce(m, value, ANY);
                m.store(frame, *slot, held);
            }
            _ => {
                access::assign(m, &location, value)?;
            }
        }
    }
    Ok(Value::Undefined)
}
