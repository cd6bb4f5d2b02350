//! Expands `macro_rules!` macros, as text.

use rustc_hash::FxHashMap;

use super::attributes::doc_comment;
use super::{Snippet, Syntax};
use crate::project::program::Program;

/// Each expansion is charged at least this much, which bounds how many there are.
const LEAST_BYTES: usize = 2048;
const MOST_BYTES: usize = 4 << 20;

#[derive(Clone)]
enum Capture {
    One(String),
    Many(Vec<Captures>),
}

type Captures = FxHashMap<String, Capture>;

/// `definition` is what [`Program::find_macro`] gives.
pub fn expand(
    program: &Program,
    (home, definition): &(String, Syntax),
    arguments: &Syntax,
) -> Option<Snippet> {
    let has_comments = arguments.contains(&["line_comment", "block_comment"]);
    let tree = if has_comments {
        let text = with_docs_as_attributes(arguments);
        Snippet::generated(text.get(1..text.len() - 1)?, arguments.place()).as_token_tree()?
    } else {
        arguments.clone()
    };
    let tokens = tree.tokens();
    for rule in definition.named().filter(|rule| rule.kind() == "macro_rule") {
        let mut captures = Captures::default();
        if match_sequence(&rule.field("left")?.tokens(), &tokens, 0, &mut captures)
            == Some(tokens.len())
        {
            captures.insert("$crate".to_owned(), Capture::One(home.clone()));
            rename_clashing(rule.field("right")?, arguments.text(), &mut captures)?;
            let mut text = String::new();
            transcribe(inside(rule.field("right")?), &captures, &mut text)?;
            return program
                .may_parse(text.len().max(LEAST_BYTES))
                .then(|| Snippet::generated(text, arguments.place()));
        }
    }
    None
}

/// Gives another name to each variable that the macro declares and its arguments mention. None
/// where that could change a field's name or a format string.
fn rename_clashing(tree: &Syntax, arguments: &str, captures: &mut Captures) -> Option<()> {
    let tokens = tree.children();
    for (at, token) in tokens.iter().enumerate() {
        rename_clashing(token, arguments, captures)?;
        let name = token.text();
        let is_declared = token.kind() == "identifier" && declares(&tokens[..at]);
        if is_declared
            && arguments.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
        {
            let uses = [format!("{{{name}"), format!("{{ {name},"), format!(", {name} }}")];
            if uses.iter().any(|implicit| tree.text().contains(implicit)) {
                return None;
            }
            captures.insert(name.to_owned(), Capture::One(format!("{name}_of_macro")));
        }
    }
    Some(())
}

/// Whether a variable's name follows these tokens.
fn declares(before: &[Syntax]) -> bool {
    before
        .iter()
        .rev()
        .map(Syntax::text)
        .find(|word| *word != "mut")
        .is_some_and(|word| matches!(word, "let" | "for"))
}

fn is_field_name(nodes: &[Syntax], at: usize) -> bool {
    nodes[..at].last().is_some_and(|before| matches!(before.text(), "." | "::"))
        || nodes.get(at + 1).is_some_and(|next| next.text() == ":") && !declares(&nodes[..at])
}

fn inside(tree: &Syntax) -> &[Syntax] {
    tree.children().get(1..tree.children().len().saturating_sub(1)).unwrap_or_default()
}

fn with_docs_as_attributes(token: &Syntax) -> String {
    if token.is_comment() {
        return doc_comment(token)
            .map_or_else(|| " ".to_owned(), |text| format!("#[doc = {text:?}]"));
    }
    if token.kind() != "token_tree" {
        return token.text().to_owned();
    }
    let children = token.children();
    let spaces = children.windows(2).map(|pair| pair[0].text_until(&pair[1])).chain([""]);
    children
        .iter()
        .zip(spaces)
        .map(|(child, space)| with_docs_as_attributes(child) + space)
        .collect()
}

/// The parts of `$( … ) separator operator`.
fn repetition(node: &Syntax) -> Option<(&[Syntax], &str, &str)> {
    let children = node.children();
    let close = children.iter().rposition(|child| child.kind() == ")")?;
    let operator = children.last()?;
    Some((children.get(2..close)?, children[close].text_until(operator).trim(), operator.text()))
}

/// Matches from `at` on, and gives the position after the match.
fn match_sequence(
    patterns: &[Syntax],
    tokens: &[Syntax],
    mut at: usize,
    captures: &mut Captures,
) -> Option<usize> {
    for pattern in patterns.iter().filter(|pattern| !pattern.is_comment()) {
        match pattern.kind() {
            "token_binding_pattern" => {
                let kind = pattern.field_name("type");
                let length = fragment_length(kind, &tokens[at..])?;
                let text = Snippet::of(&tokens[at..at + length]).text;
                let is_call = length == 3 && tokens[at + 1].kind() == "!";
                let text = if kind == "expr" && length > 1 && !is_call {
                    format!("({text})")
                } else {
                    text
                };
                captures.insert(pattern.field_name("name").to_owned(), Capture::One(text));
                at += length;
            }
            "token_repetition_pattern" => {
                let (inner, separator, operator) = repetition(pattern)?;
                let mut rounds = Vec::new();
                while operator != "?" || rounds.is_empty() {
                    let is_separated = !rounds.is_empty() && !separator.is_empty();
                    if is_separated && tokens.get(at).is_none_or(|token| token.text() != separator)
                    {
                        break;
                    }
                    let mut round = Captures::default();
                    match match_sequence(inner, tokens, at + usize::from(is_separated), &mut round)
                    {
                        Some(end) if end > at => at = end,
                        _ => break,
                    }
                    rounds.push(round);
                }
                if operator == "+" && rounds.is_empty() {
                    return None;
                }
                for name in variables(inner) {
                    let own = |round: &Captures| {
                        round.get_key_value(&name).map(|(k, v)| (k.clone(), v.clone()))
                    };
                    let rounds =
                        rounds.iter().map(|round| own(round).into_iter().collect()).collect();
                    captures.insert(name, Capture::Many(rounds));
                }
            }
            "token_tree_pattern" => {
                let tree = tokens.get(at).filter(|tree| tree.kind() == "token_tree")?;
                let inner = tree.tokens();
                let is_whole =
                    match_sequence(&pattern.tokens(), &inner, 0, captures)? == inner.len();
                at += (is_whole && tree.text()[..1] == pattern.text()[..1]).then_some(1)?;
            }
            _ => at += (tokens.get(at)?.text() == pattern.text()).then_some(1)?,
        }
    }
    Some(at)
}

