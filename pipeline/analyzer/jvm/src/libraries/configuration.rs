//! The settings in `application.properties` and `application.yml`, with their profiles and
//! placeholders.

use std::collections::BTreeMap;

use serde_yaml_ng::Value as Yaml;

use crate::builtins::reflection::Annotations;
use crate::builtins::{maps, platform, text};
use crate::prelude::*;
use crate::runtime::{classes, names};

const MOST_EXPANSIONS: u32 = 8;
const MOST_SETTINGS: usize = 20_000;
const ACTIVE_PROFILES: &str = "spring.profiles.active";

#[derive(Default)]
pub struct Configuration {
    /// By their relaxed names.
    settings: BTreeMap<String, String>,
    overrides: BTreeMap<String, String>,
    pub profiles: Vec<String>,
    /// Why there may be other settings than these.
    pub doubt: Option<Rc<Cause>>,
}

fn relaxed(name: &str) -> String {
    name.replace(['-', '_'], "").to_lowercase()
}

fn flatten(prefix: &str, node: &Yaml, into: &mut Vec<(String, String)>) {
    let scalar = |node: &Yaml| match node {
        Yaml::String(text) => Some(text.clone()),
        Yaml::Bool(flag) => Some(flag.to_string()),
        Yaml::Number(number) => Some(number.to_string()),
        Yaml::Null => Some(String::new()),
        _ => None,
    };
    match node {
        _ if into.len() > MOST_SETTINGS => {}
        Yaml::Mapping(fields) => fields.iter().for_each(|(key, value)| {
            flatten(
                &crate::syntax::qualified(prefix, &scalar(key).unwrap_or_default()),
                value,
                into,
            )
        }),
        Yaml::Sequence(items) => into.push((
            prefix.to_owned(),
            items.iter().filter_map(scalar).collect::<Vec<_>>().join(","),
        )),
        _ => into.extend(scalar(node).map(|text| (prefix.to_owned(), text))),
    }
}

/// Lets the search try a profile, as it would a switch.
pub fn suggest_profile(m: &mut Machine, profile: &str) {
    if profile.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        m.seen.suggested_arguments.insert(vec![format!("--{ACTIVE_PROFILES}={profile}")]);
    }
}

impl Configuration {
    /// `arguments` are those of the command line, and `defaults` what the program itself sets.
    pub fn read(
        m: &mut Machine,
        arguments: &[Value],
        defaults: &[(String, String)],
        profiles: Vec<String>,
    ) -> Flow<Self> {
        let given = arguments
            .iter()
            .filter_map(|argument| argument.as_str()?.strip_prefix("--")?.split_once('='));
        let overrides = given.map(|(name, value)| (relaxed(name), value.to_owned())).collect();
        let settings =
            defaults.iter().map(|(name, value)| (relaxed(name), value.clone())).collect();
        let mut configuration = Configuration { settings, overrides, profiles, doubt: None };
        configuration.load(m, "application")?;
        for name in [ACTIVE_PROFILES, "spring.profiles.include", "spring.profiles.default"] {
            let value = if name == ACTIVE_PROFILES {
                configuration.switch(m, name)?
            } else {
                configuration.get(m, name)?
            };
            configuration.doubt = configuration.doubt.take().or(value.doubt().cloned());
            if !name.ends_with("default") || configuration.profiles.is_empty() {
                configuration.profiles.extend(
                    value
                        .as_str()
                        .iter()
                        .flat_map(|names| names.split(','))
                        .map(|name| name.trim().to_owned())
                        .filter(|name| !name.is_empty()),
                );
            }
        }
        if configuration.profiles.is_empty() {
            configuration.profiles.push("default".to_owned());
        }
        configuration.load(m, "application")?;
        for profile in configuration.profiles.clone() {
            configuration.load(m, &format!("application-{profile}"))?;
        }
        Ok(configuration)
    }

