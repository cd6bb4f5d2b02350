# shellcheck shell=bash
# Builds the wheel with maturin, and tests it in a clean virtual environment.
# usage, from the root: wheel.sh OUTPUT_FOLDER PROFILE
set -euo pipefail
source pipeline/dev/xtask/tools.sh
output=$(mkdir -p "$1" && cd "$1" && pwd)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
build_grader
maturin build --quiet --profile "$2" --locked --out "$scratch/wheel"

"${PYTHON:-python3}" -m venv "$scratch/clean"
python=$scratch/clean/bin/python
[ -x "$python" ] || python=$scratch/clean/Scripts/python
"$python" -m pip install --quiet --disable-pip-version-check --no-index "$scratch"/wheel/*.whl
"$python" -I -B -m unittest discover --quiet --start-directory toolkit/python/tests
mv "$scratch"/wheel/*.whl "$output"
