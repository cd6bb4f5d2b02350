//! Says where two JSON values differ.

use serde_json::Value as Json;

/// With `partly`, an object may have more fields than expected.
pub fn differences(path: &str, expected: &Json, found: &Json, partly: bool, out: &mut Vec<String>) {
    match (expected, found) {
        (Json::Object(wanted), Json::Object(got)) => {
            let extra = got.keys().filter(|key| !partly && !wanted.contains_key(*key));
            for key in wanted.keys().chain(extra) {
                if !partly && wanted.contains_key(key) != got.contains_key(key) {
                    out.push(format!(
                        "{path}/{key}: expected {:?}, found {:?}",
                        wanted.get(key),
                        got.get(key)
                    ));
                } else {
                    differences(&format!("{path}/{key}"), &expected[key], &found[key], partly, out);
                }
            }
        }
        (Json::Array(wanted), Json::Array(got)) if wanted.len() == got.len() => {
            for (position, (wanted, got)) in wanted.iter().zip(got).enumerate() {
                differences(&format!("{path}/{position}"), wanted, got, partly, out);
            }
        }
        (Json::Number(wanted), Json::Number(got)) if wanted.as_f64() == got.as_f64() => {}
        _ if expected == found => {}
        _ => out.push(format!("{path}: expected {expected:.300}, found {found:.300}")),
    }
}