fn variables(nodes: &[Syntax]) -> Vec<String> {
    let of = |node: &Syntax| match node.kind() {
        "metavariable" => vec![node.text().to_owned()],
        _ => variables(node.children()),
    };
    nodes.iter().flat_map(of).collect()
}

/// How many tokens a fragment takes. The language only lets a few tokens follow each kind.
fn fragment_length(kind: &str, tokens: &[Syntax]) -> Option<usize> {
    let is_tree =
        |at: usize, open: char| tokens.get(at).is_some_and(|token| token.text().starts_with(open));
    if kind == "vis" {
        let is_public = tokens.first().is_some_and(|first| first.text() == "pub");
        return Some(if is_public { 1 + usize::from(is_tree(1, '(')) } else { 0 });
    }
    let first = tokens.first()?;
    let is_literal = |token: &Syntax| token.kind().ends_with("_literal");
    let length = match kind {
        "tt" => 1,
        "ident" => usize::from(
            !is_literal(first) && first.text().starts_with(|c: char| c.is_alphabetic() || c == '_'),
        ),
        "lifetime" => 2 * usize::from(first.text() == "'" && tokens.len() > 1),
        "literal" if first.text() == "-" => 2 * usize::from(tokens.get(1).is_some_and(is_literal)),
        "literal" => usize::from(is_literal(first)),
        "block" => usize::from(is_tree(0, '{')),
        "item" => {
            1 + (0..tokens.len()).find(|at| tokens[*at].text() == ";" || is_tree(*at, '{'))?
        }
        _ if matches!(first.text(), "@" | "#" | "=" | ":") => 0,
        _ => {
            let is_type = matches!(kind, "ty" | "path");
            let mut angles = 0;
            let mut in_parameters = false;
            let mut length = 0;
            for (at, token) in tokens.iter().enumerate() {
                let previous = at.checked_sub(1).map_or("", |before| tokens[before].text());
                match token.text() {
                    "<" if is_type || angles > 0 || matches!(previous, "::" | "") => angles += 1,
                    ">" | ">>" if angles > 0 => angles -= token.text().len().min(angles),
                    "|" if kind == "expr" && (in_parameters || matches!(previous, "" | "move")) => {
                        in_parameters ^= true
                    }
                    _ if angles > 0 || in_parameters => {}
                    "," | ";" | "=>" => break,
                    "=" | "|" | ":" | ">" | "as" | "where" if is_type => break,
                    "=" | "if" | "in" if kind.starts_with("pat") => break,
                    _ if is_type && at > 0 && is_tree(at, '{') => break,
                    _ => {}
                }
                length += 1;
            }
            length
        }
    };
    (length > 0).then_some(length)
}

fn transcribe(nodes: &[Syntax], captures: &Captures, out: &mut String) -> Option<()> {
    for (at, node) in nodes.iter().enumerate() {
        match (node.kind(), captures.get(node.text())) {
            _ if out.len() > MOST_BYTES => return None,
            ("identifier", Some(_)) if is_field_name(nodes, at) => out.push_str(node.text()),
            (_, Some(Capture::One(text))) => out.push_str(text),
            ("token_tree", _) => transcribe(node.children(), captures, out)?,
            ("token_repetition", _) => {
                let (inner, separator, _) = repetition(node)?;
                let used = variables(inner);
                let repeated = used.iter().filter_map(|name| match captures.get(name)? {
                    Capture::Many(rounds) => Some(rounds),
                    Capture::One(_) => None,
                });
                let repeated: Vec<_> = repeated.collect();
                let plain: Captures = (captures.iter())
                    .filter(|(name, capture)| {
                        matches!(capture, Capture::One(_))
                            && (used.contains(name) || !name.starts_with('$'))
                    })
                    .map(|(name, capture)| (name.clone(), capture.clone()))
                    .collect();
                for round in 0..repeated.iter().map(|rounds| rounds.len()).min()? {
                    let mut own = plain.clone();
                    own.extend(repeated.iter().flat_map(|rounds| rounds[round].clone()));
                    out.push_str(if round > 0 { separator } else { "" });
                    out.push(' ');
                    transcribe(inner, &own, out)?;
                }
            }
            _ => out.push_str(node.text()),
        }
        out.push_str(nodes.get(at + 1).map_or("", |next| node.text_until(next)));
    }
    Some(())
}
