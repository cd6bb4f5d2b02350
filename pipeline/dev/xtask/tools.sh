# shellcheck shell=bash
# Sourced by the checks, which run from the root. What it installs goes below target/.

built=${CARGO_TARGET_DIR:-target}
[[ $built == /* ]] || built=$PWD/$built

# Builds every binary and the mock registry. The features are those of the tests, whose build is used again.
build_programs() { cargo build --quiet --workspace --bins --example serve --example publish; }

# system_program NAME: installs the Debian package of that name, unless the program is there.
system_program() {
  local apt=(apt-get -qq)
  [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
  command -v "$1" >/dev/null || { "${apt[@]}" update && "${apt[@]}" install -y --no-install-recommends "$1"; } >/dev/null
}

# conda_environment FOLDER PIN...: installs programs from conda-forge, unless the folder already holds exactly these.
conda_environment() {
  if ! holds "$@"; then
    rm -rf "$1"
    micromamba create --quiet --yes --prefix "$1" --channel conda-forge "${@:2}"
    note_pins "$@"
  fi
}

# python_environment FOLDER PIN...: the same for a virtual environment.
python_environment() {
  if ! holds "$@"; then
    python3 -m venv --clear "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
    note_pins "$@"
  fi
}

# node_environment FOLDER ARGUMENT...: the same for npm packages, which it puts on the path.
node_environment() {
  if ! holds "$@"; then
    mkdir -p "$1"
    npm_install --prefix "$@"
    note_pins "$@"
  fi
  export PATH=$1/node_modules/.bin:$PATH NODE_PATH=$1/node_modules
}

holds() { [ "$(cat "$1/pins" 2>/dev/null)" = "${*:2}" ]; }
note_pins() { echo "${*:2}" >"$1/pins"; }
npm_install() { npm install --silent --no-audit --no-fund --no-package-lock "$@"; }

# Installs ruff and mypy, for the two functions below.
python_tools() { python_environment "$built/python-tools" ruff==0.17.8 mypy==2.5.0; }

lint_python() {
  "$built/python-tools/bin/ruff" check --quiet "$@"
  "$built/python-tools/bin/ruff" format --quiet --check "$@"
}

type_check_python() {
  "$built/python-tools/bin/mypy" --strict --python-version 3.11 --no-error-summary \
    --cache-dir "$built/python-tools/cache" "$@"
}

# Installs the linters, the type checker and the browser driver.
node_tools() {
  node_environment "$built/node-tools" --ignore-scripts typescript@5.9.3 eslint@9.39.1 @eslint/js@9.39.1 \
    typescript-eslint@8.77.0 prettier@3.10.3 playwright-core@1.64.1 axe-core@4.11.0
}

# Prints the path of Chromium, which it installs if need be.
chromium_path() {
  command -v "${CHROMIUM:-chromium}" || command -v google-chrome || { system_program chromium && command -v chromium; }
}

# Builds the grading page, and has the programs that are built from here on carry it.
build_grader() {
  local tools=$built/grader-tools rust=$PATH
  # A target must match its compiler, so without rustup's both come from conda-forge.
  if [ ! -d "$(rustc --print sysroot)/lib/rustlib/wasm32-unknown-unknown" ]; then
    if command -v micromamba >/dev/null; then
      conda_environment "$tools/rust" rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
      rust=$tools/rust/bin:$PATH
    else
      rustup target add wasm32-unknown-unknown
    fi
  fi
  PATH=$rust toolkit/grader/build.sh "$tools"
  export MCP_PASSPORT_GRADER=$tools/grade
}
