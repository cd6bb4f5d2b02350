//! Macros in expressions: the package's own, the models', and those of the standard library and
//! `serde_json`.

use super::{Lowering, evaluate_all};
use crate::Node;
use crate::builtins::text::Piece;
use crate::builtins::{maps, text};
use crate::engine::{Place, RETURN, Value, cause, limits};
use crate::libraries::serde;
use crate::project::manifest::normalize;
use crate::runtime::values::Values;
use crate::runtime::{call_method, coerce, copies, places, tasks};
use crate::syntax::attributes::Attributes;
use crate::syntax::{Snippet, Syntax, literal, macro_rules};

const MOST_NESTED: u32 = 128;
/// Macros that log, or check only in a debug build. Their arguments may be evaluated.
const SILENT: &[&str] = &[
    "trace",
    "debug",
    "info",
    "warn",
    "error",
    "log",
    "event",
    "eprintln",
    "eprint",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
];
/// Macros whose result is statements of any kind.
const CODE_WRITING: [&str; 6] = ["paste", "cfg_if", "cfg_select", "seq", "include", "select"];

impl Lowering {
    pub(super) fn macro_call(&mut self, syntax: &Syntax) -> Option<Node> {
        let name = syntax.field("macro")?.last_name();
        let tree = syntax.child("token_tree")?;
        let place = syntax.place();
        if self.macro_depth >= MOST_NESTED || !self.program.may_parse(tree.text().len()) {
            let reason = format!(
                "macros nest deeper than {MOST_NESTED}, or pass the limit on parsed source"
            );
            return Some(Node::skipped(cause::LIMIT, reason, place));
        }
        self.macro_depth += 1;
        let is_library_macro = ["tracing::", "log::", "std::", "serde_json::"]
            .iter()
            .any(|home| syntax.text().starts_with(home));
        let node = match self.program.find_macro(self.module, name).filter(|_| !is_library_macro) {
            Some(definition) => {
                let expansion = macro_rules::expand(&self.program, &definition, tree)
                    .and_then(|text| text.as_block());
                let failed = || {
                    Node::skipped(
                        cause::UNMODELLED_FEATURE,
                        format!("`{name}!` cannot be expanded"),
                        place,
                    )
                };
                Some(expansion.map_or_else(failed, |block| self.expression(&block)))
            }
            None => self.library_macro(name, tree),
        };
        self.macro_depth -= 1;
        Some(Node::at(place, node.unwrap_or_else(|| self.without_model(name, tree))))
    }

    /// The macro may run the code that it is given, so the collections and routers that it names
    /// become unknown.
    fn without_model(&self, name: &str, tree: &Syntax) -> Node {
        let reason = format!("this use of `{name}!` is not modelled");
        if CODE_WRITING.contains(&name) {
            return Node::skipped(cause::UNMODELLED_FEATURE, reason, tree.place());
        }
        let words = tree.text().split(|c: char| !c.is_alphanumeric() && c != '_');
        let named: Vec<Node> =
            words.filter_map(|word| self.variable(word)).map(Node::Load).collect();
        Node::custom(move |m, frame| {
            let cause = m.cause(cause::UNMODELLED_FEATURE, reason.clone());
            for value in evaluate_all(m, &named, frame)? {
                let value = m.read(value);
                if m.instance(&value).is_none_or(|instance| instance.item.is_model) {
                    places::forget(m, &value, &cause);
                }
            }
            Ok(Value::any_entries(&cause).present())
        })
    }

    fn tokens(&mut self, tokens: &[Syntax]) -> Option<Node> {
        match tokens {
            [only] if only.kind().ends_with("_literal") || only.kind() == "identifier" => {
                Some(self.value(only))
            }
            _ => Some(self.value(&Snippet::of(tokens).as_expression()?)),
        }
    }

    fn generated(&mut self, text: String, place: Place) -> Option<Node> {
        Some(self.expression(&Snippet::generated(text, place).as_block()?))
    }

