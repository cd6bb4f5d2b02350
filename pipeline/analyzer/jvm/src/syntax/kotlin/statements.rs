//! Parses Kotlin's statements.

use super::Kotlin;
use super::tokens::Lexeme;
use crate::syntax::*;

/// One name, or several that take a value apart.
pub enum Binding {
    One(Str, Option<TypeName>),
    Parts(Vec<Str>),
}

impl Binding {
    /// The name that holds the value, and the code that declares its parts.
    pub fn expand(self, place: Place) -> (Parameter, Vec<Expr>) {
        match self {
            Binding::One(name, ty) => (Parameter::new(name, ty), Vec::new()),
            Binding::Parts(names) => {
                let whole = Str::from(format!(
                    "<{}>",
                    names.iter().map(Str::as_str).collect::<Vec<_>>().join(",")
                ));
                let part = |(at, name): (usize, &Str)| {
                    Expr::declare(
                        name,
                        Expr::Name(whole.clone()).method(
                            &format!("component{}", at + 1),
                            Vec::new(),
                            place,
                        ),
                    )
                };
                let code = names
                    .iter()
                    .enumerate()
                    .filter(|(_, name)| name.as_str() != "_")
                    .map(part)
                    .collect();
                (Parameter::new(whole, None), code)
            }
        }
    }
}

impl Kotlin<'_> {
    pub fn is_on_line(&self) -> bool {
        self.is_bracketed || !self.peek().starts_line
    }

    pub fn block(&mut self) -> Option<Expr> {
        self.expect("{")?;
        self.statements().map(Expr::Block)
    }

    /// Reads up to and including the closing brace.
    pub fn statements(&mut self) -> Option<Vec<Expr>> {
        self.enclosed(false, |parser| {
            let mut code = Vec::new();
            while !parser.eat("}") {
                (parser.peek().lexeme != Lexeme::End).then_some(())?;
                if parser.eat(";") {
                    continue;
                }
                let place = parser.place();
                let is_ended = |parser: &Self| {
                    parser.peek().starts_line || matches!(parser.word(0), ";" | "}")
                };
                code.push(
                    parser
                        .attempt(|parser| parser.statement().filter(|_| is_ended(parser)))
                        .unwrap_or_else(|| {
                            parser.recover();
                            Expr::Skipped(
                                cause::SYNTAX,
                                "the code cannot be parsed, or nests too deeply".to_owned(),
                                place,
                            )
                        }),
                );
            }
            Some(code)
        })
    }

    pub fn body(&mut self) -> Option<Expr> {
        let is_lambda = |parser: &mut Self| {
            let start = parser.at;
            parser.at += 1;
            let has_parameters = parser.attempt(Self::lambda_parameters).is_some();
            parser.at = start;
            has_parameters
        };
        match self.word(0) {
            "{" if !is_lambda(self) => self.block(),
            ";" => Some(Expr::NULL),
            _ => self.nested(Self::statement),
        }
    }

    pub fn label(&mut self) -> Option<Str> {
        let is_label = self.word(1) == "@"
            && !self.ahead(1).follows_space
            && !matches!(self.word(0), "this" | "super" | "return" | "break" | "continue");
        is_label.then(|| self.name())?.inspect(|_| self.at += 1)
    }

    pub fn jump_label(&mut self) -> Option<Str> {
        (!self.peek().follows_space && self.eat("@")).then(|| self.name())?
    }

    pub fn binding(&mut self) -> Option<Binding> {
        if self.sees("(") {
            return self
                .list("(", ")", |parser| parser.name().filter(|_| parser.declared_type().is_some()))
                .map(Binding::Parts);
        }
        self.modifiers()?;
        Some(Binding::One(self.name()?, self.declared_type()?))
    }

    pub fn parenthesized(&mut self) -> Option<Expr> {
        self.list("(", ")", Self::expression)?.pop()
    }

    fn statement(&mut self) -> Option<Expr> {
        let start = self.at;
        let place = self.place();
        let mut modifiers = self.modifiers()?;
        let label = self.label();
        Some(match self.word(0) {
            "val" | "var" => {
                self.at += 1;
                let (Parameter { name, ty, .. }, parts) = self.binding()?.expand(place);
                if self.eat("by") {
                    return Some(Expr::DeclareDelegated(name, Box::new(self.expression()?)));
                }
                let value = if self.eat("=") { self.expression()? } else { Expr::NULL };
                Expr::Run([vec![Expr::Declare(name, ty, Box::new(value))], parts].concat())
            }
            "fun" if self.word(1) != "(" => {
                let function = self.function(modifiers, true)?;
                let name = function.name.clone();
                Expr::Run(vec![
                    Expr::declare(&name, Expr::NULL),
                    Expr::assign(Expr::Name(name), Expr::Function(Rc::new(function))),
                ])
            }
            "class" | "interface" => {
                modifiers.words.push("local".to_owned());
                Expr::LocalClass(self.class(modifiers)?)
            }
            "for" => {
                self.at += 1;
                let ((variable, mut code), items) = self
                    .list("(", ")", |parser| {
                        Some((
                            parser.binding()?.expand(place),
                            parser.expect("in").and_then(|()| parser.expression())?,
                        ))
                    })?
                    .pop()?;
                code.push(self.body()?);
                Expr::repeat(label, Some(variable.name), items, Expr::Block(code), Expr::NULL)
            }
            "while" => {
                self.at += 1;
                Expr::repeat(label, None, self.parenthesized()?, self.body()?, Expr::NULL)
            }
            "do" => {
                self.at += 1;
                // The condition sees what the body declares.
                let body = match self.body()? {
                    Expr::Block(code) => Expr::Run(code),
                    other => other,
                };
                self.expect("while")?;
                Expr::repeat_until_false(label, body, self.parenthesized()?)
            }
            _ => {
                self.at = start;
                let target = self.expression()?;
                let operator = self.word(0);
                if !matches!(operator, "=" | "+=" | "-=" | "*=" | "/=" | "%=") {
                    return Some(target);
                }
                self.at += 1;
                let value = self.expression()?;
                Self::assignment(target, operator, value)
            }
        })
    }

    pub fn assignment(target: Expr, operator: &str, value: Expr) -> Expr {
        match (target, operator) {
            // `a?.b = c` assigns inside the test for null.
            (Expr::Block(mut code), _) => {
                if let Some(Expr::If(parts)) = code.last_mut() {
                    parts[2] = Self::assignment(parts[2].clone(), operator, value);
                }
                Expr::Block(code)
            }
            (target, "=") => Expr::assign(target, value),
            (target, _) => {
                let old = Str::from("<old>");
                let operand = Str::from("<operand>");
                let operands = || [Expr::Name(old.clone()), Expr::Name(operand.clone())];
                let replace =
                    Expr::assign(target.again(), Expr::operator(&operator[..1], operands()));
                let change =
                    Expr::branch(Expr::operator(operator, operands()), Expr::NULL, replace);
                Expr::Block(vec![
                    Expr::declare(&old, target),
                    Expr::declare(&operand, value),
                    change,
                ])
            }
        }
    }
}
