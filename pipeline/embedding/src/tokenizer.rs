//! BERT's WordPiece tokenizer. Unlike the reference, it reads `[SEP]` in a text as plain text.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};
use serde::Deserialize;

use crate::TOKENIZER;
use crate::folder::Folder;

#[derive(Deserialize)]
struct Saved {
    normalizer: Normalizer,
    model: WordPiece,
}

#[derive(Deserialize)]
struct Normalizer {
    r#type: String,
    handle_chinese_chars: bool,
    /// If absent, as `lowercase`.
    strip_accents: Option<bool>,
    lowercase: bool,
}

#[derive(Deserialize)]
struct WordPiece {
    unk_token: String,
    continuing_subword_prefix: String,
    max_input_chars_per_word: usize,
    vocab: HashMap<String, usize>,
}

pub struct Tokenizer {
    normalizer: Normalizer,
    pieces: WordPiece,
    first: usize,
    last: usize,
    unknown: usize,
}

impl Tokenizer {
    pub fn read(folder: &mut Folder) -> Result<Self> {
        let Saved { normalizer, model: pieces } = folder.json(TOKENIZER)?;
        ensure!(normalizer.r#type == "BertNormalizer", "{TOKENIZER} is not that of a BERT model");
        let id = |token: &str| {
            pieces
                .vocab
                .get(token)
                .copied()
                .with_context(|| format!("{TOKENIZER} has no {token:?}"))
        };
        let (first, last, unknown) = (id("[CLS]")?, id("[SEP]")?, id(&pieces.unk_token)?);
        Ok(Self { normalizer, pieces, first, last, unknown })
    }

    pub fn highest_id(&self) -> usize {
        self.pieces.vocab.values().copied().max().unwrap_or(0)
    }

    /// At most `limit`, of which two mark the start and the end.
    pub fn ids(&self, text: &str, limit: usize) -> Vec<usize> {
        let spaced = self.normalizer.spaced(text);
        let of_word = |word| self.pieces.split(word).unwrap_or_else(|| vec![self.unknown]);
        let body = spaced.split_whitespace().flat_map(of_word).take(limit - 2);
        [self.first].into_iter().chain(body).chain([self.last]).collect()
    }
}

impl Normalizer {
    /// The text in its normal form, with spaces around each character that is a word of its own.
    fn spaced(&self, text: &str) -> String {
        let mut text = text.replace(is_noise, "");
        if self.strip_accents.unwrap_or(self.lowercase) {
            let decomposed = DecomposingNormalizerBorrowed::new_nfd().normalize(&text);
            text = decomposed.replace(|it| category(it) == GeneralCategory::NonspacingMark, "");
        }
        if self.lowercase {
            text = text.chars().flat_map(char::to_lowercase).collect();
        }
        let mut spaced = String::new();
        for character in text.chars() {
            if is_punctuation(character) || self.handle_chinese_chars && is_han(character) {
                spaced.extend([' ', character, ' ']);
            } else {
                spaced.push(character);
            }
        }
        spaced
    }
}

impl WordPiece {
    /// The longest piece that the vocabulary has, again and again. `None` if it gets stuck.
    fn split(&self, word: &str) -> Option<Vec<usize>> {
        if word.chars().count() > self.max_input_chars_per_word {
            return None;
        }
        let mut ids = Vec::new();
        let mut rest = word;
        while !rest.is_empty() {
            let prefix = if ids.is_empty() { "" } else { &self.continuing_subword_prefix };
            let known = |end| Some((end, self.vocab.get(&[prefix, rest.get(..end)?].concat())?));
            let (end, id) = (1..=rest.len()).rev().find_map(known)?;
            ids.push(*id);
            rest = &rest[end..];
        }
        Some(ids)
    }
}

fn category(character: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(character)
}

fn is_noise(character: char) -> bool {
    use GeneralCategory::{Control, Format, PrivateUse};
    match character {
        '\t' | '\n' | '\r' => false,
        char::REPLACEMENT_CHARACTER => true,
        _ => matches!(category(character), Control | Format | PrivateUse),
    }
}

fn is_punctuation(character: char) -> bool {
    character.is_ascii_punctuation()
        || GeneralCategoryGroup::Punctuation.contains(category(character))
}

/// The ranges that the reference has.
fn is_han(character: char) -> bool {
    matches!(
        u32::from(character),
        0x3400..=0x4dbf
            | 0x4e00..=0x9fff
            | 0xf900..=0xfaff
            | 0x20000..=0x2a6df
            | 0x2a700..=0x2b81f
            | 0x2b920..=0x2ceaf
            | 0x2f800..=0x2fa1f
    )
}
