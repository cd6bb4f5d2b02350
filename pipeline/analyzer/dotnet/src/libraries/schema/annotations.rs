//! What Microsoft.Extensions.AI adds to each exported schema: descriptions, defaults and data
//! annotations.

use super::{Generator, Schema, Site};
use crate::engine::Flow;
use crate::project::types::Attribute;
use crate::runtime;

/// The attribute, its member, and the keyword that this becomes.
const COPIED: [(&str, &str, &str); 6] = [
    ("DisplayName", "DisplayName", "title"),
    ("EmailAddress", "Format", "format"),
    ("Url", "Format", "format"),
    ("RegularExpression", "Pattern", "pattern"),
    ("StringLength", "LeastLength", "minLength"),
    ("StringLength", "MaximumLength", "maxLength"),
];
const COPIED_LAST: [(&str, &str, &str); 3] = [
    ("Base64String", "Encoding", "contentEncoding"),
    ("DataType", "Format", "format"),
    ("DataType", "MediaType", "contentMediaType"),
];

impl Generator<'_> {
    pub(super) fn adjust(&mut self, site: &Site, schema: &mut Schema) -> Flow<()> {
        let is_root = self.path.len() == 1;
        let is_value = self.program.is_value_type(&site.ty);
        if self.since("9.8.0")
            && self.is_sequence(&site.ty)
            && !schema.keywords.contains_key("items")
        {
            schema.keywords.insert("items", runtime::map(self.m, Vec::new()));
        }
        if !self.since("9.7.0") {
            schema.keywords.retain(|keyword, _| {
                !matches!(*keyword, "minLength" | "maxLength" | "pattern" | "format")
            });
        }
        // A nullable parameter makes every reference type inside it nullable too.
        if self.since("10.3.0") && self.is_parameter_nullable && !is_value {
            schema.allow_null();
        }
        if let Some(default) = site.default.clone() {
            let default = self.serialized(site, default)?;
            schema.keywords.insert("default", default);
        }
        // The attributes of `T?` are those of `Nullable<T>`, which has none.
        let of_type = |inherits| {
            if is_value && site.ty.is_annotated() {
                Vec::new()
            } else {
                runtime::type_attributes(&self.program, &site.ty, inherits)
            }
        };
        let parameter = if is_root { &self.parameter[..] } else { &[] };
        let described = [parameter, &site.attributes, &of_type(false)].concat();
        let annotated =
            [if self.since("9.8.0") { parameter } else { &[] }, &site.attributes, &of_type(true)]
                .concat();
        if let Some(description) = self.attribute_value(&described, "Description", "Description")? {
            schema.keywords.insert("description", description);
        }
        if self.since("9.7.0") && !annotated.is_empty() {
            self.annotate(&annotated, schema)
        } else {
            Ok(())
        }
    }

    fn annotate(&mut self, attributes: &[Attribute], schema: &mut Schema) -> Flow<()> {
        let (least, most) = if schema.kinds.first() == Some(&"string") {
            ("minLength", "maxLength")
        } else {
            ("minItems", "maxItems")
        };
        let bounds = [
            ("MinLength", "Length", least),
            ("MaxLength", "Length", most),
            ("Range", "InclusiveMinimum", "minimum"),
            ("Range", "ExclusiveMinimum", "exclusiveMinimum"),
            ("Range", "InclusiveMaximum", "maximum"),
            ("Range", "ExclusiveMaximum", "exclusiveMaximum"),
            ("Length", "LeastLength", least),
            ("Length", "MaximumLength", most),
            ("AllowedValues", "Listed", "enum"),
            ("DeniedValues", "Negated", "not"),
        ];
        for (attribute, member, keyword) in COPIED.into_iter().chain(bounds).chain(COPIED_LAST) {
            if let Some(value) = self.attribute_value(attributes, attribute, member)? {
                schema.keywords.entry(keyword).or_insert(value);
            }
        }
        Ok(())
    }
}
