//! Expressions.

use oxc_ast::ast::{
    self, BinaryOperator, CallExpression, ChainElement, Expression, LogicalOperator,
    MemberExpression, TaggedTemplateExpression, TemplateLiteral, UnaryExpression, UnaryOperator,
};
use oxc_span::{GetSpan, Span};

use super::Lowerer;
use super::class::HOME;
use super::function::{ARGUMENTS, DERIVED, NEW_TARGET, THIS};
use super::module::{FILE, IMPORT_META};
use super::scope::Kind;
use crate::Node;
use crate::builtins::{globals, regexp, string};
use crate::engine::cause;
use crate::engine::{Argument, Arguments, Callee, Flags, Str, Value};
use crate::runtime::{
    JavaScript, bigint, call, class, convert, errors, generator, modules, object, operators,
    promise,
};

impl<'a> Lowerer<'a, '_> {
    pub(super) fn expression(&mut self, expression: &'a Expression<'a>) -> Node {
        self.named_expression(expression, "")
    }

    /// An anonymous function or class takes the name of what it is assigned to.
    pub(super) fn named_expression(&mut self, expression: &'a Expression<'a>, name: &str) -> Node {
        let expression = expression.get_inner_expression();
        self.nested(expression.span(), |this| this.plain_expression(expression, name))
    }

    fn plain_expression(&mut self, expression: &'a Expression<'a>, name: &str) -> Node {
        if let Some(member) = expression.as_member_expression() {
            return self.member(member);
        }
        let place = self.place(expression.span());
        match expression {
            Expression::BooleanLiteral(flag) => Node::constant(flag.value),
            Expression::NullLiteral(_) => Node::Constant(Value::Null),
            Expression::NumericLiteral(number) => Node::Constant(Value::Float(number.value)),
            Expression::BigIntLiteral(number) => {
                let number = number.value.parse().ok();
                Node::at(place, Node::custom(move |m, _| Ok(bigint::or_too_large(m, number))))
            }
            Expression::StringLiteral(text) if text.lone_surrogates => {
                Node::custom(|m, _| Ok(string::half_pair(m)))
            }
            Expression::StringLiteral(text) => Node::constant(text.value.as_str()),
            Expression::RegExpLiteral(literal) => {
                let source = Node::constant(literal.regex.pattern.text.as_str());
                Node::binary(regexp::new, source, Node::constant(literal.regex.flags.to_string()))
            }
            Expression::TemplateLiteral(template) => self.template(template),
            Expression::TaggedTemplateExpression(tagged) => self.tagged_template(tagged),
            Expression::Identifier(identifier) => self.variable(&identifier.name, identifier.span),
            Expression::ThisExpression(_) => self.this(),
            Expression::NewTarget(_) => self.hidden_variable(NEW_TARGET),
            Expression::ImportMeta(_) => self.hidden_variable(IMPORT_META),
            Expression::ArrayExpression(array) => self.array(array),
            Expression::ObjectExpression(literal) => self.object(literal),
            Expression::ArrowFunctionExpression(arrow) => self.arrow(arrow, name),
            Expression::FunctionExpression(function) => self.function(function, name),
            Expression::ClassExpression(class) => self.class(class, name),
            Expression::AssignmentExpression(assignment) => self.assignment(assignment),
            Expression::UpdateExpression(update) => self.update(update),
            Expression::UnaryExpression(unary) => self.unary(unary),
            Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {
                self.sum(expression)
            }
            Expression::BinaryExpression(binary) => {
                let left = self.expression(&binary.left);
                let right = self.expression(&binary.right);
                Node::binary(operators::for_operator(binary.operator), left, right)
            }
            Expression::PrivateInExpression(test) => Node::binary(
                class::has_private,
                Node::constant(self.private_name(&test.left.name)),
                self.expression(&test.right),
            ),
            Expression::LogicalExpression(logical) => {
                let left = self.expression(&logical.left);
                let right = self.expression(&logical.right);
                self.logical(logical.operator, left, right)
            }
            Expression::ConditionalExpression(choice) => {
                let condition = self.expression(&choice.test);
                let then = self.expression(&choice.consequent);
                Node::branch(condition, then, self.expression(&choice.alternate))
            }
            Expression::SequenceExpression(sequence) => Node::sequence(
                sequence.expressions.iter().map(|item| self.expression(item)).collect(),
            ),
            Expression::CallExpression(call) => self.call(call),
            Expression::NewExpression(new) => {
                let class = self.expression(&new.callee);
                let nodes = self.arguments(&new.arguments);
                Node::custom(move |m, frame| {
                    let class = m.eval(&class, frame)?;
                    let mut arguments = Arguments::default();
                    m.eval_arguments(&nodes, frame, &mut arguments)?;
                    if place.is_some() {
                        m.place = place;
                    }
                    call::construct(m, &class, arguments, &class)
                })
            }
            Expression::ChainExpression(chain) => self.chain(&chain.expression),
            Expression::AwaitExpression(wait) => {
                Node::unary(promise::await_value, self.expression(&wait.argument))
            }
            Expression::YieldExpression(give) => {
                self.facts.uses_sent_values.set(true);
                self.give(give)
            }
            Expression::JSXElement(_) | Expression::JSXFragment(_) => Node::unknown(
                crate::engine::cause::UNMODELLED_FEATURE,
                "JSX is not modelled",
                place,
            ),
            Expression::ImportExpression(import) => {
                let importer = self.hidden_variable(FILE);
                let source = self.expression(&import.source);
                let load = Node::at(place, Node::binary(modules::import_later, importer, source));
                match &import.options {
                    None | Some(Expression::ObjectExpression(_)) => load,
                    Some(_) => {
                        let reason = "options of `import()` that are no literal are not modelled";
                        Node::sequence(vec![
                            Node::skipped(cause::UNMODELLED_FEATURE, reason.to_owned(), place),
                            load,
                        ])
                    }
                }
            }
            _ => self.unsupported("this kind of expression", expression.span()),
        }
    }

    pub(super) fn give(&mut self, give: &'a ast::YieldExpression<'a>) -> Node {
        self.facts.delegates.set(self.facts.delegates.get() || give.delegate);
        let operation = if give.delegate { generator::yield_all } else { generator::yield_one };
        Node::unary(operation, self.optional(give.argument.as_ref()))
    }

    pub(super) fn this(&self) -> Node {
        let this = self.hidden_variable(THIS);
        let is_derived = self.scope.resolve(DERIVED).is_some_and(|(mark, _)| mark.index == 1);
        if is_derived { Node::unary(errors::initialized, this) } else { this }
    }

    pub(super) fn variable(&mut self, name: &str, span: Span) -> Node {
        match self.scope.resolve(name) {
            Some((slot, None)) if self.scope.may_be_early(name, span.start) => {
                // A parameter's slot holds its argument from the start.
                let held = match self.scope.kind(name) {
                    Some(Kind::Parameter) => Node::custom(|m, _| Ok(errors::uninitialized(m))),
                    _ => Node::Load(slot),
                };
                self.forced(name, Node::unary(errors::initialized, held))
            }
            Some((slot, Some(export))) => Node::member(Node::Load(slot), export),
            Some((slot, None)) => self.forced(name, Node::Load(slot)),
            None if name == "undefined" => Node::NOTHING,
            None if name == "arguments" => {
                self.uses_arguments.set(true);
                self.hidden_variable(ARGUMENTS)
            }
            None => {
                let name = self.name(name);
                let place = self.place(span);
                let is_typescript = self.unit.is_typescript;
                Node::custom(move |m, _| globals::read(m, &name, place, is_typescript))
            }
        }
    }

    /// One of the variables that lowering itself declares.
    pub(super) fn hidden_variable(&self, name: &str) -> Node {
        self.scope.resolve(name).map_or(Node::NOTHING, |(slot, _)| Node::Load(slot))
    }

    pub(super) fn logical(&mut self, operator: LogicalOperator, left: Node, right: Node) -> Node {
        match operator {
            LogicalOperator::And => Node::And(Box::new([left, right])),
            LogicalOperator::Or => Node::Or(Box::new([left, right])),
            LogicalOperator::Coalesce => self.unless_nullish(left, right),
        }
    }

    fn unless_nullish(&mut self, value: Node, otherwise: Node) -> Node {
        let slot = self.temporary();
        let is_nullish = Node::unary(operators::is_nullish, Node::store(slot, value));
        Node::branch(
            is_nullish,
            otherwise,
            Node::unary(operators::assume_defined, Node::Load(slot)),
        )
    }

    /// Long texts are written as `a + b + c + …`, which nests as deep as it is long.
    fn sum(&mut self, mut expression: &'a Expression<'a>) -> Node {
        let mut terms = Vec::new();
        while let Expression::BinaryExpression(sum) = expression
            && sum.operator == BinaryOperator::Addition
        {
            terms.push(&sum.right);
            expression = &sum.left;
        }
        let first = self.expression(expression);
        let rest: Vec<Node> = terms.into_iter().rev().map(|term| self.expression(term)).collect();
        Node::custom(move |m, frame| {
            rest.iter().try_fold(m.eval(&first, frame)?, |total, term| {
                let term = m.eval(term, frame)?;
                operators::add(m, total, term)
            })
        })
    }

    fn unary(&mut self, unary: &'a UnaryExpression<'a>) -> Node {
        let argument = unary.argument.get_inner_expression();
        match (unary.operator, argument) {
            (UnaryOperator::Typeof, Expression::Identifier(identifier))
                if self.scope.resolve(&identifier.name).is_none()
                    && identifier.name != "arguments" =>
            {
                let name = self.name(&identifier.name);
                Node::unary(
                    operators::type_of,
                    Node::custom(move |m, _| Ok(globals::find(m, &name)?.unwrap_or_default())),
                )
            }
            // How minifiers write true, false and undefined.
            (UnaryOperator::LogicalNot, Expression::NumericLiteral(number)) => {
                Node::constant(number.value == 0.0)
            }
            (UnaryOperator::Void, Expression::NumericLiteral(_)) => Node::NOTHING,
            (UnaryOperator::Delete, Expression::Identifier(_)) => Node::constant(false),
            (UnaryOperator::Delete, Expression::ChainExpression(chain))
                if let Some(member) = chain.expression.as_member_expression() =>
            {
                let label = self.new_label();
                let outer = self.chain.replace(label);
                let target = self.receiver(member);
                self.chain = outer;
                let deletion = Node::binary(object::delete, target, self.member_key(member));
                Node::sequence(vec![self.close_label(label, deletion), Node::constant(true)])
            }
            (UnaryOperator::Delete, _) => match argument.as_member_expression() {
                Some(member) => Node::binary(
                    object::delete,
                    self.expression(member.object()),
                    self.member_key(member),
                ),
                None => Node::sequence(vec![self.expression(argument), Node::constant(true)]),
            },
            (operator, _) => {
                Node::unary(operators::for_unary_operator(operator), self.expression(argument))
            }
        }
    }

    fn template(&mut self, template: &'a TemplateLiteral<'a>) -> Node {
        let mut parts = Vec::new();
        for (position, quasi) in template.quasis.iter().enumerate() {
            parts.push(match quasi.lone_surrogates {
                true => Node::custom(|m, _| Ok(string::half_pair(m))),
                false => {
                    Node::constant(quasi.value.cooked.as_ref().map_or("", |text| text.as_str()))
                }
            });
            parts.extend(template.expressions.get(position).map(|value| self.expression(value)));
        }
        if parts.len() == 1 {
            return Node::sequence(parts);
        }
        Node::custom(move |m, frame| {
            let values =
                parts.iter().map(|part| m.eval(part, frame)).collect::<Result<Vec<_>, _>>()?;
            convert::concatenate(m, &values)
        })
    }

    fn tagged_template(&mut self, tagged: &'a TaggedTemplateExpression<'a>) -> Node {
        let pieces = || tagged.quasi.quasis.iter().map(|quasi| &quasi.value);
        let cooked: Vec<_> = pieces()
            .map(|piece| piece.cooked.map_or(Value::Undefined, |t| t.as_str().into()))
            .collect();
        let raw: Vec<Value> = pieces().map(|piece| piece.raw.as_str().into()).collect();
        let strings = Node::custom(move |m, _| {
            let strings = object::new_array(m, cooked.clone());
            let raw = object::new_array(m, raw.clone());
            m.heap.edit(strings).properties.define(&"raw".into(), raw.into(), Flags::HIDDEN);
            Ok(strings.into())
        });
        let callee = self.callee(&tagged.tag, false);
        let values = tagged.quasi.expressions.iter().map(|value| self.expression(value));
        let arguments = [strings].into_iter().chain(values).map(Argument::Plain).collect();
        Node::call(callee, arguments, self.place(tagged.span))
    }

    fn chain(&mut self, element: &'a ChainElement<'a>) -> Node {
        let label = self.new_label();
        let outer = self.chain.replace(label);
        let node = match element {
            ChainElement::CallExpression(call) => self.call(call),
            ChainElement::TSNonNullExpression(inner) => self.expression(&inner.expression),
            member => self.member(member.to_member_expression()),
        };
        self.chain = outer;
        self.close_label(label, node)
    }

    /// The value before a `?.`, which ends the chain if it is null or undefined.
    fn link(&mut self, value: Node, is_optional: bool) -> Node {
        match self.chain.filter(|_| is_optional) {
            Some(label) => {
                let leave = self.jump(label, Node::NOTHING);
                self.unless_nullish(value, leave)
            }
            None => value,
        }
    }

    pub(super) fn fixed_member_key(&self, member: &MemberExpression<'a>) -> Option<Str> {
        match member {
            MemberExpression::StaticMemberExpression(member) => {
                Some(self.name(&member.property.name))
            }
            MemberExpression::PrivateFieldExpression(member) => {
                Some(self.private_name(&member.field.name))
            }
            MemberExpression::ComputedMemberExpression(_) => None,
        }
    }

    pub(super) fn member_key(&mut self, member: &'a MemberExpression<'a>) -> Node {
        match member {
            MemberExpression::ComputedMemberExpression(member) => {
                self.expression(&member.expression)
            }
            member => self.fixed_member_key(member).map_or(Node::NOTHING, Node::constant),
        }
    }

    /// Checks that the object of a private member has that member.
    pub(super) fn holding(&self, object: Node, member: &MemberExpression<'a>) -> Node {
        match self.fixed_member_key(member).filter(|key| object::is_private(key)) {
            Some(key) => Node::binary(class::holding_private, object, Node::constant(key)),
            None => object,
        }
    }

    fn receiver(&mut self, member: &'a MemberExpression<'a>) -> Node {
        let receiver = self.expression(member.object());
        let receiver = self.link(receiver, member.optional());
        let receiver = self.holding(receiver, member);
        // Reading the environment or the platform is no call, yet its place is worth knowing.
        let reads_world = match member.object() {
            Expression::StaticMemberExpression(inner) => inner.property.name == "env",
            Expression::Identifier(identifier) => {
                matches!(identifier.name.as_str(), "env" | "process")
            }
            _ => false,
        };
        if reads_world { Node::at(self.place(member.span()), receiver) } else { receiver }
    }

    fn member(&mut self, member: &'a MemberExpression<'a>) -> Node {
        if member.object().is_super() {
            let home = self.hidden_variable(HOME);
            let this = self.this();
            let key = self.member_key(member);
            return Node::custom(move |m, frame| {
                let home = m.eval(&home, frame)?;
                let this = m.eval(&this, frame)?;
                let key = m.eval(&key, frame)?;
                object::get_super(m, &home, &key, &this)
            });
        }
        let receiver = self.receiver(member);
        self.read_member(receiver, member)
    }

    fn read_member(&mut self, receiver: Node, member: &'a MemberExpression<'a>) -> Node {
        match self.fixed_member_key(member) {
            Some(key) => Node::member(receiver, key),
            None => Node::binary(object::get_computed, receiver, self.member_key(member)),
        }
    }

    fn callee(&mut self, callee: &'a Expression<'a>, is_optional: bool) -> Callee<JavaScript> {
        let Some(member) = callee.get_inner_expression().as_member_expression() else {
            let function = self.expression(callee);
            return Callee::Function(self.link(function, is_optional));
        };
        let (receiver, function) = if member.object().is_super() {
            (self.hidden_variable(THIS), self.member(member))
        } else {
            let receiver = self.receiver(member);
            if let Some(name) = self.fixed_member_key(member).filter(|_| !is_optional) {
                return Callee::Method(receiver, name);
            }
            let slot = self.temporary();
            (Node::store(slot, receiver), self.read_member(Node::Load(slot), member))
        };
        Callee::Bound(receiver, self.link(function, is_optional))
    }

    fn call(&mut self, call: &'a CallExpression<'a>) -> Node {
        if call.callee.is_super() {
            return self.super_call(call);
        }
        let callee = self.callee(&call.callee, call.optional);
        Node::call(callee, self.arguments(&call.arguments), self.place(call.span))
    }

    pub(super) fn arguments(
        &mut self,
        arguments: &'a [ast::Argument<'a>],
    ) -> Vec<Argument<JavaScript>> {
        let lower = |argument: &'a ast::Argument<'a>| match argument {
            ast::Argument::SpreadElement(spread) => {
                Argument::Spread(self.expression(&spread.argument))
            }
            argument => {
                self.argument_start = Some(argument.span().start);
                Argument::Plain(self.expression(argument.to_expression()))
            }
        };
        arguments.iter().map(lower).collect()
    }
}
