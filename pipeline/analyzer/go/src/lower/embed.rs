//! `//go:embed`.

use std::sync::Arc;

use super::Lowerer;
use crate::Node;
use crate::engine::{Language, Str, Value};
use crate::project::manifest;
use crate::runtime::{Go, access, values};
use crate::syntax::Syntax;

impl Lowerer {
    /// The value of a variable that has an embed directive.
    pub(super) fn embedded(&self, spec: &Syntax) -> Option<Node> {
        let above = spec
            .preceding()
            .lines()
            .rev()
            .map(str::trim)
            .skip_while(|line| matches!(*line, "" | "var"));
        let comments = above.take_while(|line| line.is_empty() || line.starts_with("//"));
        let directives = comments.filter_map(|line| line.strip_prefix("//go:embed "));
        let patterns: Vec<&str> = directives
            .flat_map(str::split_whitespace)
            .map(|p| p.trim_matches(['"', '`']))
            .collect();
        let package = self.program.package(self.scope.file.package);
        let release = &self.program.releases[package.home.0.filter(|_| !patterns.is_empty())?];
        let folder = &package.home.1;
        let mut files: Vec<(String, Arc<[u8]>)> = Vec::new();
        for path in release.paths_under(folder) {
            let relative = manifest::within(path, folder).unwrap_or(path);
            if patterns.iter().any(|pattern| is_embedded(pattern, relative)) {
                files.push((relative.to_owned(), release.files[path].clone()));
            }
        }
        if files.is_empty() {
            return Some(self.unknown(spec, "an embedded file that is not in the package"));
        }
        let ty = self.resolve(spec.child("type")).ty;
        let load = Node::custom(move |m, _| {
            let mut contents: Vec<(Str, Value)> = Vec::new();
            for (path, bytes) in &files {
                m.reserve_text(bytes.len())?;
                let text = str::from_utf8(bytes)
                    .ok()
                    .filter(|_| mcp_passport_analyzer_engine::needs_content(path));
                contents.push((
                    path.as_str().into(),
                    text.map_or_else(|| values::unmodelled(m, "a binary file"), Value::from),
                ));
            }
            let value = values::zero(m, ty);
            match value.as_object().filter(|_| values::is_struct(m, &value)) {
                Some(file_system) => {
                    let contents = Go::new_record(m, contents);
                    access::set_field(m, file_system, &"files".into(), contents);
                    Ok(value)
                }
                None => Ok(values::coerce(m, contents.swap_remove(0).1, ty)),
            }
        });
        Some(Node::at(self.place(spec), load))
    }
}

/// A pattern that names a folder takes its files too, except hidden ones.
fn is_embedded(pattern: &str, path: &str) -> bool {
    let (takes_hidden, pattern) =
        pattern.strip_prefix("all:").map_or((false, pattern), |rest| (true, rest));
    let mut parts = path.split('/');
    pattern.split('/').all(|wanted| parts.next().is_some_and(|part| matches(wanted, part)))
        && (takes_hidden || !parts.any(|part| part.starts_with(['.', '_'])))
}

fn matches(pattern: &str, name: &str) -> bool {
    if !pattern.contains(['*', '?', '[']) {
        return pattern == name;
    }
    let expression = regex_lite::escape(pattern).replace("\\*", ".*").replace("\\?", ".");
    let expression = expression.replace("\\[", "[").replace("\\]", "]").replace("\\-", "-");
    regex_lite::Regex::new(&format!("^{expression}$"))
        .is_ok_and(|expression| expression.is_match(name))
}
