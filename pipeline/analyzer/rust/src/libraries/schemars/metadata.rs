//! What doc comments and attributes add to a derived schema.

use serde_json::Value as Json;

use super::derive::Owner;
use super::{Generator, edit};
use crate::builtins::text;
use crate::engine::{Flow, Value};
use crate::lower;
use crate::runtime::calls;
use crate::runtime::values::Values;
use crate::syntax::attributes::Attributes;
use crate::syntax::{Snippet, literal};

const FORMATS: [(&str, &str); 6] = [
    ("email", "email"),
    ("url", "uri"),
    ("phone", "phone"),
    ("ip", "ip"),
    ("ipv4", "ipv4"),
    ("ipv6", "ipv6"),
];

/// A first line that starts with `#` is the title.
fn title_and_description(doc: &str) -> [&str; 2] {
    let doc = doc.trim_ascii();
    let (title, description) =
        if doc.starts_with('#') { doc.split_once('\n').unwrap_or((doc, "")) } else { ("", doc) };
    [title.trim_start_matches('#').trim_ascii(), description.trim_ascii()]
}

/// Version 0.8 trims each line and joins the lines of a paragraph.
fn old_title_and_description(lines: &[String]) -> [String; 2] {
    let lines = lines
        .iter()
        .flat_map(|line| line.split('\n'))
        .map(str::trim)
        .skip_while(|line| line.is_empty());
    let mut lines: Vec<&str> = lines.collect();
    lines.pop_if(|last| last.is_empty());
    if lines.iter().all(|line| line.starts_with('*')) {
        lines.iter_mut().for_each(|line| *line = line[1..].trim());
    }
    let doc = lines.join("\n");
    let [title, description] = title_and_description(&doc);
    let paragraphs = description.split("\n\n").map(|paragraph| paragraph.trim().replace('\n', " "));
    [
        title.to_owned(),
        paragraphs.filter(|paragraph| !paragraph.is_empty()).collect::<Vec<_>>().join("\n\n"),
    ]
}

impl Generator<'_> {
    fn evaluate(&mut self, owner: Owner, source: &Snippet) -> Flow {
        lower::evaluate(self.m, source, owner.item.module, &owner.ty.bindings())
    }

    fn documentation(&mut self, owner: Owner, attributes: &Attributes) -> Flow<[Value; 2]> {
        if self.is_old() {
            let lines: Vec<String> = attributes.all("doc").filter_map(|doc| doc.string()).collect();
            return Ok(old_title_and_description(&lines).map(Value::from));
        }
        let mut parts = Vec::new();
        for source in attributes.all("doc").filter_map(|doc| doc.value.as_ref()) {
            parts.push(match literal::string(&source.text) {
                Some(line) => line.strip_prefix(' ').unwrap_or(&line).into(),
                None => self.evaluate(owner, source)?,
            });
            parts.push("\n".into());
        }
        Ok(match text::concatenate(self.m, &parts)? {
            Value::Str(doc) => title_and_description(&doc).map(Value::from),
            unknown => ["".into(), unknown],
        })
    }

    pub(super) fn describe(
        &mut self,
        owner: Owner,
        attributes: &Attributes,
        schema: &mut Json,
    ) -> Flow<()> {
        let given = attributes.within(&["schemars"]);
        for (key, documented) in
            ["title", "description"].into_iter().zip(self.documentation(owner, attributes)?)
        {
            let text = match given.get(key).and_then(|meta| meta.value.as_ref()) {
                Some(source) => self.evaluate(owner, source)?,
                None => documented,
            };
            if !text.is(&"".into()) {
                edit::object(schema).insert(key.to_owned(), self.export(&text)?);
            }
        }
        if attributes.has("deprecated") {
            edit::object(schema).insert("deprecated".to_owned(), true.into());
        }
        let mut examples = Vec::new();
        for example in given.all("example") {
            let source = if self.is_old() { example.code() } else { example.value.clone() };
            let value = self.evaluate(owner, &source.unwrap_or_default())?;
            let value =
                if self.is_old() { calls::call(self.m, &value, Vec::new())? } else { value };
            examples.push(self.export(&value)?);
        }
        if !examples.is_empty() {
            edit::object(schema).insert("examples".to_owned(), examples.into());
        }
        Ok(())
    }

    /// `extend(…)` and `transform = …`.
    pub(super) fn extend(
        &mut self,
        owner: Owner,
        attributes: &Attributes,
        schema: &mut Json,
    ) -> Flow<()> {
        let given = attributes.within(&["schemars"]);
        for extension in given.within(&["extend"]).0 {
            let source = extension.value.unwrap_or_default();
            let value = self.evaluate(
                owner,
                &Snippet::generated(format!("json!({})", source.text), source.place),
            )?;
            edit::object(schema)
                .insert(literal::string(&extension.name).unwrap_or_default(), self.export(&value)?);
        }
        for source in given.all("transform").filter_map(|transform| transform.value.as_ref()) {
            let transform = self.evaluate(owner, source)?;
            self.transform(&transform, schema)?;
        }
        Ok(())
    }

    /// Rules of validation. Each applies only to schemas of its own type.
    pub(super) fn constrain(
        &mut self,
        owner: Owner,
        rules: &Attributes,
        schema: &mut Json,
    ) -> Flow<()> {
        let is_number = edit::has_type(schema, "number") || edit::has_type(schema, "integer");
        let is_text = edit::has_type(schema, "string");
        let is_array = edit::has_type(schema, "array");
        for (rule, suffix, applies) in [
            ("length", "Length", is_text),
            ("length", "Items", is_array),
            ("range", "imum", is_number),
        ] {
            for (end, bounds) in rules
                .get(rule)
                .filter(|_| applies)
                .into_iter()
                .flat_map(|rule| [("min", &rule.list), ("max", &rule.list)])
            {
                if let Some(source) =
                    bounds.get(end).or(bounds.get("equal")).and_then(|bound| bound.code())
                {
                    let bound = self.evaluate(owner, &source)?;
                    schema[format!("{end}{suffix}")] = self.export(&bound)?;
                }
            }
        }
        if let Some(rule) = ["regex", "pattern", "contains"]
            .iter()
            .find_map(|name| rules.get(name))
            .filter(|_| is_text)
        {
            let source = match (rule.name.as_str(), rule.list.get("pattern")) {
                ("regex", Some(pattern)) => pattern.value.clone(),
                ("regex", None) => rule.list.get("path").unwrap_or(rule).code(),
                ("pattern", _) => rule.list.0.first().map(|only| only.source.clone()),
                _ => None,
            };
            let pattern = match source {
                Some(source) => self.evaluate(owner, &source)?,
                None => self.m.unmodelled("this rule's pattern"),
            };
            schema["pattern"] = self.export(&pattern)?;
        }
        if let Some((_, format)) =
            FORMATS.iter().find(|(rule, _)| rules.has(rule) && (*rule != "phone" || self.is_old()))
        {
            edit::object(schema).insert("format".to_owned(), (*format).into());
        }
        if let (Some(inner), Some(items)) =
            (rules.get("inner"), schema.get_mut("items").filter(|items| items.is_object()))
        {
            self.constrain(owner, &inner.list, items)?;
        }
        Ok(())
    }
}
