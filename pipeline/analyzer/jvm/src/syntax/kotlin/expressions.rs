//! Parses Kotlin's expressions.

use mcp_passport_analyzer_engine::limits;

use super::statements::Binding;
use super::tokens::Lexeme;
use super::{IMPLICIT, Kotlin};
use crate::syntax::*;

const KEYWORDS: [&str; 16] = [
    "else", "catch", "finally", "while", "for", "do", "val", "var", "fun", "class", "if", "when",
    "try", "return", "throw", "object",
];

/// Uses a value unless it is null.
pub fn unless_null(value: Expr, then: impl FnOnce(Expr) -> Expr, otherwise: Expr) -> Expr {
    let name = Str::from("<value>");
    let is_null = Expr::operator("==", [Expr::Name(name.clone()), Expr::NULL]);
    let present = Expr::operator("!!", [Expr::Name(name.clone())]);
    Expr::Block(vec![Expr::declare(&name, value), Expr::branch(is_null, otherwise, then(present))])
}

fn negated(test: Expr, is_negated: bool) -> Expr {
    if is_negated { Expr::operator("!", [test]) } else { test }
}

impl Kotlin<'_> {
    pub fn expression(&mut self) -> Option<Expr> {
        self.binary(1)
    }

    /// The binary operator that comes next, how tightly it binds, and how many tokens it has.
    fn operator(&self) -> Option<(u8, usize)> {
        let level = match self.word(0) {
            "||" => return Some((1, 1)),
            "&&" => return Some((2, 1)),
            "?:" => return Some((6, 1)),
            "as" => return Some((11, 1)),
            _ if !self.is_on_line() => return None,
            "==" | "!=" | "===" | "!==" => 3,
            "<" | ">" | "<=" | ">=" => 4,
            "!" if matches!(self.word(1), "in" | "is") => return Some((5, 2)),
            "in" | "is" => 5,
            word if self.is_name(0) && !KEYWORDS.contains(&word) && !self.is_accessor() => 7,
            ".." | "..<" => 8,
            "+" | "-" => 9,
            "*" | "/" | "%" => 10,
            _ => return None,
        };
        Some((level, 1))
    }

    fn is_accessor(&self) -> bool {
        self.sees("private") || (self.sees("get") && self.word(1) == "(" && self.word(2) == ")")
    }

    fn binary(&mut self, lowest: u8) -> Option<Expr> {
        let mut left = self.nested(Self::prefixed)?;
        let mut depth = 0;
        while let Some((level, length)) = self.operator().filter(|(level, _)| *level >= lowest) {
            let operator = self.ahead(length - 1).text;
            let place = self.place();
            self.at += length;
            depth += u32::from(
                operator != "+"
                    || !matches!(&left, Expr::Operator(sign, _) if sign.as_str() == "+"),
            );
            (depth < self.longest_chain()).then_some(())?;
            left = match (operator, left) {
                ("is", left) => negated(Expr::Is(Box::new(left), self.type_name()?), length == 2),
                ("as", left) if self.eat("?") => {
                    let ty = self.type_name()?;
                    unless_null(
                        left,
                        |value| {
                            Expr::branch(Expr::Is(Box::new(value.clone()), ty), value, Expr::NULL)
                        },
                        Expr::NULL,
                    )
                }
                ("as", left) => Expr::Cast(Box::new(left), self.type_name()?),
                ("in", left) => negated(
                    self.binary(level + 1)?.method("contains", vec![left], place),
                    length == 2,
                ),
                ("?:", left) => unless_null(left, |value| value, self.binary(level + 1)?),
                ("+", Expr::Operator(sign, mut operands))
                    if sign.as_str() == "+" && operands.len() > 1 =>
                {
                    operands.push(self.binary(level + 1)?);
                    Expr::Operator(sign, operands)
                }
                (_, left) => {
                    let right = self.binary(level + 1)?;
                    match operator {
                        "==" | "!=" => {
                            negated(Expr::operator("equals", [left, right]), operator == "!=")
                        }
                        "===" | "!==" => Expr::operator(&operator[..2], [left, right]),
                        ".." => left.method("rangeTo", vec![right], place),
                        "..<" => left.method("until", vec![right], place),
                        _ if level == 7 => left.method(operator, vec![right], place),
                        _ => Expr::operator(operator, [left, right]),
                    }
                }
            };
        }
        Some(left)
    }

    fn prefixed(&mut self) -> Option<Expr> {
        while self.sees("@") {
            self.annotations()?;
        }
        let operator = self.word(0);
        if !matches!(operator, "!" | "!!" | "-" | "+" | "++" | "--") {
            return self.postfixed();
        }
        self.at += 1;
        let operand = self.nested(Self::prefixed)?;
        Some(if matches!(operator, "++" | "--") {
            Expr::step(operand, operator, true)
        } else {
            Expr::operator(operator, [operand])
        })
    }

    fn postfixed(&mut self) -> Option<Expr> {
        let mut value = self.primary()?;
        for _ in 0..self.longest_chain() {
            let operator = self.word(0);
            value = match operator {
                "." | "?." => {
                    self.at += 1;
                    let place = self.place();
                    let name = self.name()?;
                    let call = self.call(Target::Implicit, &name, place)?;
                    let select = |object: Expr| match call {
                        Some(call) => {
                            Expr::Call(Box::new(Call { target: Target::Value(object), ..call }))
                        }
                        None => Expr::Member(Box::new(object), name),
                    };
                    if operator == "." {
                        select(value)
                    } else {
                        unless_null(value, select, Expr::NULL)
                    }
                }
                _ if !self.is_on_line() => return Some(value),
                "::" => {
                    self.at += 1;
                    match self.name()? {
                        name if name.as_str() == "class" => Expr::operator("class", [value]),
                        name => Expr::Reference(Some(Box::new(value)), name),
                    }
                }
                "[" => Expr::operator(
                    "[]",
                    [vec![value], self.list("[", "]", Self::expression)?].concat(),
                ),
                "!!" => self.expect("!!").map(|()| Expr::operator("!!", [value]))?,
                "++" | "--" => {
                    self.expect(operator).map(|()| Expr::step(value, operator, false))?
                }
                "(" => {
                    let place = self.place();
                    Expr::Call(Box::new(self.call(Target::Value(value), "invoke", place)??))
                }
                _ => return Some(value),
            };
        }
        None
    }

    /// The call that follows a name, if one does.
    fn call(&mut self, target: Target, name: &str, place: Place) -> Option<Option<Call>> {
        let ends_types = |parser: &Self| {
            parser.peek().starts_line
                || matches!(parser.word(0), "(" | "{" | "::" | "." | ")" | ",")
        };
        let types = if self.sees("<") {
            self.attempt(|parser| parser.type_arguments().filter(|_| ends_types(parser)))
        } else {
            None
        };
        let has_arguments = self.sees("(") && self.is_on_line();
        let mut arguments = if has_arguments { self.arguments()? } else { Vec::new() };
        let label = if self.forbids_lambda {
            None
        } else {
            self.attempt(|parser| Some(parser.label()).filter(|_| parser.sees("{")))
        };
        let has_trailing_lambda = label.is_some();
        if let Some(label) = label {
            arguments.push(self.lambda(label.as_deref().unwrap_or(name))?.into());
        }
        for argument in &mut arguments {
            if let Expr::Function(lambda) = &mut argument.value
                && let Some(lambda) = Rc::get_mut(lambda).filter(|lambda| lambda.name.is_empty())
            {
                lambda.name = name.into();
            }
        }
        let types = types.unwrap_or_default();
        Some((has_arguments || has_trailing_lambda).then(|| Call {
            target,
            name: name.into(),
            types,
            arguments,
            has_trailing_lambda,
            place,
        }))
    }

    pub fn arguments(&mut self) -> Option<Vec<Argument>> {
        self.list("(", ")", |parser| {
            let name = if parser.word(1) == "=" {
                parser.name().inspect(|_| parser.at += 1)
            } else {
                None
            };
            Some(Argument { name, is_spread: parser.eat("*"), value: parser.expression()? })
        })
    }

    pub fn lambda_parameters(&mut self) -> Option<Vec<Binding>> {
        let mut bindings = Vec::new();
        while !self.eat("->") {
            bindings.push(self.binding()?);
            (self.eat(",") || self.sees("->")).then_some(())?;
        }
        Some(bindings)
    }

    fn lambda(&mut self, label: &str) -> Option<Expr> {
        let place = self.place();
        self.expect("{")?;
        let (parameters, parts): (Vec<_>, Vec<_>) = match self.attempt(Self::lambda_parameters) {
            Some(bindings) => bindings.into_iter().map(|binding| binding.expand(place)).unzip(),
            None => (
                vec![Parameter {
                    modifiers: Modifiers::of(&[IMPLICIT]),
                    ..Parameter::new("it".into(), None)
                }],
                Vec::new(),
            ),
        };
        let mut code = parts.concat();
        code.extend(self.statements()?);
        Some(Method::lambda(label, parameters, Expr::Block(code), place))
    }

    fn primary(&mut self) -> Option<Expr> {
        if let Some(label) = self.label() {
            return self.lambda(&label);
        }
        let place = self.place();
        let word = self.word(0);
        let token = self.peek().clone();
        match word {
            "(" => return self.parenthesized(),
            "[" => return Some(Expr::operator("array", self.list("[", "]", Self::expression)?)),
            "{" => return self.lambda(""),
            "fun" => {
                return Some(Expr::Function(Rc::new(self.function(Modifiers::default(), false)?)));
            }
            "object" => {
                return Some(Expr::call(
                    Target::Anonymous(self.class(Modifiers::of(&["anonymous"]))?),
                    "",
                    Vec::new(),
                    place,
                ));
            }
            _ => {}
        }
        let is_name = self.is_name(0);
        self.at += 1;
        Some(match (word, token.lexeme) {
            (_, Lexeme::Number) => Expr::number(token.text)?,
            (_, Lexeme::Character(text)) => Expr::Constant(literals::character(&text)),
            ("\"", _) => self.string()?,
            ("true" | "false", _) => Expr::constant(word == "true"),
            ("null", _) => Expr::NULL,
            ("this", _) => Expr::This(self.jump_label()),
            ("super", _) => {
                self.attempt(Self::type_arguments);
                let _ = self.jump_label();
                let () = self.expect(".")?;
                let name = self.name()?;
                let property = || {
                    Expr::Skipped(
                        cause::UNMODELLED_FEATURE,
                        "a property of `super` is not modelled".to_owned(),
                        place,
                    )
                };
                self.call(Target::Super, &name, place)?
                    .map_or_else(property, |call| Expr::Call(Box::new(call)))
            }
            ("::", _) => Expr::Reference(None, self.name()?),
            ("if", _) => {
                let condition = self.parenthesized()?;
                let then = self.body()?;
                let has_else = self.attempt(|parser| {
                    parser.eat(";");
                    parser.expect("else").filter(|()| !parser.sees("->"))
                });
                Expr::branch(
                    condition,
                    then,
                    if has_else.is_some() { self.body()? } else { Expr::NULL },
                )
            }
            ("when", _) => self.when(place)?,
            ("try", _) => {
                let body = self.block()?;
                let mut catches = Vec::new();
                while self.eat("catch") {
                    let Parameter { name, ty, .. } =
                        self.list("(", ")", Self::binding)?.pop()?.expand(place).0;
                    catches.push(Catch { name, types: vec![ty?], body: self.block()? });
                }
                Expr::Try(
                    Box::new(body),
                    catches,
                    if self.eat("finally") { Some(Box::new(self.block()?)) } else { None },
                )
            }
            ("throw", _) => Expr::Throw(Box::new(self.expression()?)),
            ("break", _) => Expr::leave(self.jump_label().as_deref().unwrap_or(NEAREST)),
            ("continue", _) => Expr::Continue(self.jump_label()),
            ("return", _) => {
                let label = self.jump_label();
                let is_bare = self.peek().starts_line
                    || matches!(self.word(0), ";" | "}" | ")" | "," | "else");
                Expr::Return(label, Box::new(if is_bare { Expr::NULL } else { self.expression()? }))
            }
            _ if is_name && !KEYWORDS.contains(&word) => {
                match self.call(Target::Implicit, token.text, place)? {
                    Some(call) => Expr::Call(Box::new(call)),
                    None => Expr::Name(token.text.into()),
                }
            }
            _ => return None,
        })
    }

    fn string(&mut self) -> Option<Expr> {
        let mut pieces = Vec::new();
        while !self.eat("\"") {
            pieces.push(match &self.peek().lexeme.clone() {
                Lexeme::Text(text) => {
                    Some(Expr::constant(text.as_str())).inspect(|_| self.at += 1)?
                }
                Lexeme::Quoted => self.name().map(|name| {
                    if name.as_str() == "this" { Expr::This(None) } else { Expr::Name(name) }
                })?,
                _ => self.parenthesized()?,
            });
        }
        if pieces.len() == 1 { pieces.pop() } else { Some(Expr::operator("+", pieces)) }
    }

    fn when(&mut self, place: Place) -> Option<Expr> {
        const DONE: &str = "<when>";
        let mut code = Vec::new();
        let mut subject = None;
        if self.sees("(") {
            let (name, value) = self
                .list("(", ")", |parser| {
                    let name = if parser.eat("val") {
                        parser.binding().filter(|_| parser.eat("="))?.expand(place).0.name
                    } else {
                        "<subject>".into()
                    };
                    Some((name, parser.expression()?))
                })?
                .pop()?;
            code.push(Expr::declare(&name, value));
            subject = Some(Expr::Name(name));
        }
        self.expect("{")?;
        self.enclosed(false, |parser| {
            while !parser.eat("}") {
                let mut test = parser.when_test(subject.as_ref(), place)?;
                for _ in 0..limits::SYNTAX_DEPTH {
                    if parser.eat(",") && !parser.sees("->") {
                        test = Expr::operator(
                            "||",
                            [test, parser.when_test(subject.as_ref(), place)?],
                        );
                    } else {
                        break;
                    }
                }
                if parser.eat("if") {
                    test = Expr::operator("&&", [test, parser.expression()?]);
                }
                parser.expect("->")?;
                code.push(Expr::branch(
                    test,
                    Expr::Break(DONE.into(), Box::new(parser.body()?)),
                    Expr::NULL,
                ));
                parser.eat(";");
            }
            Some(())
        })?;
        Some(Expr::Labeled(DONE.into(), Box::new(Expr::Block(code))))
    }

    fn when_test(&mut self, subject: Option<&Expr>, place: Place) -> Option<Expr> {
        if self.eat("else") {
            return Some(Expr::constant(true));
        }
        let Some(subject) = subject.cloned() else { return self.expression() };
        let is_negated = matches!(self.word(1), "in" | "is") && self.eat("!");
        let test = if self.eat("is") {
            Expr::Is(Box::new(subject), self.type_name()?)
        } else if self.eat("in") {
            self.expression()?.method("contains", vec![subject], place)
        } else {
            Expr::operator("equals", [subject, self.expression()?])
        };
        Some(negated(test, is_negated))
    }
}
