//! Reading a config file. A parser's own message may quote the file, so only the place of a fault
//! is passed on.

use std::fs;
use std::path::Path;

use jsonc_parser::ParseOptions;
use mcp_passport_model::json::without_lone_surrogates;
use mcp_passport_model::{Json, text};

const MOST_BYTES: u64 = 64 << 20;

/// Why a file could not be read.
#[derive(Debug)]
pub struct Fault {
    pub line: Option<usize>,
    pub message: String,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }

    fn syntax(format: &str, line: Option<usize>) -> Self {
        Self { line, message: format!("not valid {format}") }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Json,
    Toml,
    Yaml,
}

impl Format {
    /// By the file's ending, or without a known one by what parses.
    pub fn of(path: &Path, text: &str) -> Self {
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match ending.as_str() {
            "toml" => Self::Toml,
            "yaml" | "yml" => Self::Yaml,
            "json" | "jsonc" | "code-workspace" => Self::Json,
            _ if text.trim_start().starts_with(['{', '/']) => Self::Json,
            _ if toml(text).is_ok() => Self::Toml,
            _ if !text.lines().any(|line| line.starts_with('[')) => Self::Yaml,
            _ if jsonc(text).is_ok() => Self::Json,
            _ => Self::Toml,
        }
    }

    pub fn parse(self, text: &str) -> Result<Json, Fault> {
        match self {
            Self::Json => jsonc(text),
            Self::Toml => toml(text),
            Self::Yaml => yaml(text),
        }
    }
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Fault> {
    let unreadable =
        |error: std::io::Error| Fault::new(format!("cannot be read: {}", error.kind()));
    let file = fs::metadata(path).map_err(unreadable)?;
    if file.is_dir() {
        fs::read_dir(path).map_err(unreadable)?;
    }
    if !file.is_file() {
        return Err(Fault::new("is not a regular file"));
    }
    if file.len() > MOST_BYTES {
        return Err(Fault::new(format!("is larger than {} MiB", MOST_BYTES >> 20)));
    }
    fs::read(path).map_err(unreadable)
}

pub fn read_text(path: &Path) -> Result<String, Fault> {
    decode(&read_bytes(path)?)
}

pub fn decode(bytes: &[u8]) -> Result<String, Fault> {
    text::decode(bytes)
        .map(Into::into)
        .ok_or_else(|| Fault::new("is neither UTF-8 nor UTF-16; save it as UTF-8"))
}

pub fn read(path: &Path) -> Result<Json, Fault> {
    let text = read_text(path)?;
    Format::of(path, &text).parse(&text)
}

fn jsonc(text: &str) -> Result<Json, Fault> {
    let strict = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    jsonc_parser::parse_to_serde_value(&without_lone_surrogates(text), &strict)
        .map_err(|error| Fault::syntax("JSON", Some(error.line_display())))
}

fn toml(text: &str) -> Result<Json, Fault> {
    let line = |offset: usize| 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    toml::from_str(text)
        .map_err(|error| Fault::syntax("TOML", error.span().map(|span| line(span.start))))
}

fn yaml(text: &str) -> Result<Json, Fault> {
    mcp_passport_model::yaml::check_nesting(text).map_err(Fault::new)?;
    let fault = |error: serde_yaml_ng::Error| {
        Fault::syntax("YAML", error.location().map(|place| place.line()))
    };
    let mut document: serde_yaml_ng::Value = serde_yaml_ng::from_str(text).map_err(fault)?;
    document.apply_merge().map_err(fault)?;
    serde_json::to_value(document).map_err(|_| Fault::new("has a key that is not text"))
}

/// A file that a program wrote: plain JSON, and never empty.
pub fn read_strict(path: &Path) -> anyhow::Result<Json> {
    let text = read_text(path).map_err(|fault| anyhow::anyhow!("it {}", fault.message))?;
    anyhow::ensure!(!text.trim().is_empty(), "it is empty");
    serde_json::from_str(&without_lone_surrogates(&text))
        .map_err(|error| anyhow::anyhow!("it is not valid JSON at line {}", error.line()))
}