    fn library_macro(&mut self, name: &str, tree: &Syntax) -> Option<Node> {
        let arguments = tree.arguments();
        let whole = Snippet::of(&tree.tokens());
        let line_end = Node::constant(if name.ends_with("ln") { "\n" } else { "" });
        Some(match name {
            "pin" | "pin_mut" => Node::NOTHING,
            _ if SILENT.contains(&name) => self.logged(&arguments),
            "vec" => {
                let place = Place { offset: whole.place.offset.saturating_sub(1), ..whole.place };
                let items = Snippet { text: format!("[{}]", whole.text), place, ..whole }
                    .as_expression()?;
                Node::unary(|m, array| Ok(copies::to_vector(m, array)), self.expression(&items))
            }
            "json" | "json_schema" | "object" => self.json(&tree.tokens(), 0)?,
            "format" | "format_args" | "formatcp" | "println" | "print" => {
                self.format(&arguments)?
            }
            "anyhow" | "eyre" | "format_err" => self.message(&arguments),
            "panic" | "unreachable" | "todo" | "unimplemented" => {
                Node::Throw(Box::new(self.message(&arguments)))
            }
            "assert" | "assert_eq" | "assert_ne" => {
                let operand = |at: usize| Some(Snippet::of(arguments.get(at)?).text);
                let test = match name {
                    "assert" => operand(0)?,
                    _ => format!(
                        "({}) {} ({})",
                        operand(0)?,
                        if name == "assert_eq" { "==" } else { "!=" },
                        operand(1)?
                    ),
                };
                let message = self.message(
                    arguments.get(if name == "assert" { 1 } else { 2 }..).unwrap_or_default(),
                );
                Node::branch(
                    self.generated(test, tree.place())?,
                    Node::NOTHING,
                    Node::Throw(Box::new(message)),
                )
            }
            "bail" => self.bail(&arguments),
            "ensure" => Node::branch(
                self.tokens(arguments.first()?)?,
                Node::NOTHING,
                self.bail(&arguments[1..]),
            ),
            "write" | "writeln" => {
                let target = self.place(&Snippet::of(arguments.first()?).as_expression()?, true);
                let operands = [target, self.format(&arguments[1..])?, line_end];
                Node::custom(move |m, frame| {
                    let operands = evaluate_all(m, &operands, frame)?;
                    let line = text::concatenate(m, &operands[1..])?;
                    call_method(m, operands[0].clone(), "write_str", vec![line], &[])
                })
            }
            "concatcp" => {
                let parts: Option<Vec<_>> = arguments
                    .iter()
                    .map(|part| Some((self.tokens(part)?, String::new())))
                    .collect();
                formatted(parts?)
            }
            "matches" => {
                let subject = Snippet::of(arguments.first()?).text;
                let pattern = Snippet::of(arguments.get(1)?).text;
                self.generated(
                    format!("match ({subject}) {{ {pattern} => true, _ => false }}"),
                    tree.place(),
                )?
            }
            "cfg" => {
                let predicate = Attributes::of_tree(tree);
                Node::constant(
                    self.program
                        .module(self.module)
                        .owner
                        .configuration
                        .holds(predicate.0.first()?),
                )
            }
            "option_env" => match self.constant_text("env", tree) {
                Some(known) => Node::unary(|m, value| Ok(m.some(value)), Node::constant(known)),
                None => return None,
            },
            _ if name.ends_with("span") => {
                Node::unknown(cause::UNMODELLED_LIBRARY, "is a logging span", tree.place())
            }
            "select" => self.select(tree)?,
            "join" => self.generated(format!("({})", awaited(&arguments, "")), tree.place())?,
            "try_join" => self.generated(
                format!("async {{ Ok(({})) }}.await", awaited(&arguments, "?")),
                tree.place(),
            )?,
            "concat" if self.constant_text(name, tree).is_none() => {
                let parts: Option<Vec<_>> = arguments
                    .iter()
                    .map(|part| Some((self.tokens(part)?, String::new())))
                    .collect();
                formatted(parts?)
            }
            _ => Node::constant(self.constant_text(name, tree)?),
        })
    }

    /// The text that a macro gives at compile time.
    fn constant_text(&self, name: &str, tree: &Syntax) -> Option<String> {
        let module = self.program.module(self.module);
        let arguments = tree.arguments();
        let first = || self.constant(arguments.first()?);
        match name {
            "concat" => arguments.iter().map(|part| self.constant(part)).collect(),
            "stringify" => {
                Some(Snippet::of(&tree.tokens()).text).filter(|_| tree.tokens().len() == 1)
            }
            "indoc" => first().map(|text| unindent(&text)),
            "env" => match first()?.as_str() {
                "CARGO_MANIFEST_DIR" => Some(crate::engine::INSTALL_ROOT.to_owned()),
                "CARGO_CRATE_NAME" => Some(module.owner.name.clone()),
                variable => {
                    let field = variable.strip_prefix("CARGO_PKG_")?.to_lowercase();
                    module.owner.manifest.as_ref()?.field(&field).map(str::to_owned)
                }
            },
            "include_str" | "include_bytes" => {
                let path = first()?;
                let from_root = path.strip_prefix(crate::engine::INSTALL_ROOT).map(str::to_owned);
                let path =
                    normalize(&from_root.unwrap_or_else(|| format!("{}/../{path}", module.file)))?;
                let bytes = module.owner.manifest.as_ref()?.package.files.get(&path)?;
                let is_there = mcp_passport_analyzer_engine::needs_content(&path)
                    && self.program.may_parse(bytes.len());
                String::from_utf8(is_there.then(|| bytes.to_vec())?).ok()
            }
            _ => None,
        }
    }

