//! Parsed source files.

pub mod outline;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, PySourceType, Stmt};
use ruff_python_parser::{Mode, lexer};
use ruff_text_size::{Ranged, TextRange, TextSize};

use crate::engine::SharedTree;

/// Up to this size, no text can nest deeply enough to exhaust the stack.
const HARMLESS_BYTES: usize = 128 << 10;
/// Tokens on the way to one point of an expression, not counting finished items of lists.
const EXPRESSION_TOKENS: usize = 20_000;

pub struct Syntax {
    pub text: String,
    pub body: ast::Suite,
    /// Where the first error is, and what it is.
    pub error: Option<(u32, String)>,
}

impl SharedTree for Syntax {
    const WEIGHT: usize = 10;
}

impl Syntax {
    pub fn parse(text: &str) -> Syntax {
        let text = if text.contains('\r') {
            text.replace("\r\n", "\n").replace('\r', "\n")
        } else {
            text.to_owned()
        };
        if text.len() > HARMLESS_BYTES && nests_too_deeply(&text) {
            return Syntax::refused("an expression nests too deeply");
        }
        let parsed = ruff_python_parser::parse_unchecked_source(&text, PySourceType::Python);
        let error = parsed
            .errors()
            .first()
            .map(|error| (error.location.start().into(), error.error.to_string()));
        Syntax { text, body: parsed.into_suite(), error }
    }

    pub fn refused(reason: &str) -> Syntax {
        Syntax {
            text: String::new(),
            body: ast::Suite::default(),
            error: Some((0, reason.to_owned())),
        }
    }

    pub fn slice(&self, range: TextRange) -> &str {
        self.text.get(range.start().into()..range.end().into()).unwrap_or_default()
    }

    /// The function that is defined at exactly this range.
    pub fn function_at(&self, range: TextRange) -> Option<&ast::StmtFunctionDef> {
        let mut statement = containing(&self.body, range.start())?;
        loop {
            match statement {
                Stmt::FunctionDef(function) if function.range == range => return Some(function),
                _ => {
                    statement = blocks(statement)
                        .into_iter()
                        .find_map(|block| containing(block, range.start()))?
                }
            }
        }
    }
}

fn containing(block: &[Stmt], offset: TextSize) -> Option<&Stmt> {
    block
        .get(block.partition_point(|statement| statement.end() <= offset))
        .filter(|found| found.start() <= offset)
}

/// The blocks of statements directly inside a statement.
pub fn blocks(statement: &Stmt) -> Vec<&[Stmt]> {
    match statement {
        Stmt::FunctionDef(function) => vec![&function.body],
        Stmt::ClassDef(class) => vec![&class.body],
        Stmt::For(each) => vec![&each.body, &each.orelse],
        Stmt::While(repeat) => vec![&repeat.body, &repeat.orelse],
        Stmt::With(with) => vec![&with.body],
        Stmt::If(choice) => std::iter::once(&*choice.body)
            .chain(choice.elif_else_clauses.iter().map(|clause| &*clause.body))
            .collect(),
        Stmt::Match(choice) => choice.cases.iter().map(|case| &*case.body).collect(),
        Stmt::Try(attempt) => {
            let handlers = attempt
                .handlers
                .iter()
                .map(|ast::ExceptHandler::ExceptHandler(handler)| &*handler.body);
            [&*attempt.body, &attempt.orelse, &attempt.finalbody]
                .into_iter()
                .chain(handlers)
                .collect()
        }
        _ => Vec::new(),
    }
}

/// The string literal that a block starts with.
pub fn docstring(block: &[Stmt]) -> Option<&str> {
    Some(block.first()?.as_expr_stmt()?.value.as_string_literal_expr()?.value.to_str())
}

/// A tree is dropped and visited by recursion, so its depth is bounded before it is built.
fn nests_too_deeply(text: &str) -> bool {
    let mut tokens = lexer::lex(text, Mode::Module);
    let mut starts = Vec::new();
    let mut count = 0;
    let mut lambdas = 0;
    while count + lambdas <= EXPRESSION_TOKENS {
        count += 1;
        match tokens.next_token() {
            TokenKind::EndOfFile => return false,
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace | TokenKind::Indent => {
                starts.push(count)
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace | TokenKind::Dedent => {
                count = starts.pop().unwrap_or(count);
            }
            TokenKind::Comma => count = starts.last().copied().unwrap_or(0),
            TokenKind::Newline => (count, lambdas) = (starts.last().copied().unwrap_or(0), 0),
            TokenKind::Lambda => lambdas += 1,
            TokenKind::Comment | TokenKind::NonLogicalNewline => count -= 1,
            _ => {}
        }
    }
    true
}
