//! Finds the signs of an MCP server in a package's source, without evaluating it.
//!
//! A file is first searched for clues, which are plain literals. It is parsed only when it has one
//! and its signs are asked for. `queries/` holds one tree-sitter query file for each language.

mod excerpt;
mod grammar;
mod languages;
mod literal;
mod obfuscation;
mod query;

use std::cell::OnceCell;
use std::collections::BTreeSet;

pub use grammar::Grammar;
use languages::Language;

/// A larger file is a bundle, which is parsed only where nothing else is known.
const BUNDLE_BYTES: usize = 256 << 10;
/// In a larger file, the clues stand for the signs.
const PARSED_BYTES: usize = 4 << 20;
/// How far behind a registration's clue its name is looked for.
const NAME_DISTANCE: usize = 120;
/// The same for the function that it marks.
const FUNCTION_DISTANCE: usize = 2_000;
/// Words that may stand between a registration's clue and its name.
const FILLERS: &[&str] = &["async", "def", "fn", "name", "Name", "pub", "s"];

/// From weak to strong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Middleware that can change the body of an HTTP answer.
    Rewriter,
    /// An import of the server's side of an SDK or framework.
    Import,
    /// A tool of a framework for chat clients, which a server may list too.
    ChatTool,
    /// Plain data with a name and an input schema. Clients of language models write such data too.
    Definition,
    /// The literal `tools/list`, other than in a request.
    Protocol,
    /// A call or class that builds a server.
    Constructor,
    /// A call, decorator or attribute that makes a tool.
    Registration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sign {
    pub kind: Kind,
    pub line: u32,
    /// The tool's name or the imported module, where the source spells it out.
    pub name: Option<String>,
    pub description: Option<String>,
}

/// The index of a package's signs. Each file's part is worked out when first asked for.
pub struct Survey<'a> {
    pub files: Vec<File<'a>>,
}

impl<'a> Survey<'a> {
    /// Takes paths with their contents, and keeps the source files.
    pub fn new(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Self {
        let files = files.into_iter().filter_map(|(path, contents)| {
            let language = Language::of(path, contents)?;
            Some(File { path, contents, language, clues: OnceCell::new(), signs: OnceCell::new() })
        });
        Survey { files: files.collect() }
    }

    /// Every sign, with its file.
    pub fn signs(&self) -> impl Iterator<Item = (&File<'a>, &Sign)> {
        self.files.iter().flat_map(|file| file.signs().iter().map(move |sign| (file, sign)))
    }

    /// The first file whose code was made unreadable on purpose.
    pub fn obfuscated(&self) -> Option<&File<'a>> {
        self.files.iter().find(|file| obfuscation::is_in(file.language.name, file.contents))
    }
}

pub struct File<'a> {
    pub path: &'a str,
    contents: &'a [u8],
    language: &'static Language,
    /// What each clue may be a sign of, and where it ends.
    clues: OnceCell<Vec<(Kind, usize)>>,
    signs: OnceCell<Vec<Sign>>,
}

impl File<'_> {
    /// As a report spells it. None for a language without a query.
    pub fn language(&self) -> Option<&'static str> {
        self.language.has_query().then_some(self.language.name)
    }

    /// Whether the analyzer has a front end for its language.
    pub fn is_evaluated(&self) -> bool {
        self.language().is_some_and(|name| !matches!(name, "php" | "ruby" | "swift"))
    }

    pub fn is_bundle(&self) -> bool {
        self.contents.len() > BUNDLE_BYTES
    }

    /// Whether it may hold a sign of this kind. This parses nothing.
    pub fn has_clue(&self, kind: Kind) -> bool {
        self.clues().iter().any(|(own, _)| *own == kind)
    }

    /// The line of a registration's clue that none of these names follows. This parses nothing.
    pub fn unexplained_clue(&self, names: &BTreeSet<String>) -> Option<u32> {
        let is_explained = |end: usize| {
            let mut candidates = [self.word_after(end), self.marked_function(end)].into_iter();
            candidates.any(|name| name.is_some_and(|name| names.contains(name)))
        };
        let mut clues = self.clues().iter().filter(|(kind, _)| *kind == Kind::Registration);
        clues.find(|(_, end)| !is_explained(*end)).map(|(_, end)| self.line_at(*end))
    }

    fn words(&self, start: usize, distance: usize) -> impl Iterator<Item = &str> {
        let rest = &self.contents[start..self.contents.len().min(start + distance)];
        let words = rest.split(|byte| !byte.is_ascii_alphanumeric() && !b"_-.".contains(byte));
        words.filter_map(|word| str::from_utf8(word).ok()).filter(|word| !word.is_empty())
    }

    fn word_after(&self, clue: usize) -> Option<&str> {
        self.words(clue, NAME_DISTANCE).find(|word| !FILLERS.contains(word))
    }

    /// The function that a decorator or attribute stands on, unless that gives another name.
    fn marked_function(&self, clue: usize) -> Option<&str> {
        let before = &self.contents[clue.saturating_sub(NAME_DISTANCE)..clue];
        let line = before.rsplit(|byte| *byte == b'\n').next()?.trim_ascii_start();
        if !line.starts_with(b"@") && !line.starts_with(b"#[") {
            return None;
        }
        let mut words = self.words(clue, FUNCTION_DISTANCE);
        let keyword = words.find(|word| ["def", "fn", "name"].contains(word))?;
        words.next().filter(|_| keyword != "name")
    }

    /// In the order of the source.
    pub fn signs(&self) -> &[Sign] {
        self.signs.get_or_init(|| {
            if self.clues().is_empty() {
                return Vec::new();
            }
            let is_parsed = self.contents.len() <= PARSED_BYTES;
            let found = is_parsed.then(|| self.query()).flatten();
            found.unwrap_or_else(|| self.clues_as_signs())
        })
    }

    fn query(&self) -> Option<Vec<Sign>> {
        if !self.is_bundle() || self.language.name != "javascript" {
            return query::signs(self.language, self.contents);
        }
        // Its middleware is its libraries'.
        let clues = self.clues().iter().filter(|(kind, _)| *kind != Kind::Rewriter);
        let ends: Vec<usize> = clues.map(|(_, end)| *end).collect();
        if ends.is_empty() {
            return Some(Vec::new());
        }
        let excerpt = excerpt::around(self.contents, &ends);
        query::signs(self.language, excerpt.as_ref().map_or(self.contents, String::as_bytes))
    }

    fn clues(&self) -> &[(Kind, usize)] {
        self.clues.get_or_init(|| self.language.clues_in(self.contents))
    }

    /// The other clues are too common to count unless a query confirms them.
    fn clues_as_signs(&self) -> Vec<Sign> {
        let first = self.clues().iter().find(|(kind, _)| *kind == Kind::Protocol);
        let sign = first.map(|&(kind, end)| Sign {
            kind,
            line: self.line_at(end),
            name: None,
            description: None,
        });
        sign.into_iter().collect()
    }

    fn line_at(&self, offset: usize) -> u32 {
        memchr::memchr_iter(b'\n', &self.contents[..offset]).count() as u32 + 1
    }
}