    fn load(&mut self, m: &mut Machine, stem: &str) -> Flow<()> {
        let program = m.runtime.program.clone();
        for extension in ["yaml", "yml", "properties"] {
            let Some(text) = program.resource(&format!("{stem}.{extension}")) else { continue };
            m.spend(text.len() / 8)?;
            for document in text.split(if extension == "properties" { "\n#---" } else { "\n---" }) {
                let mut settings =
                    if extension == "properties" { maps::properties(document) } else { Vec::new() };
                // Maven's `@name@` is no YAML until the build has replaced it.
                let quoted = |line: &str| {
                    line.split_once(": @")
                        .map_or(line.to_owned(), |(key, rest)| format!("{key}: '@{rest}'"))
                };
                match serde_yaml_ng::from_str::<Yaml>(
                    &document
                        .lines()
                        .map(quoted)
                        .collect::<Vec<_>>()
                        .join("\n")
                        .chars()
                        .chain(['\n'])
                        .collect::<String>(),
                ) {
                    _ if extension == "properties" => {}
                    Ok(tree) => flatten("", &tree, &mut settings),
                    Err(_) => {
                        self.doubt = Some(
                            m.cause(cause::SYNTAX, format!("{stem}.{extension} cannot be read")),
                        )
                    }
                }
                let only_for = settings
                    .iter()
                    .find(|(name, _)| name == "spring.config.activate.on-profile")
                    .map(|(_, profile)| self.has_profile(profile));
                if only_for.is_none_or(|is_active| is_active == Some(true)) {
                    let imports = settings.iter().find(|(name, _)| name == "spring.config.import");
                    let imports = imports.map(|(_, locations)| locations.clone());
                    self.settings
                        .extend(settings.into_iter().map(|(name, value)| (relaxed(&name), value)));
                    for location in imports.iter().flat_map(|all| all.split(',')) {
                        m.deeper(|m| self.import(m, location).map(|()| Value::Null))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// A file outside the package is absent. A configuration server may give anything.
    fn import(&mut self, m: &mut Machine, location: &str) -> Flow<()> {
        let location = location.trim().trim_start_matches("optional:");
        match location.split_once(':').unwrap_or(("classpath", location)) {
            ("file", _) => {}
            ("classpath", path) if !path.contains('$') => {
                let path = path.trim_start_matches('/');
                self.load(m, path.rsplit_once('.').map_or(path, |(stem, _)| stem))?;
            }
            _ => {
                let reason = format!("depends on the settings at `{location}`");
                self.doubt = Some(m.cause(cause::CONFIGURATION, reason));
            }
        }
        Ok(())
    }

    /// Adds the file that a `@PropertySource` names. Every other setting goes before its own.
    pub fn add_below(&mut self, m: &mut Machine, location: &str) -> Flow<()> {
        let above = std::mem::take(&mut self.settings);
        self.import(m, location)?;
        self.settings.extend(above);
        Ok(())
    }

    /// None for an expression that is not modelled.
    pub fn has_profile(&self, expression: &str) -> Option<bool> {
        let holds = |term: &str| {
            self.profiles.iter().any(|active| active == term.trim().trim_start_matches('!'))
                != term.trim().starts_with('!')
        };
        (!expression.contains('('))
            .then(|| expression.split(['|', ',']).any(|choice| choice.split('&').all(holds)))
    }

    pub fn has_prefix(&self, prefix: &str) -> bool {
        self.settings.keys().any(|name| name.starts_with(&relaxed(prefix)))
    }

    /// A setting that decides what is served: its environment variable is read too.
    pub fn switch(&self, m: &mut Machine, name: &str) -> Flow {
        match m.read_variable(&name.replace('.', "_").replace('-', "").to_uppercase()) {
            Value::Undefined => self.get(m, name),
            value => Ok(value),
        }
    }

    /// Null if it is not set.
    pub fn get(&self, m: &mut Machine, name: &str) -> Flow {
        self.lookup(m, name, 0)
    }

    fn lookup(&self, m: &mut Machine, name: &str, depth: u32) -> Flow {
        let system = platform::system_properties(m);
        let variable = if name.chars().all(|c| !c.is_lowercase()) {
            m.read_variable(name)
        } else {
            Value::Undefined
        };
        if let Some(value) = m
            .entry(&system, name)
            .map(Value::present)
            .or(Some(variable).filter(|value| !value.is_nullish()))
        {
            return Ok(value);
        }
        match (
            self.overrides.get(&relaxed(name)).or(self.settings.get(&relaxed(name))),
            &self.doubt,
        ) {
            (Some(text), _) if text.starts_with('@') && text.ends_with('@') => {
                Ok(m.unknown_text(cause::UNMODELLED_FEATURE, "the build fills it in"))
            }
            (Some(text), _) => self.expand_at(m, text, depth + 1),
            (None, Some(cause)) => Ok(Unknown::new(cause.clone(), Sort::Any).into()),
            (None, _) if name.starts_with("user.") || name.starts_with("java.") => Ok(m
                .unknown_text(
                    cause::MACHINE_STATE,
                    format!("depends on the system property {name}"),
                )),
            _ => Ok(Value::Null),
        }
    }

    /// The arguments for the constructor of a `@ConfigurationProperties` class.
    pub fn arguments(
        &self,
        m: &mut Machine,
        prefix: &str,
        class: &Class,
        constructor: &Method,
    ) -> Flow<Args> {
        let mut args = Args::default();
        for parameter in &constructor.parameters {
            let name = format!("{prefix}.{}", parameter.name);
            let ty = Type::library(parameter.ty.as_ref().map_or("?", |ty| &ty.name));
            let annotations = Annotations::of(m, class, &parameter.modifiers)?;
            let value = match (self.get(m, &name)?, annotations.value(m, "DefaultValue", "value")) {
                (Value::Null, _) if self.has_prefix(&name) => m.unmodelled("a group of settings"),
                (Value::Null, Some(default)) => {
                    match &super::container::elements(m, Some(default))?[..] {
                        [only] => convert(m, only.clone(), &ty),
                        _ => m.unmodelled("several defaults"),
                    }
                }
                (Value::Null, None) if annotations.find("DefaultValue").is_some() => {
                    m.unmodelled("an empty default")
                }
                (Value::Null, None) if parameter.default.is_some() => continue,
                (Value::Null, None)
                    if ty.name.starts_with(char::is_lowercase) && !ty.name.contains('.') =>
                {
                    Value::Int(0)
                }
                (value, _) => convert(m, value, &ty),
            };
            args.named.push((parameter.name.clone(), value));
        }
        Ok(args)
    }

    /// Sets the fields of a `@ConfigurationProperties` object, and of the objects that it holds.
    pub fn bind(&self, m: &mut Machine, prefix: &str, object: &Value) -> Flow<()> {
        let Some(class) = m.class_of(object).filter(|class| !classes::is_data(class)) else {
            return Ok(());
        };
        for class in &m.runtime.program.lineage(&class).0 {
            for field in class.fields.iter().filter(|field| !field.modifiers.has("static")) {
                let name = format!("{prefix}.{}", field.name);
                let held = names::stored(m, object, field);
                let value = match self.get(m, &name)? {
                    Value::Null
                        if !self.has_prefix(&format!("{name}."))
                            && !self.has_prefix(&format!("{name}[")) =>
                    {
                        continue;
                    }
                    Value::Null
                        if m.class_of(&held).is_some_and(|class| !classes::is_data(&class)) =>
                    {
                        self.bind(m, &name, &held).map(|()| held)?
                    }
                    Value::Null => m.unmodelled("a group of settings"),
                    value => convert(
                        m,
                        value,
                        &Type::library(field.ty.as_ref().map_or("?", |ty| &ty.name)),
                    ),
                };
                names::store(m, object, class, field, value)?;
            }
        }
        Ok(())
    }

    /// Replaces each `${name:default}`.
    pub fn expand(&self, m: &mut Machine, text: &str) -> Flow {
        self.expand_at(m, text, 0)
    }

    fn expand_at(&self, m: &mut Machine, text: &str, depth: u32) -> Flow {
        m.spend(5)?;
        if depth > MOST_EXPANSIONS || text.contains("#{") {
            return Ok(m.unmodelled("an expression in a setting"));
        }
        let mut pieces = Vec::new();
        let mut rest = text;
        while let Some((before, inside)) = rest.split_once("${") {
            let mut open = 1;
            let Some(end) = inside.find(|c| {
                open += i32::from(c == '{') - i32::from(c == '}');
                open == 0
            }) else {
                break;
            };
            let (name, default) = inside[..end]
                .split_once(':')
                .map_or((&inside[..end], None), |(name, default)| (name, Some(default)));
            pieces.extend([
                before.into(),
                match (self.lookup(m, name, depth)?, default) {
                    (Value::Null, Some(default)) => self.expand_at(m, default, depth + 1)?,
                    (Value::Null, None) => m.unknown_text(
                        cause::CONFIGURATION,
                        format!("depends on the setting {name}"),
                    ),
                    (value, _) => value,
                },
            ]);
            rest = &inside[end + 1..];
        }
        pieces.push(rest.into());
        pieces.retain(|piece: &Value| piece.as_str().is_none_or(|text| !text.is_empty()));
        text::join(m, &pieces, "")
    }
}

/// A setting's text as a value of a declared type.
pub fn convert(m: &mut Machine, value: Value, ty: &Type) -> Value {
    let Some(text) = value.as_str().map(|text| text.trim()) else { return value };
    let converted = match crate::runtime::types::basic(ty.short()) {
        "String" => Some(value.clone()),
        "int" | "long" | "short" => text.parse().ok().map(Value::Int),
        "double" | "float" => text.parse().ok().map(Value::Float),
        "boolean" => text.to_lowercase().parse::<bool>().ok().map(Value::Bool),
        _ => None,
    };
    converted.unwrap_or_else(|| m.unmodelled(&format!("a setting of the type `{}`", ty.simple())))
}