    fn constant(&self, tokens: &[Syntax]) -> Option<String> {
        match tokens {
            [only] if matches!(only.kind(), "integer_literal" | "boolean_literal") => {
                Some(only.text().to_owned())
                    .filter(|text| text.parse::<u64>().is_ok() || text.parse::<bool>().is_ok())
            }
            [only] if only.kind() == "float_literal" => Some(
                only.text()
                    .replace('_', "")
                    .trim_end_matches("f32")
                    .trim_end_matches("f64")
                    .to_owned(),
            ),
            [only] => literal::string(only.text()),
            [.., name, bang, tree] if bang.text() == "!" => self.constant_text(name.text(), tree),
            _ => None,
        }
    }

    fn format(&mut self, arguments: &[Vec<Syntax>]) -> Option<Node> {
        let Some((template, arguments)) = arguments.split_first() else {
            return Some(Node::constant(""));
        };
        let mut steps = Vec::new();
        let mut given = Vec::new();
        for argument in arguments {
            let (name, value) = match &argument[..] {
                [name, equals, value @ ..] if equals.text() == "=" => (name.name(), value),
                value => ("", value),
            };
            let slot = self.temporary();
            steps.push(Node::store(slot, self.tokens(value)?));
            given.push((name, slot));
        }
        let mut parts = Vec::new();
        let mut next = 0..;
        for piece in text::pieces(&self.constant(template)?) {
            parts.push(match piece {
                Piece::Text(text) => (Node::constant(text), String::new()),
                Piece::Argument(name, style) => {
                    let position = if name.is_empty() { next.next() } else { name.parse().ok() };
                    let value = match position
                        .or_else(|| given.iter().position(|(known, _)| *known == name))
                    {
                        Some(position) => Node::Load(given.get(position)?.1),
                        None => self
                            .value(&Snippet::generated(name, template[0].place()).as_expression()?),
                    };
                    (value, style)
                }
            });
        }
        steps.push(formatted(parts));
        Some(Node::sequence(steps))
    }

    /// Perhaps evaluates the arguments that call something. Only those can have an effect.
    fn logged(&mut self, arguments: &[Vec<Syntax>]) -> Node {
        let has_call =
            |tokens: &&Vec<Syntax>| tokens.iter().any(|it| it.text().starts_with(['(', '{']));
        let calls = arguments.iter().filter(has_call).filter_map(|argument| {
            // A field may have a name, and a sign for how it is shown.
            let start =
                argument.iter().position(|token| token.text() == "=").map_or(0, |at| at + 1);
            let has_sign = argument.get(start).is_some_and(|it| matches!(it.text(), "%" | "?"));
            self.tokens(argument.get(start + usize::from(has_sign)..)?)
        });
        let calls: Vec<Node> = calls.collect();
        if calls.is_empty() {
            return Node::NOTHING;
        }
        let calls = Node::sequence(calls);
        Node::custom(move |m, frame| {
            let guard = m.cause(cause::CONFIGURATION, "depends on what is logged");
            m.perhaps(&guard, &mut |m| m.eval(&calls, frame))
        })
    }

    /// An error's message: a format string, or a value.
    fn message(&mut self, arguments: &[Vec<Syntax>]) -> Node {
        let message = self.format(arguments).or_else(|| self.tokens(arguments.first()?));
        message.unwrap_or_else(|| Node::constant("it fails"))
    }

    fn bail(&mut self, arguments: &[Vec<Syntax>]) -> Node {
        Node::jump(RETURN, Node::unary(|m, error| Ok(m.error(error)), self.message(arguments)))
    }

