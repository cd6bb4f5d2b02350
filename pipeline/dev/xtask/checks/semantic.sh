# shellcheck shell=bash
# Searches by meaning with the default model from the hub, and holds its vectors to ONNX Runtime's.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

reference=$built/semantic-tools
python_environment "$reference" onnxruntime==1.32.0 tokenizers==0.22.2 numpy==2.4.6 huggingface_hub==1.33.0
python_tools
type_check_python --python-executable "$reference/bin/python" \
  --disable-error-code import-untyped pipeline/dev/xtask/checks/semantic.py
cargo build --quiet --workspace --bins --example embed

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$built/debug/mcp-passport" sync --from data/samples --root "$scratch" >/dev/null 2>&1
MCP_PASSPORT_CACHE=$scratch/cache MCP_PASSPORT_CATALOG=$scratch HF_HOME=$reference/hub \
  "$reference/bin/python" pipeline/dev/xtask/checks/semantic.py "$built/debug"
