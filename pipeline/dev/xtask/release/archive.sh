# shellcheck shell=bash
# Packs the binaries, the licence, the manual and shell completions, tries the archive, and prints its path.
# usage, from the root: archive.sh OUTPUT_FOLDER [BINARIES]
set -euo pipefail
source pipeline/dev/xtask/tools.sh
output=$(mkdir -p "$1" && cd "$1" && pwd)
stages=(crawl fetch extract canonicalize validate compile)
programs=(mcp-passport "${stages[@]/#/mcp-passport-}")

if [ $# -eq 1 ]; then
  build_grader
  cargo build --quiet --release --locked "${programs[@]/#/--package=}"
fi
binaries=$(cd "${2:-$built/release}" && pwd)

name="$("$binaries/mcp-passport" --version | tr ' ' -)-$(rustc --print host-tuple)"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
folder=$scratch/packed/$name
mkdir -p "$folder/completions" "$scratch/unpacked"

ending=
[ ! -f "$binaries/mcp-passport.exe" ] || ending=.exe
for program in "${programs[@]}"; do
  cp "$binaries/$program$ending" "$folder"
done
cp -R LICENSE README.md CHANGELOG.md CONTRIBUTING.md SECURITY.md docs "$folder"
for pair in bash:mcp-passport.bash zsh:_mcp-passport fish:mcp-passport.fish powershell:mcp-passport.ps1; do
  "$binaries/mcp-passport" completions "${pair%:*}" >"$folder/completions/${pair#*:}"
done
tar -C "$scratch/packed" -czf - "$name" >"$output/$name.tar.gz"

# The main job must run away from the checkout, whole and stage by stage, with the same result.
cd "$scratch/unpacked"
tar -xzf - <"$output/$name.tar.gz"
{
  "$name/mcp-passport" sync --root whole
  for stage in "${stages[@]}"; do
    "$name/mcp-passport-$stage" --root staged
  done
} >"$scratch/log" 2>&1 || { cat "$scratch/log" >&2; exit 1; }
cmp whole/snapshots/latest/manifest.json staged/snapshots/latest/manifest.json
test -s whole/reports/catalog/index.html
[ $# -gt 1 ] || test -s whole/reports/grade/module.js
"$name/mcp-passport" search tides --catalog whole | grep tide-tables >/dev/null
echo "$output/$name.tar.gz"
