//! `search --semantic`, with a model of no layers whose words are placed by hand. The check named
//! `semantic` holds a real model to the reference implementation.

use std::fs;
use std::process::Output;

use serde_json::{Map, Value as Json, json};

use crate::support::{Scratch, files_below, foreign_passport, serve, tool};

/// Words of one group share a vector. The first group's is zero.
const MEANINGS: [&[&str]; 4] =
    [&["[UNK]", "[CLS]", "[SEP]"], &["car", "automobile"], &["rain", "umbrella"], &["bread"]];
const WIDTH: usize = 2 * MEANINGS.len();
const POSITIONS: usize = 64;

fn write_model(scratch: &Scratch, folder: &str) {
    let mut vocabulary = Map::new();
    let mut words = Vec::new();
    for (meaning, group) in MEANINGS.iter().enumerate() {
        for word in *group {
            vocabulary.insert(word.to_string(), vocabulary.len().into());
            let mut row = [0f32; WIDTH];
            row[2 * meaning..][..2].copy_from_slice(&[meaning as f32, -(meaning as f32)]);
            words.extend(row);
        }
    }
    let tensors = [
        ("word_embeddings.weight", vec![vocabulary.len(), WIDTH], words),
        ("position_embeddings.weight", vec![POSITIONS, WIDTH], vec![0.0; POSITIONS * WIDTH]),
        ("token_type_embeddings.weight", vec![1, WIDTH], vec![0.0; WIDTH]),
        ("LayerNorm.weight", vec![WIDTH], vec![1.0; WIDTH]),
        ("LayerNorm.bias", vec![WIDTH], vec![0.0; WIDTH]),
    ];
    let mut header = json!({});
    let mut data = Vec::new();
    for (name, shape, values) in tensors {
        let start = data.len();
        data.extend(values.into_iter().flat_map(f32::to_le_bytes));
        header[format!("embeddings.{name}")] =
            json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
    }
    let header = header.to_string();
    let weights = [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat();
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "intermediate_size": 1,
        "num_attention_heads": 1, "num_hidden_layers": 0, "max_position_embeddings": POSITIONS,
        "vocab_size": vocabulary.len(), "type_vocab_size": 1, "layer_norm_eps": 1e-12,
    });
    let tokenizer = json!({
        "normalizer": {"type": "BertNormalizer", "handle_chinese_chars": true, "lowercase": true},
        "model": {
            "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": vocabulary,
        },
    });
    scratch.write(&format!("{folder}/model.safetensors"), weights);
    scratch.write(&format!("{folder}/config.json"), config.to_string());
    scratch.write(&format!("{folder}/tokenizer.json"), tokenizer.to_string());
}

fn add_package(scratch: &Scratch, name: &str, description: &str, tool_name: &str) {
    let passport = foreign_passport(name, description, &[tool(tool_name, "")]);
    scratch.write(&format!("data/fingerprints/{name}.json"), passport.to_string());
}

fn with_packages() -> Scratch {
    let scratch = Scratch::new();
    add_package(&scratch, "garage", "Repairs a car", "book");
    add_package(&scratch, "sky", "Looks up", "expectRain");
    add_package(&scratch, "bakery", "Sells bread", "order");
    scratch
}

/// The names found, and the notes.
fn outcome(output: Output) -> (Vec<String>, String) {
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{notes}");
    let hits: Vec<Json> = serde_json::from_slice(&output.stdout).unwrap();
    (hits.iter().map(|hit| hit["package_name"].as_str().unwrap().into()).collect(), notes)
}

fn ask(scratch: &Scratch, query: &str) -> (Vec<String>, String) {
    outcome(scratch.run(&["search", "--json", "--semantic", "--model", "tiny", query]))
}

#[test]
fn meaning_finds_what_words_do_not_and_words_still_count() {
    let scratch = with_packages();
    write_model(&scratch, "tiny");
    assert_eq!(scratch.json(&["search", "automobile"]), json!([]));
    assert_eq!(ask(&scratch, "automobile").0, ["garage"]);
    assert_eq!(ask(&scratch, "Umbrella?").0, ["sky"]);
    assert_eq!(ask(&scratch, "order an automobile").0, ["garage", "bakery"]);
    assert!(ask(&scratch, "zzzz").0.is_empty());
    let filtered = ["search", "--semantic", "--model", "tiny", "car", "--registry", "pypi"];
    assert_eq!(scratch.json(&filtered), json!([]));
}

#[test]
fn a_text_s_vector_is_computed_once_unless_it_is_damaged() {
    let scratch = with_packages();
    write_model(&scratch, "tiny");
    assert!(ask(&scratch, "car").1.contains("vectors of 3 packages"));
    assert_eq!(ask(&scratch, "rain").1, "");
    add_package(&scratch, "sky", "Sells an automobile now", "buy");
    let (found, notes) = ask(&scratch, "automobile");
    assert_eq!(found, ["sky", "garage"]);
    assert!(notes.contains("vectors of 1 package;"), "{notes}");

    let file = &files_below(&scratch.path("home/.cache/mcp-passport/vectors"))[0];
    let mut bytes = fs::read(file).unwrap();
    bytes[10] ^= 0x55;
    bytes.pop();
    fs::write(file, bytes).unwrap();
    let (again, notes) = ask(&scratch, "automobile");
    assert_eq!(again, found);
    assert!(notes.contains("vectors of 2 packages"), "{notes}");
    assert_eq!(ask(&scratch, "automobile").1, "");
}

#[test]
fn a_model_comes_from_the_hub_once_and_without_one_words_serve() {
    let scratch = with_packages();
    let (hub, _) = serve(scratch.path("hub"));
    let run = |more: &[&str]| {
        let mut command = scratch.command(&["search", "--json", "--semantic", "sells", "umbrella"]);
        command.args(more).env("HF_ENDPOINT", &hub).output().unwrap()
    };
    let (found, notes) = outcome(run(&[]));
    assert_eq!(found, ["bakery"]);
    assert!(notes.contains("ranking by words alone") && notes.contains("404"), "{notes}");
    assert!(!run(&["--model", "acme/absent"]).status.success());

    write_model(&scratch, "hub/sentence-transformers/all-MiniLM-L6-v2/resolve/main");
    assert_eq!(outcome(run(&[])).0, ["sky", "bakery"]);
    fs::remove_dir_all(scratch.path("hub")).unwrap();
    assert_eq!(outcome(run(&[])), (vec!["sky".into(), "bakery".into()], String::new()));
}

#[test]
fn a_model_that_cannot_be_used_is_refused_with_the_cause() {
    let scratch = with_packages();
    let faults = [
        ("config.json", r#"{"model_type": "mpnet"}"#, "its type is \"mpnet\""),
        ("model.safetensors", "version https://git-lfs.example", "not a safetensors file"),
        ("modules.json", r#"[{"type": "models.Dense"}]"#, "\"Dense\" module"),
        ("1_Pooling/config.json", r#"{"pooling_mode_max_tokens": true}"#, "max_tokens"),
        ("tokenizer.json", "{}", "tokenizer.json is not that of a BERT model"),
    ];
    let error = |model: &str| scratch.error(&["search", "--semantic", "--model", model, "car"]);
    for (at, (file, text, cause)) in faults.into_iter().enumerate() {
        write_model(&scratch, &at.to_string());
        scratch.write(&format!("{at}/{file}"), text);
        assert!(error(&at.to_string()).contains(cause), "{file}");
    }
    assert!(error("../absent").contains("no folder here"));
}
