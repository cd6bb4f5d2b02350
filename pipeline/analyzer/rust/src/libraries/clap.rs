//! clap's derives. A run's command line is parsed into the declared types, and what they accept is
//! suggested.

use heck::{ToKebabCase, ToShoutySnakeCase};

use super::strum::restyle;
use crate::builtins::strings;
use crate::engine::{Flow, Str, Value, cause};
use crate::project::item::{Field, Item, Style};
use crate::project::types::Ty;
use crate::runtime::coerce;
use crate::runtime::values::{Presence, Values};
use crate::syntax::attributes::Attributes;
use crate::{Machine, lower};

const ATTRIBUTES: [&str; 5] = ["arg", "clap", "command", "structopt", "value"];
const PLACEHOLDER: &str = "<value>";

struct Parser {
    /// What has not been used yet.
    words: Vec<Value>,
}

pub fn parse(m: &mut Machine, ty: &Ty) -> Flow {
    let mut parser = Parser { words: m.read_arguments() };
    let parsed = parser.command(m, ty, true)?;
    if parser.words.is_empty() {
        Ok(parsed)
    } else {
        Err(m.throw("an argument is not expected".into()))
    }
}

fn variant_names(item: &Item) -> Vec<String> {
    let style = item.attributes.within(&ATTRIBUTES).string("rename_all");
    let name = |variant: &crate::project::item::Variant| {
        let styled = || restyle(&variant.name, style.as_deref().unwrap_or("kebab-case"));
        variant.attributes.within(&ATTRIBUTES).string("name").or_else(styled).unwrap_or_default()
    };
    item.variants.iter().map(name).collect()
}

fn is_word(value: &Value, word: &str) -> bool {
    value.as_str().is_some_and(|text| text.as_str() == word)
}

impl Parser {
    fn suggest(&self, m: &mut Machine, words: &[&str]) {
        m.seen.suggested_arguments.insert(words.iter().map(|word| (*word).to_owned()).collect());
    }

    /// A struct's fields, or the subcommand that is named. Null when an optional one is not.
    fn command(&mut self, m: &mut Machine, ty: &Ty, is_required: bool) -> Flow {
        let Some(item) = ty.declared() else { return Ok(coerce::unknown_of(m, ty)) };
        let mut position = 0;
        if item.is_enum() {
            let names = variant_names(item);
            let named = |word: &Value| names.iter().position(|name| is_word(word, name));
            let Some((at, found)) =
                self.words.iter().enumerate().find_map(|(at, word)| Some((at, named(word)?)))
            else {
                names.iter().for_each(|name| self.suggest(m, &[name]));
                return if is_required {
                    Err(m.throw("a subcommand is needed".into()))
                } else {
                    Ok(Value::Null)
                };
            };
            self.words.remove(at);
            position = found;
        }
        let variant = &item.variants[position];
        // Options come first, so that their values are not taken for positional arguments.
        let rank = |field: &&Field| {
            let given = field.attributes.within(&ATTRIBUTES);
            ["long", "short", "flatten", "subcommand"]
                .iter()
                .position(|key| given.has(key))
                .unwrap_or(usize::MAX)
        };
        let mut order: Vec<&Field> = variant.fields.iter().collect();
        order.sort_by_key(rank);
        let mut fields = Vec::new();
        for field in order {
            let given = field.attributes.within(&ATTRIBUTES);
            let own = m.program().ty(&field.ty, item.module, &ty.bindings());
            let is_optional = own.builtin() == "Option";
            let value = if variant.style == Style::Tuple
                || given.has("flatten")
                || given.has("subcommand")
            {
                m.deeper(|m| {
                    self.command(m, if is_optional { own.argument(0) } else { &own }, !is_optional)
                })?
            } else {
                self.argument(m, item, field, &given, &own)?
            };
            fields.push((Str::from(field.name.as_str()), coerce::coerce(m, value, &own)?));
        }
        Ok(m.construct(ty, position, fields))
    }

