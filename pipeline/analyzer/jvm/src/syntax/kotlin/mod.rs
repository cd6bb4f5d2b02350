//! Kotlin's parser: its state, and how it moves through the tokens.
//!
//! The tree-sitter grammars for Kotlin are not used: they misread valid code, such as `"a" +
//! f<T>()`, and report no error.

mod declarations;
mod expressions;
mod statements;
mod tokens;

use mcp_passport_analyzer_engine::limits;

use super::*;
use tokens::{Lexeme, Token};

/// Marks the getter of an extension property.
pub const PROPERTY: &str = "property";
/// Marks a property that is declared with `val`.
pub const READ_ONLY_PROPERTY: &str = "val";
/// Marks the parameter of a lambda that declares none.
pub const IMPLICIT: &str = "implicit";
/// The field that holds the object to which missing members are passed on.
pub const DELEGATE: &str = "<delegate>";
/// Tokens that may be read again, for each one in the file, in trying what `<` means.
const READS_PER_TOKEN: usize = 40;

pub struct Kotlin<'a> {
    tokens: Vec<Token<'a>>,
    pub at: usize,
    reads: usize,
    depth: u32,
    unit: Rc<Unit>,
    file: File,
    owner: Option<Str>,
    /// Set where a brace opens a class's body, not a lambda.
    pub forbids_lambda: bool,
    /// Set inside brackets, where a new line ends nothing.
    pub is_bracketed: bool,
}

pub fn read(text: &str, file: u32, stem: &str) -> File {
    let tokens = match tokens::split(text) {
        Ok(tokens) => tokens,
        Err(offset) => {
            return File { damage: Some(Place { file, offset: offset as u32 }), ..File::default() };
        }
    };
    let mut unit = Unit { file, dialect: Dialect::Kotlin, ..Unit::default() };
    let reads = tokens.len() * READS_PER_TOKEN;
    let mut parser = Kotlin {
        tokens,
        at: 0,
        reads,
        depth: 0,
        unit: Rc::default(),
        file: File::default(),
        owner: None,
        forbids_lambda: false,
        is_bracketed: false,
    };
    parser.header(&mut unit);
    parser.unit = Rc::new(unit);
    let mut facade = parser.new_class(&format!("{stem}Kt"), ClassKind::Facade);
    let mut code = Vec::new();
    while parser.peek().lexeme != Lexeme::End {
        parser.members(&mut facade, &mut code);
        if parser.eat("}") {
            parser.file.damage = Some(parser.place());
        }
    }
    facade.set_initializer(code);
    parser.file.classes.push(Rc::new(facade));
    parser.file
}

impl<'a> Kotlin<'a> {
    pub fn ahead(&self, distance: usize) -> &Token<'a> {
        &self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> &Token<'a> {
        self.ahead(0)
    }

    /// The word or operator so far ahead; empty for any other token.
    pub fn word(&self, distance: usize) -> &'a str {
        let token = self.ahead(distance);
        if token.lexeme == Lexeme::Plain { token.text } else { "" }
    }

    pub fn sees(&self, text: &str) -> bool {
        self.word(0) == text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.sees(text);
        self.at += usize::from(is_there);
        is_there
    }

    pub fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    pub fn is_name(&self, distance: usize) -> bool {
        self.ahead(distance).lexeme == Lexeme::Quoted
            || self.word(distance).starts_with(|c: char| c.is_alphabetic() || c == '_')
    }

    pub fn name(&mut self) -> Option<Str> {
        let name = self.is_name(0).then(|| self.peek().text.into())?;
        self.at += 1;
        Some(name)
    }

    pub fn place(&self) -> Place {
        Place { file: self.unit.file, offset: self.peek().offset as u32 }
    }

    /// Reads nothing unless the reading succeeds.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = (self.at, self.owner.clone(), self.forbids_lambda, self.is_bracketed);
        let result = read(self);
        if result.is_none() {
            (self.at, self.owner, self.forbids_lambda, self.is_bracketed) = before;
        }
        result
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.reads = self.reads.checked_sub(1).filter(|_| self.depth < limits::SYNTAX_DEPTH)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// A chain of operators or calls nests too, so deep in other code it must be short.
    pub fn longest_chain(&self) -> u32 {
        (limits::SYNTAX_DEPTH * 10 / self.depth.max(10)).max(20)
    }

    /// Reads what stands between brackets or, if not `is_bracketed`, braces.
    pub fn enclosed<T>(
        &mut self,
        is_bracketed: bool,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let before = (
            std::mem::take(&mut self.forbids_lambda),
            std::mem::replace(&mut self.is_bracketed, is_bracketed),
        );
        let result = self.nested(read);
        (self.forbids_lambda, self.is_bracketed) = before;
        result
    }

    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        mut read: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        self.expect(open)?;
        self.enclosed(true, |parser| {
            let mut items = Vec::new();
            while !parser.eat(close) {
                items.push(read(parser)?);
                (parser.eat(",") || parser.sees(close)).then_some(())?;
            }
            Some(items)
        })
    }

    /// Passes over what cannot be parsed, to the next line or closing brace at this level.
    pub fn recover(&mut self) {
        let start = self.at;
        let mut open = 0_i32;
        while self.peek().lexeme != Lexeme::End
            && (open > 0 || !(self.sees("}") || (self.at > start && self.peek().starts_line)))
        {
            open += i32::from(matches!(self.word(0), "(" | "[" | "{"))
                - i32::from(matches!(self.word(0), ")" | "]" | "}"));
            self.at += 1;
        }
    }
}
