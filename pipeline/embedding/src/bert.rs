//! BERT's encoder. A matrix of states has one row for each token.

use std::ops::Range;

use anyhow::{Result, ensure};
use ndarray::{Array1, Array2, ArrayViewMut1, s};
use serde::Deserialize;

use crate::folder::Folder;
use crate::weights::Weights;
use crate::{CONFIG, WEIGHTS};

#[derive(Deserialize)]
struct Kind {
    model_type: String,
}

#[derive(Deserialize)]
struct Config {
    hidden_act: String,
    position_embedding_type: Option<String>,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    vocab_size: usize,
    type_vocab_size: usize,
    layer_norm_eps: f32,
}

pub struct Bert {
    words: Array2<f32>,
    /// With the embedding of the first sentence's type added.
    positions: Array2<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    heads: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Linear,
    attended_norm: Norm,
    widen: Linear,
    narrow: Linear,
    norm: Norm,
}

struct Linear {
    weight: Array2<f32>,
    bias: Array1<f32>,
}

struct Norm {
    weight: Array1<f32>,
    bias: Array1<f32>,
    epsilon: f32,
}

impl Config {
    fn read(folder: &mut Folder) -> Result<Self> {
        let Kind { model_type } = folder.json(CONFIG)?;
        ensure!(model_type == "bert", "its type is {model_type:?}; only \"bert\" is supported");
        let config: Self = folder.json(CONFIG)?;
        let Self { hidden_act, hidden_size, num_attention_heads: heads, .. } = &config;
        let positions = config.position_embedding_type.as_deref().unwrap_or("absolute");
        ensure!(hidden_act == "gelu", "its activation {hidden_act:?} is not supported");
        ensure!(positions == "absolute", "its positions are {positions:?}, which is not supported");
        ensure!(
            *hidden_size > 0 && hidden_size.is_multiple_of(*heads) && config.type_vocab_size > 0,
            "the sizes in {CONFIG} do not fit together"
        );
        Ok(config)
    }
}

impl Bert {
    pub fn read(folder: &mut Folder) -> Result<Self> {
        let config = Config::read(folder)?;
        let file = folder.bytes(WEIGHTS)?;
        let weights = Weights::new(&file)?;
        let table = |name: &str, rows: usize| {
            let name = format!("embeddings.{name}_embeddings.weight");
            weights.tensor(&name, (rows, config.hidden_size))
        };
        let types = table("token_type", config.type_vocab_size)?;
        let layer = |number| Layer::read(&weights, &config, &format!("encoder.layer.{number}"));
        Ok(Self {
            words: table("word", config.vocab_size)?,
            positions: table("position", config.max_position_embeddings)? + types.row(0),
            norm: Norm::read(&weights, &config, "embeddings")?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
        })
    }

    pub fn width(&self) -> usize {
        self.words.ncols()
    }

    pub fn vocabulary_size(&self) -> usize {
        self.words.nrows()
    }

    pub fn positions(&self) -> usize {
        self.positions.nrows()
    }

    /// The last states of each text. The texts share one matrix, so none needs padding.
    pub fn encode(&self, texts: &[Vec<usize>]) -> Vec<Array2<f32>> {
        let mut spans: Vec<Range<usize>> = Vec::new();
        for text in texts {
            let start = spans.last().map_or(0, |span| span.end);
            spans.push(start..start + text.len());
        }
        let tokens = Vec::from_iter(texts.iter().flat_map(|text| text.iter().enumerate()));
        let mut states = Array2::from_shape_fn((tokens.len(), self.width()), |(row, column)| {
            let (position, token) = tokens[row];
            self.words[(*token, column)] + self.positions[(position, column)]
        });
        states = self.norm.apply(states);
        for layer in &self.layers {
            states = layer.apply(states, &spans);
        }
        spans.into_iter().map(|span| states.slice(s![span, ..]).to_owned()).collect()
    }
}

impl Layer {
    fn read(weights: &Weights, config: &Config, layer: &str) -> Result<Self> {
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let linear = |name: &str, inputs: usize, outputs: usize| -> Result<_> {
            Ok(Linear {
                weight: weights.tensor(&format!("{layer}.{name}.weight"), (outputs, inputs))?,
                bias: weights.tensor(&format!("{layer}.{name}.bias"), outputs)?,
            })
        };
        Ok(Self {
            heads: config.num_attention_heads,
            query: linear("attention.self.query", width, width)?,
            key: linear("attention.self.key", width, width)?,
            value: linear("attention.self.value", width, width)?,
            attended: linear("attention.output.dense", width, width)?,
            attended_norm: Norm::read(weights, config, &format!("{layer}.attention.output"))?,
            widen: linear("intermediate.dense", width, wide)?,
            narrow: linear("output.dense", wide, width)?,
            norm: Norm::read(weights, config, &format!("{layer}.output"))?,
        })
    }

    fn apply(&self, states: Array2<f32>, spans: &[Range<usize>]) -> Array2<f32> {
        let attended = self.attended.apply(&self.attend(&states, spans));
        let states = self.attended_norm.apply(attended + states);
        let wide = self.widen.apply(&states).mapv_into(gelu);
        self.norm.apply(self.narrow.apply(&wide) + states)
    }

    /// A token attends to those of its own span.
    fn attend(&self, states: &Array2<f32>, spans: &[Range<usize>]) -> Array2<f32> {
        let head_width = states.ncols() / self.heads;
        let queries = self.query.apply(states) / (head_width as f32).sqrt();
        let keys = self.key.apply(states);
        let values = self.value.apply(states);
        let mut mixed = Array2::zeros(states.raw_dim());
        for span in spans {
            for start in (0..states.ncols()).step_by(head_width) {
                let part = s![span.clone(), start..start + head_width];
                let mut attention = queries.slice(part).dot(&keys.slice(part).t());
                attention.rows_mut().into_iter().for_each(softmax);
                mixed.slice_mut(part).assign(&attention.dot(&values.slice(part)));
            }
        }
        mixed
    }
}

impl Linear {
    fn apply(&self, states: &Array2<f32>) -> Array2<f32> {
        states.dot(&self.weight.t()) + &self.bias
    }
}

impl Norm {
    fn read(weights: &Weights, config: &Config, owner: &str) -> Result<Self> {
        let tensor =
            |name| weights.tensor(&format!("{owner}.LayerNorm.{name}"), config.hidden_size);
        Ok(Self {
            weight: tensor("weight")?,
            bias: tensor("bias")?,
            epsilon: config.layer_norm_eps,
        })
    }

    fn apply(&self, mut states: Array2<f32>) -> Array2<f32> {
        let width = states.ncols() as f32;
        for mut row in states.rows_mut() {
            row -= row.sum() / width;
            row /= (row.dot(&row) / width + self.epsilon).sqrt();
        }
        states * &self.weight + &self.bias
    }
}

fn softmax(mut row: ArrayViewMut1<f32>) {
    let largest = row.fold(f32::MIN, |largest, value| largest.max(*value));
    row.mapv_inplace(|value| (value - largest).exp());
    row /= row.sum();
}

fn gelu(value: f32) -> f32 {
    value * (1.0 + libm::erff(value * std::f32::consts::FRAC_1_SQRT_2)) / 2.0
}
