//! The statements of a JavaScript bundle that may hold a sign. Finding them takes a parser that is
//! many times as fast as the one that queries need.

use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, Statement, VariableDeclaration, VariableDeclarationKind};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType, Span};

/// The innermost statement around each clue, and the constant texts, each on the lines that it had.
/// `clues` are the offsets at which they end, in order. None if the text does not parse.
pub fn around(contents: &[u8], clues: &[usize]) -> Option<String> {
    let text = str::from_utf8(contents).ok()?;
    let allocator = Allocator::default();
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed =
        Parser::new(&allocator, text, SourceType::unambiguous()).with_options(options).parse();
    if parsed.panicked {
        return None;
    }
    let mut finder = Finder { clues, claimed: 0, pieces: Vec::new() };
    finder.visit_program(&parsed.program);
    let mut excerpt = String::new();
    let mut end = 0;
    for (opening, span) in finder.pieces {
        let lines = memchr::memchr_iter(b'\n', &contents[end..span.start as usize]).count();
        excerpt.extend(std::iter::repeat_n('\n', lines));
        excerpt.extend([opening, span.source_text(text), ";"]);
        end = span.end as usize;
    }
    Some(excerpt)
}

struct Finder<'c> {
    clues: &'c [usize],
    /// How many clues lie in the statements that have been walked.
    claimed: usize,
    /// In order, and none within another. Each has the words that make it a statement.
    pieces: Vec<(&'static str, Span)>,
}

impl<'a> Visit<'a> for Finder<'_> {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        let span = statement.span();
        let before = |offset: u32| self.clues.partition_point(|end| *end <= offset as usize);
        let claimed = self.claimed + before(span.end) - before(span.start);
        let earlier = self.pieces.len();
        walk::walk_statement(self, statement);
        if self.claimed < claimed {
            self.claimed = claimed;
            self.pieces.truncate(earlier);
            self.pieces.push(("", span));
        }
    }

    fn visit_variable_declaration(&mut self, declaration: &VariableDeclaration<'a>) {
        for declarator in &declaration.declarations {
            let is_text = matches!(
                declarator.init,
                Some(Expression::StringLiteral(_) | Expression::TemplateLiteral(_))
            );
            let earlier = self.pieces.len();
            self.visit_variable_declarator(declarator);
            if is_text && declaration.kind == VariableDeclarationKind::Const {
                self.pieces.truncate(earlier);
                self.pieces.push(("const ", declarator.span));
            }
        }
    }
}
