//! The tensors of a safetensors file: a `u64` length, a JSON header of that length, and the data.

use anyhow::{Context, Result, ensure};
use ndarray::{Array, Dimension, IntoDimension};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::WEIGHTS;

pub struct Weights<'a> {
    header: Map<String, Value>,
    data: &'a [u8],
}

#[derive(Deserialize)]
struct Tensor {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (usize, usize),
}

impl<'a> Weights<'a> {
    pub fn new(file: &'a [u8]) -> Result<Self> {
        let parse = || {
            let (length, rest) = file.split_first_chunk()?;
            let (header, data) =
                rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
            Some(Self { header: serde_json::from_slice(header).ok()?, data })
        };
        parse().with_context(|| {
            format!(
                "{WEIGHTS} is not a safetensors file; a clone without Git LFS has only a pointer"
            )
        })
    }

    /// A model that was saved with a task's head has `bert.` before each name.
    pub fn tensor<D: Dimension>(
        &self,
        name: &str,
        shape: impl IntoDimension<Dim = D>,
    ) -> Result<Array<f32, D>> {
        let shape = shape.into_dimension();
        let entry = self.header.get(name).or_else(|| self.header.get(&format!("bert.{name}")));
        let entry = entry.with_context(|| format!("{WEIGHTS} has no {name}"))?;
        let Tensor { dtype, shape: stated, data_offsets: (start, end) } =
            Tensor::deserialize(entry)?;
        ensure!(dtype == "F32", "{name} holds {dtype:?}; only F32 is supported");
        ensure!(
            stated == shape.slice(),
            "{name} has the shape {stated:?}, not {:?}",
            shape.slice()
        );
        let bytes = self.data.get(start..end).with_context(|| format!("{WEIGHTS} is cut short"))?;
        let values = bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes));
        Array::from_shape_vec(shape, values.collect()).with_context(|| format!("{name} is damaged"))
    }
}
