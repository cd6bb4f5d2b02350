//! Writes a program in a language.
//!
//! A template has a `--- file PATH` section for each file of a server, and a section for each kind
//! of statement and expression that the language has, where `$0`, `$1` and `$2` stand for its parts
//! and `$n` for a number of its own. In the files, `$program` stands for the statements, and
//! `$shown` for one `show` for each text that is checked. The variables, fields and both entries of
//! the map start as `a`, the list is empty, and the functions do nothing.

use std::cell::Cell;
use std::collections::BTreeMap;

use mcp_passport_analyzer_engine::Package;

use super::program::{self, Block, Condition, Statement, Text};
use crate::folder::identify;

pub struct Template<'a> {
    sections: BTreeMap<&'a str, &'a str>,
    numbers: Cell<usize>,
}

impl<'a> Template<'a> {
    pub fn parse(text: &'a str) -> Self {
        let sections = text.strip_prefix("--- ").expect("a first section").split("\n--- ");
        let sections = sections.map(|section| section.split_once('\n').unwrap_or((section, "")));
        Template { sections: sections.collect(), numbers: Cell::new(0) }
    }

    pub fn has(&self, section: &str) -> bool {
        self.sections.contains_key(section)
    }

    pub fn package(&self, statements: &str) -> Package {
        let texts = program::shown().map(|text| self.text(&text)).chain([self.fill("list", &[])]);
        let shown =
            texts.enumerate().map(|(at, text)| self.fill("show", &[format!("o{at}"), text]));
        let shown = shown.collect::<Vec<_>>().join("\n");
        let mut package = Package::default();
        for (section, text) in &self.sections {
            let Some(path) = section.strip_prefix("file ") else { continue };
            let text = substitute(&substitute(text, "$shown", &shown), "$program", statements);
            package.files.insert(path.to_owned(), text.as_bytes().into());
        }
        identify(package, "oracle-mcp")
    }

    pub fn block(&self, block: &Block) -> String {
        if block.is_empty() {
            return self.fill("nothing", &[]);
        }
        block.iter().map(|statement| self.statement(statement)).collect::<Vec<_>>().join("\n")
    }

    fn fill(&self, section: &str, parts: &[String]) -> String {
        let text = self.sections.get(section).unwrap_or_else(|| panic!("no section `{section}`"));
        let number = self.numbers.replace(self.numbers.get() + 1);
        let text = text.trim_end().replace("$n", &number.to_string());
        parts
            .iter()
            .enumerate()
            .fold(text, |text, (at, it)| substitute(&text, &format!("${at}"), it))
    }

    fn key(&self, key: Option<&str>) -> String {
        key.map_or_else(|| self.fill("key", &[]), |key| self.fill("literal", &[key.to_owned()]))
    }

    fn text(&self, text: &Text) -> String {
        match text {
            Text::Literal(word) => self.fill("literal", &[(*word).to_owned()]),
            Text::Variable(variable) => self.fill("variable", &[variable.to_string()]),
            Text::Field(record) => self.fill("field", &[record.to_string()]),
            Text::Entry(key) => self.fill("entry", &[self.key(*key)]),
        }
    }

    fn condition(&self, condition: &Condition) -> String {
        match condition {
            Condition::Flag(flag) => self.fill("flag", &[flag.to_string()]),
            Condition::Equals(text, word) => {
                self.fill("equals", &[self.text(text), self.key(Some(word))])
            }
        }
    }

    fn statement(&self, statement: &Statement) -> String {
        let parts = match statement {
            Statement::Set(at, text) | Statement::SetField(at, text) | Statement::New(at, text) => {
                vec![at.to_string(), self.text(text)]
            }
            Statement::Alias(record, other) => vec![record.to_string(), other.to_string()],
            Statement::Put(key, text) => vec![self.key(*key), self.text(text)],
            Statement::Push(text) => vec![self.text(text)],
            Statement::If(condition, then, otherwise) => {
                vec![self.condition(condition), self.block(then), self.block(otherwise)]
            }
            Statement::Count(body) | Statement::Each(body) => vec![self.block(body)],
            Statement::Try(first, second) | Statement::Finally(first, second) => {
                vec![self.block(first), self.block(second)]
            }
            Statement::Define(function, body) => vec![function.to_string(), self.block(body)],
            Statement::Call(at) | Statement::CallBack(at) | Statement::Change(at) => {
                vec![at.to_string()]
            }
            Statement::Break | Statement::Return | Statement::Throw | Statement::Probe => {
                Vec::new()
            }
        };
        self.fill(statement.section(), &parts)
    }
}

/// Every line of the part gets the indentation of the line that it is put in.
fn substitute(text: &str, placeholder: &str, part: &str) -> String {
    let fill = |line: &str| {
        let indentation = &line[..line.len() - line.trim_start().len()];
        line.replace(placeholder, &part.replace('\n', &format!("\n{indentation}")))
    };
    text.split('\n').map(fill).collect::<Vec<_>>().join("\n")
}