    fn select(&mut self, tree: &Syntax) -> Option<Node> {
        let tokens = tree.tokens();
        let mut rest =
            &tokens[tokens.iter().position(|token| token.text() == ";").map_or(0, |at| at + 1)..];
        let mut branches = Vec::new();
        while let Some(arrow) = rest.iter().position(|token| token.text() == "=>") {
            let head = &rest[..arrow];
            let tail = &rest[arrow + 1..];
            let comma = tail.iter().position(|token| token.text() == ",").unwrap_or(tail.len());
            let end = if tail.first()?.text().starts_with('{') { 1 } else { comma };
            let head = head.split(|token| token.text() == ",").next()?;
            if let Some(equals) = head.iter().position(|token| token.text() == "=") {
                branches.push(
                    [&head[..equals], &head[equals + 1..], &tail[..end]]
                        .map(|part| Snippet::of(part).text),
                );
            }
            rest = tail.get(end + usize::from(comma == end)..).unwrap_or_default();
        }
        let result = self.temporary();
        let mut futures = Vec::new();
        let mut bodies = Vec::new();
        for [pattern, future, body] in branches {
            futures.push(self.generated(future, tree.place())?);
            let arm = Snippet::generated(
                format!("match () {{ {pattern} => {{ {body} }} }}"),
                tree.place(),
            );
            let arm = arm.as_expression()?.field("body")?.named().next()?.clone();
            let pattern = arm.field("pattern")?.children().first()?;
            let body = arm.field("value")?;
            bodies.push(self.scoped(|own| {
                let test = own.test(pattern, Node::Load(result));
                Node::branch(test, own.expression(body), Node::NOTHING)
            }));
        }
        futures.first()?;
        Some(Node::custom(move |m, frame| {
            tasks::select(
                m,
                futures.len(),
                &|m, at| m.eval(&futures[at], frame),
                &|m, at, value| {
                    m.store(frame, result, value);
                    m.eval(&bodies[at], frame)
                },
            )
        }))
    }

    fn json(&mut self, tokens: &[Syntax], depth: usize) -> Option<Node> {
        let tree = match tokens {
            _ if depth > limits::JSON_DEPTH => {
                return Some(Node::unknown(
                    cause::LIMIT,
                    "JSON nests too deeply",
                    tokens.first()?.place(),
                ));
            }
            [word] if word.text() == "null" => return Some(Node::Constant(Value::Null)),
            [tree] if tree.kind() == "token_tree" && !tree.text().starts_with('(') => tree,
            _ => {
                return Some(Node::unary(
                    |m, value| serde::serialize(m, &value, maps::json_class(m)),
                    self.tokens(tokens)?,
                ));
            }
        };
        let is_array = tree.text().starts_with('[');
        let place = tree.place();
        let mut nodes = Vec::new();
        for part in tree.arguments() {
            let colon = if is_array {
                None
            } else {
                Some(part.iter().position(|token| token.text() == ":")?)
            };
            if let Some(colon) = colon {
                nodes.push(self.tokens(&part[..colon])?);
            }
            nodes.push(self.json(&part[colon.map_or(0, |colon| colon + 1)..], depth + 1)?);
        }
        Some(Node::custom(move |m, frame| {
            let values = evaluate_all(m, &nodes, frame)?;
            m.spend(values.len())?;
            if place.is_some() {
                m.go_to(place);
            }
            let pairs = values.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone()));
            Ok(if is_array {
                coerce::json_array(m, values)
            } else {
                maps::new(m, maps::json_class(m), pairs)
            })
        }))
    }
}

/// Joins values, each in the style of a format string.
fn formatted(parts: Vec<(Node, String)>) -> Node {
    Node::custom(move |m, frame| {
        let mut texts = Vec::with_capacity(parts.len());
        for (value, style) in &parts {
            let value = m.eval(value, frame)?;
            texts.push(text::format(m, &value, style)?);
        }
        text::concatenate(m, &texts)
    })
}

fn awaited(futures: &[Vec<Syntax>], suffix: &str) -> String {
    futures.iter().map(|future| format!("({}).await{suffix},", Snippet::of(future).text)).collect()
}

/// What `indoc!` does: drops an empty first line, and the indentation that the later lines share.
fn unindent(text: &str) -> String {
    let Some((first, rest)) = text.split_once('\n') else { return text.to_owned() };
    let indentation = |line: &str| line.find(|c| c != ' ' && c != '\t');
    let shared = rest.split('\n').filter_map(indentation).min().unwrap_or(0);
    let lines = rest.split('\n').map(|line| line.get(shared..).unwrap_or_default());
    Some(first)
        .filter(|first| !first.is_empty())
        .into_iter()
        .chain(lines)
        .collect::<Vec<_>>()
        .join("\n")
}