    fn argument(
        &mut self,
        m: &mut Machine,
        item: &Item,
        field: &Field,
        given: &Attributes,
        ty: &Ty,
    ) -> Flow {
        let evaluate = |m: &mut Machine, key: &str| match given
            .get(key)
            .and_then(|meta| meta.value.as_ref())
        {
            Some(source) => lower::evaluate(m, source, item.module, &Vec::new()).map(Some),
            None => Ok(None),
        };
        if given.has("skip") {
            return evaluate(m, "skip")?.map_or_else(|| coerce::default_of(m, ty), Ok);
        }
        let action = given.source("action").unwrap_or_default();
        let is_switch =
            ty.builtin() == "bool" && !action.ends_with("Set") || action.ends_with("Count");
        let listed = if ty.builtin() == "Option" { ty.argument(0) } else { ty };
        let single = if listed.builtin() == "Vec" { listed.argument(0) } else { listed };
        let mut word = self.take(m, field, given, single, is_switch);
        if given.has("env") {
            let name =
                evaluate(m, "env")?.unwrap_or_else(|| field.name.to_shouty_snake_case().into());
            let set =
                name.as_str().map(|name| m.read_variable(name)).filter(|value| !value.is_nullish());
            word = word.or(set);
        }
        let Some(word) =
            word.map_or_else(|| evaluate(m, "default_value"), |word| Ok(Some(word)))?
        else {
            return match evaluate(m, "default_value_t")?
                .map_or_else(|| evaluate(m, "default_values_t"), |one| Ok(Some(one)))?
            {
                Some(value) => Ok(value),
                None if given.0.iter().any(|meta| {
                    meta.name.starts_with("default_")
                        && meta.name != "default_missing_value"
                        && meta.value.is_some()
                }) =>
                {
                    Ok(m.unmodelled("this argument's default"))
                }
                None if action.ends_with("SetFalse") => Ok(true.into()),
                None if given.source("required") != Some("true")
                    && (is_switch
                        || given.has("default_value_t")
                        || matches!(ty.builtin(), "Option" | "Vec")) =>
                {
                    coerce::default_of(m, ty)
                }
                None => {
                    let variable =
                        given.string("env").unwrap_or_else(|| field.name.to_shouty_snake_case());
                    let flag = given.string("long").unwrap_or_else(|| field.name.to_kebab_case());
                    Err(m.throw(format!("the argument --{flag} ({variable}) is required").into()))
                }
            };
        };
        let words = match (word.as_str(), given.string("value_delimiter")) {
            (Some(text), Some(delimiter)) => text.split(&delimiter).map(Value::from).collect(),
            _ => vec![word],
        };
        let has_parser = given
            .source("value_parser")
            .is_some_and(|parser| !parser.contains(['[', '!']) && !parser.contains("Parser::"));
        let parse = |word: &Value| {
            if has_parser { parse_with(m, item, given, word) } else { parse_word(m, word, single) }
        };
        let mut values = words.iter().map(parse).collect::<Flow<Vec<_>>>()?;
        let value = if listed.builtin() == "Vec" {
            m.list(values)
        } else {
            values.pop().unwrap_or_default()
        };
        Ok(if ty.builtin() == "Option" { m.some(value) } else { value })
    }

    /// The word that the command line gives for a field.
    fn take(
        &mut self,
        m: &mut Machine,
        field: &Field,
        given: &Attributes,
        ty: &Ty,
        is_switch: bool,
    ) -> Option<Value> {
        let flag = match (given.has("long"), given.has("short")) {
            (true, _) => {
                format!("--{}", given.string("long").unwrap_or_else(|| field.name.to_kebab_case()))
            }
            (_, true) => format!(
                "-{}",
                given.string("short").unwrap_or_else(|| field.name.chars().take(1).collect())
            ),
            _ => {
                let at = self
                    .words
                    .iter()
                    .position(|word| !word.as_str().is_some_and(|word| word.starts_with('-')))?;
                return Some(self.words.remove(at));
            }
        };
        match ty.declared().filter(|item| item.is_enum()) {
            _ if is_switch => self.suggest(m, &[&flag]),
            Some(choices) => {
                variant_names(choices).iter().for_each(|choice| self.suggest(m, &[&flag, choice]))
            }
            None => self.suggest(m, &[&flag, PLACEHOLDER]),
        }
        let at = self.words.iter().position(|word| is_word(word, &flag))?;
        self.words.remove(at);
        match given.source("action").unwrap_or_default() {
            action if action.ends_with("Count") => Some("1".into()),
            action if is_switch => Some((!action.ends_with("SetFalse")).to_string().into()),
            _ => (at < self.words.len()).then(|| self.words.remove(at)),
        }
    }
}

fn parse_with(m: &mut Machine, item: &Item, given: &Attributes, word: &Value) -> Flow {
    let source = given.get("value_parser").and_then(|meta| meta.value.clone()).unwrap_or_default();
    let parser = lower::evaluate(m, &source, item.module, &Vec::new())?;
    crate::runtime::calls::call(m, &parser, vec![word.clone()])
        .and_then(|parsed| accepted(m, &parsed))
}

fn parse_word(m: &mut Machine, word: &Value, ty: &Ty) -> Flow {
    let Some(choices) = ty.declared().filter(|item| item.attributes.derives("ValueEnum")) else {
        return strings::parse(m, word, ty).and_then(|parsed| accepted(m, &parsed));
    };
    Ok(match variant_names(choices).iter().position(|name| is_word(word, name)) {
        Some(position) => m.construct(ty, position, Vec::new()),
        None => m.unknown(cause::CONFIGURATION, "depends on a command-line argument"),
    })
}

fn accepted(m: &mut Machine, parsed: &Value) -> Flow {
    match m.outcome(parsed) {
        Presence::Present(value) | Presence::Unknown(value, _) => Ok(value),
        Presence::Absent(_) => Err(m.throw("an argument's value is not valid".into())),
    }
}
