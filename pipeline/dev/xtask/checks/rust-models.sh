# shellcheck shell=bash
# Checks the syntax and layout of the analyzer's Rust models.
set -euo pipefail

rustfmt --check --edition 2024 pipeline/analyzer/rust/models/*/lib.rs
