//! The discovery queries of `data/discovery.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::settings::read_toml;
use crate::{Listing, Result, Signal, Source};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Queries {
    pub words: Vec<String>,
    pub phrases: Vec<String>,
    pub backlog_per_run: usize,
    source: BTreeMap<Source, SourceQueries>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SourceQueries {
    pub searches: Vec<String>,
    pub sdks: Vec<String>,
    pub catalogs: Vec<String>,
    pub since: Option<String>,
}

impl Queries {
    pub fn built_in() -> Self {
        toml::from_str(mcp_passport_data::DISCOVERY_QUERIES)
            .expect("the built-in queries are valid")
    }

    /// The file's queries, or the built-in ones if there is no such file.
    pub fn load(path: &Path) -> Result<Self> {
        if path.exists() { read_toml(path) } else { Ok(Self::built_in()) }
    }

    pub(crate) fn of(&self, source: Source) -> &SourceQueries {
        static NONE: SourceQueries = SourceQueries {
            searches: Vec::new(),
            sdks: Vec::new(),
            catalogs: Vec::new(),
            since: None,
        };
        self.source.get(&source).unwrap_or(&NONE)
    }

    /// Whether a name, keyword or description speaks of MCP.
    pub fn mentions(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        let spaced = text.replace(['-', '_'], " ");
        let has_word = |term: &String| {
            text.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| {
                // MCP3008 and its kin are chips.
                let is_part_number =
                    |rest: &str| rest.bytes().take_while(u8::is_ascii_digit).count() > 2;
                word.ends_with(term)
                    || word.strip_prefix(term).is_some_and(|rest| !is_part_number(rest))
            })
        };
        self.words.iter().any(has_word)
            || self.phrases.iter().any(|phrase| spaced.contains(&phrase.to_lowercase()))
    }

    /// How many names a page of the backlog has. One of them may repeat the page before.
    pub(crate) fn backlog_page(&self) -> usize {
        self.backlog_per_run.clamp(2, 1000)
    }

    /// A source's own searches, then the phrases.
    pub(crate) fn searches(&self, source: Source) -> Vec<Listing> {
        self.of(source).searches.iter().chain(&self.phrases).cloned().map(Listing::Search).collect()
    }

    pub(crate) fn signal(&self, text: &str, otherwise: Signal) -> Signal {
        if self.mentions(text) { Signal::Likely } else { otherwise }
    }
}

impl SourceQueries {
    pub(crate) fn is_sdk(&self, dependency: &str) -> bool {
        let dependency = dependency.to_ascii_lowercase();
        self.sdks.iter().map(|sdk| sdk.to_ascii_lowercase()).any(|sdk| {
            match sdk.strip_suffix('*') {
                Some(prefix) => dependency.starts_with(prefix),
                None => dependency == sdk,
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mentions_are_words_or_phrases_in_any_script() {
        let queries = Queries::built_in();
        for text in [
            "@a/files-mcp",
            "FastMCP",
            "mcp2http",
            "天气MCP服务",
            "基于模型上下文协议",
            "model-context-protocol",
        ] {
            assert!(queries.mentions(text), "{text}");
        }
        for text in ["memcpy", "adafruit-mcp3008", "left-pad"] {
            assert!(!queries.mentions(text), "{text}");
        }
    }
}
