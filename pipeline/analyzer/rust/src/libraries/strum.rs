//! strum's derives, for enums without fields.

use heck::{ToKebabCase, ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};

use crate::Machine;
use crate::engine::Value;
use crate::project::item::{Item, Variant};
use crate::project::types::Ty;
use crate::runtime::values::Values;

/// A name in one of the styles that strum and clap share.
pub fn restyle(name: &str, style: &str) -> Option<String> {
    Some(match style {
        "snake_case" => name.to_snake_case(),
        "kebab-case" | "kebab_case" => name.to_kebab_case(),
        "SCREAMING_SNAKE_CASE" => name.to_shouty_snake_case(),
        "camelCase" => name.to_lower_camel_case(),
        "PascalCase" => name.to_upper_camel_case(),
        "lowercase" | "lower" => name.to_lowercase(),
        "UPPERCASE" => name.to_uppercase(),
        _ => return None,
    })
}

fn variant_name(item: &Item, variant: &Variant) -> Option<String> {
    let shared = item.attributes.within(&["strum"]);
    let own = variant.attributes.within(&["strum"]);
    if !variant.fields.is_empty() || shared.has("prefix") || shared.has("suffix") {
        return None;
    }
    let longest = own.all("serialize").filter_map(|meta| meta.string()).max_by_key(String::len);
    own.string("to_string").or(longest).or_else(|| match shared.string("serialize_all") {
        Some(style) => restyle(&variant.name, &style),
        None => Some(variant.name.clone()),
    })
}

/// A variant as text. Other crates' `Display` derives are told apart by their `display` attributes.
pub fn name(m: &Machine, value: &Value) -> Option<Value> {
    let own = m.instance(value)?;
    let program = m.program();
    let is_derived = ["Display", "AsRefStr", "IntoStaticStr"]
        .iter()
        .any(|derive| own.item.attributes.derives(derive));
    let has_strum = program.declared("strum").or(program.declared("strum_macros")).is_some();
    let is_anothers = own.item.attributes.has("display") || own.variant().attributes.has("display");
    (is_derived && has_strum && !is_anothers)
        .then(|| variant_name(&own.item, own.variant()).map(Value::from))?
}

pub fn function(m: &mut Machine, ty: &Ty, name: &str, values: &[Value]) -> Option<Value> {
    let item = ty
        .declared()
        .filter(|item| item.variants.iter().all(|variant| variant.fields.is_empty()))?;
    let enabled = || {
        (0..item.variants.len())
            .filter(|at| !item.variants[*at].attributes.within(&["strum"]).has("disabled"))
    };
    match (name, values) {
        ("iter", []) if item.attributes.derives("EnumIter") => {
            let all = enabled().map(|at| m.construct(ty, at, Vec::new())).collect();
            Some(m.list(all))
        }
        ("from_str", [Value::Str(text)]) if item.attributes.derives("EnumString") => {
            let at = enabled()
                .find(|at| variant_name(item, &item.variants[*at]).as_deref() == Some(text))?;
            let variant = m.construct(ty, at, Vec::new());
            Some(m.some(variant))
        }
        _ => None,
    }
}
