//! The schemas of the standard library's types, and of well-known crates'.

use serde_json::{Value as Json, json};

use super::{Generator, edit};
use crate::engine::Flow;
use crate::project::types::Ty;
use crate::runtime::paths;

fn format_of(ty: &Ty) -> Option<String> {
    Some(match ty.builtin() {
        "f32" => "float".to_owned(),
        "f64" => "double".to_owned(),
        name if ty.family() == "i64" => {
            format!(
                "{}int{}",
                if name.starts_with('u') { "u" } else { "" },
                name[1..].trim_end_matches("size")
            )
        }
        _ => return None,
    })
}

pub fn name(ty: &Ty, arguments: &[String]) -> String {
    let last = arguments.last().map_or("AnyValue", String::as_str);
    format_of(ty).unwrap_or_else(|| match ty.family() {
        "String" => "String".to_owned(),
        "bool" => "Boolean".to_owned(),
        "Option" => format!("Nullable_{last}"),
        "Vec" => format!("Array_of_{last}"),
        "HashSet" => format!("Set_of_{last}"),
        "HashMap" => format!("Map_of_{last}"),
        "Value" => "AnyValue".to_owned(),
        _ => "Null".to_owned(),
    })
}

impl Generator<'_> {
    pub(super) fn standard(&mut self, ty: &Ty) -> Flow<Json> {
        if let Some(format) = format_of(ty) {
            return Ok(self.number(ty.builtin(), format));
        }
        Ok(match (ty.builtin(), ty) {
            ("String" | "PathBuf", _) => json!({ "type": "string" }),
            ("char", _) => json!({ "type": "string", "minLength": 1, "maxLength": 1 }),
            ("bool", _) => json!({ "type": "boolean" }),
            ("Value", _) => true.into(),
            ("Number", _) => json!({ "type": "number" }),
            ("PhantomData", _) => json!({ "type": "null" }),
            ("Option", _) => {
                let mut schema = self.subschema(ty.argument(0))?;
                if !self.is_old() || self.is_set("option_add_null_type") {
                    edit::allow_null(&mut schema, self.is_old());
                }
                if self.is_set("option_nullable") {
                    edit::object(&mut schema).insert("nullable".to_owned(), true.into());
                }
                schema
            }
            ("Vec", _) => json!({ "type": "array", "items": self.subschema(ty.argument(0))? }),
            (_, Ty::Array(item, Some(length @ 1..))) => {
                json!({ "type": "array", "items": self.subschema(item)?, "minItems": length, "maxItems": length })
            }
            (_, Ty::Tuple(parts)) if parts.is_empty() => json!({ "type": "null" }),
            (_, Ty::Tuple(parts)) => {
                let items = parts.iter().map(|part| self.subschema(part)).collect::<Flow<_>>()?;
                self.tuple(items)
            }
            (_, Ty::Unmodelled(path, _)) => self.of_other_crate(path),
            ("Map", _) => json!({ "type": "object", "additionalProperties": true }),
            _ if ty.family() == "HashSet" => {
                json!({ "type": "array", "uniqueItems": true, "items": self.subschema(ty.argument(0))? })
            }
            _ if ty.family() == "HashMap" && ty.arguments().len() >= 2 => {
                self.map(ty.argument(0), ty.argument(1))?
            }
            _ => self.unmodelled("the schema of this type"),
        })
    }

    fn number(&self, name: &str, format: String) -> Json {
        let mut schema = json!({ "type": if name.starts_with('f') { "number" } else { "integer" }, "format": format });
        let range = match name {
            "i8" => Some((-128, 127)),
            "i16" => Some((-32_768, 32_767)),
            "u8" => Some((0, 255)),
            "u16" => Some((0, 65_535)),
            _ => None,
        };
        if let Some((least, most)) = range.filter(|_| !self.is_old()) {
            schema["minimum"] = least.into();
            schema["maximum"] = most.into();
        } else if name.starts_with('u') {
            schema["minimum"] = 0.into();
        }
        schema
    }

    pub(super) fn tuple(&self, items: Vec<Json>) -> Json {
        let key = if self.is_old() { "items" } else { "prefixItems" };
        let length = items.len();
        json!({ "type": "array", key: items, "minItems": length, "maxItems": length })
    }

    fn map(&mut self, key: &Ty, value: &Ty) -> Flow<Json> {
        let value = self.subschema(value)?;
        let pattern = if key.builtin().starts_with('u') { r"^\d+$" } else { r"^-?\d+$" };
        Ok(match key.family() {
            family if family == "String" || self.is_old() => {
                json!({ "type": "object", "additionalProperties": value })
            }
            "i64" => {
                json!({ "type": "object", "additionalProperties": false, "patternProperties": { pattern: value } })
            }
            _ => self.unmodelled("the schema of a map with these keys"),
        })
    }

    fn of_other_crate(&mut self, path: &str) -> Json {
        let home = path.split("::").next().unwrap_or_default();
        let name = path.rsplit("::").next().unwrap_or_default();
        if let ("std", Some(bits @ ("32" | "64" | "size"))) = (home, name.strip_prefix("NonZeroU"))
        {
            return json!({ "type": "integer", "format": format!("uint{}", bits.trim_end_matches("size")), "minimum": 1 });
        }
        let format = match (home, name) {
            ("chrono", "DateTime") => "date-time",
            ("chrono", "NaiveDate") => "date",
            ("chrono", "NaiveDateTime") => "partial-date-time",
            ("uuid", "Uuid") => "uuid",
            ("url", "Url") => "uri",
            ("std", "IpAddr") => "ip",
            ("std", "Ipv4Addr") => "ipv4",
            ("std", "Ipv6Addr") => "ipv6",
            _ => {
                let unknown = paths::unmodelled_path(self.m, path, true);
                return self.unknown_schema(unknown);
            }
        };
        json!({ "type": "string", "format": format })
    }
}
