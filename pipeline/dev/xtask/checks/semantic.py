"""Search the samples by meaning, and compare tokens and vectors with the reference's.

usage: semantic.py BUILD_FOLDER, with MCP_PASSPORT_CATALOG and MCP_PASSPORT_CACHE set
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
EXPORTED_MODEL = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 256
TOLERANCE = 1e-5
# No question has a word of its answer.
ANSWERS = {
    "ocean waves": "tide-tables",
    "birdwatching diary": "field-notes",
    "cyclist": "BikeWorkshop",
}
TEXTS = [
    "",
    "Read a file.",
    "getTide_height: returns the tide's height (in m/ft), e.g. 3.5!",
    "Crème brûlée, ÅNGSTRÖM, İstanbul, ΟΔΟΣ and Straße",
    "查询城市的天气预报 ひらがな 한국어",
    "tab\there\x00 no\u200bwidth\ufffd soft\xadhyphen\xa0space\u2028line\x85next \U0001f30a",
    "«quoted» — dashed… $5 + 3€ ^_^ ¿qué?",
    "x" * 101 + " pneumonoultramicroscopic",
    "a long text that is cut short " * 60,
]


def check_search(program: Path) -> None:
    for question, answer in ANSWERS.items():
        by_words, by_meaning = (
            json.loads(subprocess.check_output([program, "search", "--json", *flags, question]))
            for flags in ([], ["--semantic"])
        )
        assert not by_words, (question, by_words)
        assert answer in by_meaning[0]["package_name"], (question, by_meaning)


def check_vectors(embed: Path, folder: Path) -> None:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)
    session = onnxruntime.InferenceSession(hf_hub_download(EXPORTED_MODEL, "onnx/model.onnx"))
    ours = json.loads(subprocess.check_output([embed, folder], input=json.dumps(TEXTS), text=True))
    largest = 0.0
    for text, result in zip(TEXTS, ours, strict=True):
        tokens = tokenizer.encode(text).ids
        assert result["tokens"] == tokens, (text, result["tokens"], tokens)
        ids = np.array([tokens])
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        largest = max(largest, np.abs(mean / np.linalg.norm(mean) - result["vector"]).max())
    print(f"{len(TEXTS)} vectors differ from the reference by at most {largest:.1e}")
    assert largest < TOLERANCE


def main() -> None:
    built = Path(sys.argv[1])
    check_search(built / "mcp-passport")
    check_vectors(built / "examples/embed", Path(os.environ["MCP_PASSPORT_CACHE"], "models", MODEL))


if __name__ == "__main__":
    main()
