# shellcheck shell=bash
# Follows each tutorial from an empty folder, and compares what it shows with what is printed.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

tools=$built/tutorial-tools
python_environment "$tools" duckdb
build_programs
PATH=$built/debug:$tools/bin:$PATH python3 pipeline/dev/xtask/checks/tutorials.py docs/tutorials/*.md
