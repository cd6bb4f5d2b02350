//! Sentence embeddings from a folder that sentence-transformers saved: a BERT encoder with a
//! WordPiece vocabulary, and mean or first-token pooling. It opens no connection.

mod bert;
mod folder;
mod tokenizer;
mod weights;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ndarray::{ArrayView2, Axis};
use serde::Deserialize;

use bert::Bert;
use folder::Folder;
pub use folder::MAX_FILE_BYTES;
use tokenizer::Tokenizer;

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
const MODULES: &str = "modules.json";
const SETTINGS: &str = "sentence_bert_config.json";
const POOLING: &str = "1_Pooling/config.json";

/// The files of a model's folder.
pub const NEEDED_FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];
pub const OPTIONAL_FILES: [&str; 3] = [MODULES, SETTINGS, POOLING];

pub struct Model {
    tokenizer: Tokenizer,
    encoder: Bert,
    pooling: Pooling,
    most_tokens: usize,
    digest: u64,
}

#[derive(Clone, Copy)]
enum Pooling {
    Mean,
    FirstToken,
}

/// Its length is 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Vector(pub Vec<f32>);

impl Model {
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(Folder::new(path))
            .with_context(|| format!("cannot use the model in {}", path.display()))
    }

    fn read(mut folder: Folder) -> Result<Self> {
        #[derive(Default, Deserialize)]
        struct Settings {
            max_seq_length: Option<usize>,
        }
        check_modules(&mut folder)?;
        let pooling = Pooling::read(&mut folder)?;
        let settings: Settings = folder.optional_json(SETTINGS)?.unwrap_or_default();
        let encoder = Bert::read(&mut folder)?;
        let tokenizer = Tokenizer::read(&mut folder)?;
        ensure!(
            tokenizer.highest_id() < encoder.vocabulary_size(),
            "{TOKENIZER} has more tokens than the weights"
        );
        let most_tokens = settings.max_seq_length.unwrap_or(usize::MAX).min(encoder.positions());
        ensure!(most_tokens > 2, "it takes no more than {most_tokens} tokens");
        Ok(Self { tokenizer, encoder, pooling, most_tokens, digest: folder.digest() })
    }

    /// Of its files. Models with the same one give the same vectors.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    pub fn dimensions(&self) -> usize {
        self.encoder.width()
    }

    /// A text's token ids, cut to the length that the model takes.
    pub fn tokens(&self, text: &str) -> Vec<usize> {
        self.tokenizer.ids(text, self.most_tokens)
    }

    /// One vector for each text. A few texts at once are quicker than one by one.
    pub fn embed(&self, texts: &[impl AsRef<str>]) -> Vec<Vector> {
        self.embed_tokens(&Vec::from_iter(texts.iter().map(|text| self.tokens(text.as_ref()))))
    }

    fn embed_tokens(&self, texts: &[Vec<usize>]) -> Vec<Vector> {
        self.encoder.encode(texts).iter().map(|states| self.pooling.of(states.view())).collect()
    }
}

/// A module that is left out would change every vector, so one that is not known is refused.
fn check_modules(folder: &mut Folder) -> Result<()> {
    #[derive(Deserialize)]
    struct Module {
        r#type: String,
    }
    for module in folder.optional_json::<Vec<Module>>(MODULES)?.unwrap_or_default() {
        let name = module.r#type.rsplit('.').next().unwrap_or_default();
        ensure!(
            ["Transformer", "Pooling", "Normalize"].contains(&name),
            "it has a {name:?} module, which is not supported"
        );
    }
    Ok(())
}

impl Pooling {
    /// A folder that states none gets the mean, as it does from sentence-transformers.
    fn read(folder: &mut Folder) -> Result<Self> {
        let stated = folder.optional_json::<serde_json::Map<_, _>>(POOLING)?.unwrap_or_default();
        let modes = stated.iter().filter_map(|(key, value)| match key.as_str() {
            "pooling_mode" => Some(value.as_str().unwrap_or("several")),
            _ => key.strip_prefix("pooling_mode_").filter(|_| value == true),
        });
        match Vec::from_iter(modes)[..] {
            [] | ["mean" | "mean_tokens"] => Ok(Self::Mean),
            ["cls" | "cls_token"] => Ok(Self::FirstToken),
            ref modes => {
                bail!("it pools by {modes:?}; only the mean or the first token is supported")
            }
        }
    }

    fn of(self, states: ArrayView2<f32>) -> Vector {
        let pooled = match self {
            Self::Mean => states.sum_axis(Axis(0)),
            Self::FirstToken => states.row(0).to_owned(),
        };
        let length = pooled.dot(&pooled).sqrt().max(f32::MIN_POSITIVE);
        Vector(pooled.iter().map(|value| value / length).collect())
    }
}

impl Vector {
    /// Its direction, in one signed byte for each dimension.
    pub fn packed(&self) -> Vec<u8> {
        let largest = self.0.iter().fold(f32::MIN_POSITIVE, |largest, it| largest.max(it.abs()));
        self.0
            .iter()
            .map(|value| ((value / largest * 127.0).round() as i8).cast_unsigned())
            .collect()
    }

    /// The cosine with a vector that was packed.
    pub fn cosine(&self, packed: &[u8]) -> f32 {
        let other = ndarray::Array1::from_iter(packed.iter().map(|it| f32::from(it.cast_signed())));
        ndarray::aview1(&self.0).dot(&other) / other.dot(&other).sqrt().max(1.0)
    }
}
