# shellcheck shell=bash
# Builds the grading page, and checks in Chromium that it gives the command line's card.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

tools=$built/grader-tools
node_tools
browser=$(chromium_path)

# A target must match its compiler, so without rustup's both come from conda-forge.
rust=$PATH
if [ ! -d "$(rustc --print sysroot)/lib/rustlib/wasm32-unknown-unknown" ]; then
  if command -v micromamba >/dev/null; then
    conda_environment "$tools/rust" rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
    rust=$tools/rust/bin:$PATH
  else
    rustup target add wasm32-unknown-unknown
  fi
fi
PATH=$rust toolkit/grader/build.sh "$tools/reports"

(
  cd toolkit/grader
  eslint --max-warnings 0 .
  prettier --log-level warn --check ./*.cjs page/*.js
  tsc --allowJs --checkJs --strict --noEmit --target es2022 --module es2022 --moduleDetection force page/grade.js
)
build_programs
node toolkit/grader/page.test.cjs "$tools/reports/grade" "$built/debug/mcp-passport" "$browser"
