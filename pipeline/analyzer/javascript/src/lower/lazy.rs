//! Finds the declarations in a bundle that may be [built when first read](crate::libraries::lazy).

use oxc_ast::ast::Expression;

use super::{Deferred, Lowerer};
use crate::Node;
use crate::libraries::lazy::{Declaration, force};
use crate::runtime::Role;

/// A smaller file is no bundle, and gains too little.
const SMALLEST_BUNDLE: usize = 150_000;
/// Bundlers wrap a module in up to this many functions.
const DEEPEST_MODULE: u32 = 2;

/// Methods of a schema that give another schema.
const BUILDERS: &[&str] = &[
    "and",
    "array",
    "brand",
    "catchall",
    "check",
    "default",
    "describe",
    "extend",
    "int",
    "loose",
    "max",
    "merge",
    "min",
    "nonnegative",
    "nullable",
    "omit",
    "optional",
    "or",
    "partial",
    "passthrough",
    "pick",
    "pipe",
    "positive",
    "refine",
    "regex",
    "required",
    "strict",
    "strip",
    "superRefine",
    "transform",
    "url",
];

impl<'a> Lowerer<'a, '_> {
    fn may_be_lazy(&self, name: &str) -> bool {
        self.unit.length >= SMALLEST_BUNDLE
            && self.scope.variable_level(name).is_some_and(|level| level <= DEEPEST_MODULE)
    }

    /// Reads a variable that may hold a stand-in.
    pub(super) fn forced(&self, name: &str, load: Node) -> Node {
        if self.may_be_lazy(name) { Node::unary(force, load) } else { load }
    }

    /// The value of `name = expression`, as a whole statement or declarator.
    pub(super) fn initial_value(&mut self, name: &str, expression: &'a Expression<'a>) -> Node {
        let is_candidate = self.may_be_lazy(name) && self.scope.level() <= DEEPEST_MODULE;
        let chain = chain_start(expression)
            .filter(|_| is_candidate && self.targets.is_empty() && self.is_plain_function);
        let Some((origin, method, is_direct)) = chain.filter(|(origin, ..)| *origin != name) else {
            return self.named_expression(expression, name);
        };
        let origin = match self.scope.resolve(origin) {
            Some((slot, None)) => Node::Load(slot),
            _ => return self.named_expression(expression, name),
        };
        let value = self.deferred_function(
            Deferred::Value(expression),
            self.signature(name, Role::Arrow, None),
        );
        let method = method.map(|method| (self.name(method), BUILDERS.contains(&method)));
        let declaration = Declaration { origin, method, is_direct, value };
        Node::custom(move |m, frame| declaration.evaluate(m, frame))
    }
}

/// For `f(…).a(…)` or `x.m(…).a(…)` where every later method is a builder: the first name, the
/// first method, and whether that call is the only one.
fn chain_start<'a>(mut expression: &'a Expression<'a>) -> Option<(&'a str, Option<&'a str>, bool)> {
    let mut is_direct = true;
    loop {
        let Expression::CallExpression(call) = expression else { return None };
        match &call.callee {
            Expression::Identifier(function) => {
                return Some((function.name.as_str(), None, is_direct));
            }
            Expression::StaticMemberExpression(callee) => {
                match (&callee.object, callee.property.name.as_str()) {
                    (Expression::Identifier(receiver), method) => {
                        return Some((receiver.name.as_str(), Some(method), is_direct));
                    }
                    (inner, method) if BUILDERS.contains(&method) => {
                        (expression, is_direct) = (inner, false)
                    }
                    _ => return None,
                }
            }
            _ => return None,
        }
    }
}
