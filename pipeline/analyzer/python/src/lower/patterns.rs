//! `match` statements. A pattern becomes a condition that binds its names as it goes.

use ruff_python_ast::{self as ast, Pattern};

use super::{Lowerer, NONE, TRUE, and, balanced, or};
use crate::Node;
use crate::engine::{Slot, Value};
use crate::runtime::compare;

impl Lowerer<'_> {
    pub(super) fn match_statement(&mut self, choice: &ast::StmtMatch) -> Node {
        let subject = self.scope.temporary();
        let start = Node::store(subject, self.expression(&choice.subject));
        let mut arms = Vec::new();
        for case in &choice.cases {
            let mut test = self.pattern(&case.pattern, subject);
            if let Some(guard) = &case.guard {
                test = and(test, self.expression(guard));
            }
            arms.push((test, self.block(&case.body)));
        }
        Node::sequence(vec![start, self.first_of(arms, NONE, choice)])
    }

    fn pattern(&mut self, pattern: &Pattern, subject: Slot) -> Node {
        self.nested(pattern, |l| l.lower_pattern(pattern, subject))
    }

    fn lower_pattern(&mut self, pattern: &Pattern, subject: Slot) -> Node {
        match pattern {
            Pattern::MatchValue(it) => {
                Node::binary(compare::equal, Node::Load(subject), self.expression(&it.value))
            }
            Pattern::MatchSingleton(it) => {
                let value = if it.value == ast::Singleton::None {
                    Value::Null
                } else {
                    (it.value == ast::Singleton::True).into()
                };
                Node::binary(
                    |_, a, b| Ok(compare::identical(&a, &b)),
                    Node::Load(subject),
                    Node::Constant(value),
                )
            }
            Pattern::MatchAs(it) => {
                let test = it.pattern.as_ref().map_or(TRUE, |inner| self.pattern(inner, subject));
                and(test, self.capture(it.name.as_ref(), Node::Load(subject)))
            }
            Pattern::MatchStar(it) => self.capture(it.name.as_ref(), Node::Load(subject)),
            Pattern::MatchOr(it) => {
                balanced(it.patterns.iter().map(|inner| self.pattern(inner, subject)).collect(), or)
            }
            Pattern::MatchSequence(it) => {
                let star =
                    it.patterns.iter().position(Pattern::is_match_star).map_or(NONE, integer);
                let operands = vec![Node::Load(subject), integer(it.patterns.len()), star];
                self.parts("match_sequence", operands, it.patterns.iter(), None)
            }
            Pattern::MatchMapping(it) => {
                let keys = it.keys.iter().map(|key| self.expression(key));
                let operands = std::iter::once(Node::Load(subject)).chain(keys).collect();
                self.parts("match_mapping", operands, it.patterns.iter(), it.rest.as_ref())
            }
            Pattern::MatchClass(it) => {
                let ast::PatternArguments { patterns, keywords, .. } = &it.arguments;
                let mut operands =
                    vec![Node::Load(subject), self.expression(&it.cls), integer(patterns.len())];
                operands.extend(
                    keywords.iter().map(|keyword| Node::constant(self.intern(&keyword.attr))),
                );
                let inner = patterns.iter().chain(keywords.iter().map(|keyword| &keyword.pattern));
                self.parts("match_class", operands, inner, None)
            }
        }
    }

    fn capture(&self, name: Option<&ast::Identifier>, value: Node) -> Node {
        name.map_or(TRUE, |name| Node::sequence(vec![self.store(name, value), TRUE]))
    }

    /// The helper gives None, or a list of the parts to match further followed by the rest of a
    /// mapping.
    fn parts<'p>(
        &mut self,
        helper: &'static str,
        operands: Vec<Node>,
        patterns: impl Iterator<Item = &'p Pattern>,
        rest: Option<&ast::Identifier>,
    ) -> Node {
        let parts = self.scope.temporary();
        let part = self.scope.temporary();
        let nth =
            |at| Node::binary(crate::runtime::subscripts::get, Node::Load(parts), integer(at));
        let mut tests = vec![Node::store(
            parts,
            super::definitions::helper_call("_language", helper, operands),
        )];
        for (at, pattern) in patterns.enumerate() {
            tests.push(Node::sequence(vec![
                Node::store(part, nth(at)),
                self.pattern(pattern, part),
            ]));
        }
        tests.push(self.capture(rest, nth(tests.len() - 1)));
        balanced(tests, and)
    }
}

fn integer(number: usize) -> Node {
    Node::Constant(Value::Int(number as i64))
}
