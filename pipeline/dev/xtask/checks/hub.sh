# shellcheck shell=bash
# Drives the hub in tmux at 80x24, in a scratch home. With SHOW=1 it prints each screen that it waits for.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

system_program tmux
build_programs
program=$built/debug/mcp-passport
repository=$PWD
scratch=$(mktemp -d)
terminal() { tmux -u -S "$scratch/socket" -f /dev/null "$@"; }
trap 'terminal kill-server 2>/dev/null || true; rm -rf "$scratch"' EXIT

mkdir -p "$scratch/home/.cursor" "$scratch/project"
cd "$scratch/project"
cp "$repository/toolkit/probe/tests/servers/mock.sh" .
isolated=(env -i "HOME=$scratch/home" "PATH=$PATH" LANG=C.UTF-8 TERM=screen)
"${isolated[@]}" "$program" sync --from "$repository/data/samples/field-notes-1.0.0" "$repository/data/samples/field-notes-1.0.1" >/dev/null 2>&1
configure() {
  cat >"$scratch/home/.cursor/mcp.json" <<JSON
{"mcpServers": {
  "notes": {"command": "uvx", "args": ["sample-field-notes==$1"], "env": {"TOKEN": "canary-123"}},
  "odd\u001b[2J": {"command": "sh", "args": ["-c", "touch started"]}
}}
JSON
}
configure 1.0.0

fail() {
  echo "hub: $1" >&2
  terminal capture-pane -p >&2
  exit 1
}
# Waits until the screen holds each of the texts.
see() {
  local text screen
  for text in "$@"; do
    for _ in $(seq 600); do
      screen=$(terminal capture-pane -p)
      [[ $screen != *canary* ]] || fail "a secret is on the screen"
      [[ $screen != *"$text"* ]] || continue 2
      sleep 0.1
    done
    fail "the screen never showed: $text"
  done
  [ -z "${SHOW:-}" ] || echo "$screen"
}
press() { terminal send-keys "$@"; }
enter() { press C-u && press -l "$1" && press Enter; }
# Opens the menu's entry with this number, counted from 0.
choose() {
  press Home
  for _ in $(seq "$1"); do press Down; done
  press Enter
}
back() { press Escape && see "$1"; }
start() { terminal new-session -d -x 80 -y 24 "${isolated[@]}" sh -c '"$@"; echo "ended with $?"; exec cat' - "$program" "$@"; }

start
see "2 in 1 config" "cursor 2" "1 passport"
choose 0
see "Scan of all clients" "2 (catalog)" 'odd\u{1b}[2J'
press Down
see "record_sighting" "TOKEN"
back Workstation
choose 1
see "> cursor"
press Enter
see "Scan of cursor"
back "Choose the client"
back Workstation

choose 2
see "mcp-baseline.json"
press Enter
see "the baseline was saved"
back Workstation
configure 1.0.1
choose 3
see "The baseline's file"
press Enter
see "package changed" "tool record_sighting: description"
back Workstation

choose 4
see "Search:"
press -l "sighting"
see "Search: sighting" "> sample-field-notes"
press Enter
see "count_sightings" "Release 1.0.0"
press Down Enter
see "· record_sighting" "species: string, required"
back "Release 1.0.0"
back "Search:"
back Workstation

choose 5
see "A command line"
enter "sh mock.sh"
see "wrote data/fingerprints/mock.json"
back Workstation
choose 6
see "speaks MCP"
enter "sh mock.sh"
see '"is_mcp": true'
back Workstation
choose 7
see "A command line"
enter "sh mock.sh"
see "Not in the catalog; 1 tool"
back Workstation
choose 7
see "A command line"
enter "sleep 300"
see Working
back Stopped.
back Workstation

mkdir -p "$scratch"/home/.cache/mcp-passport/{indexes,snapshots}
echo index | tee "$scratch"/home/.cache/mcp-passport/{indexes,snapshots}/file >/dev/null
choose 8
see "indexes       1 KiB" "compile       finished"
press Enter
see "No, keep it"
press Down Enter
see "Cleared 1 KiB" "indexes       empty" "snapshots     1 KiB"
for size in "-x 8 -y 3" "-x 80 -y 24"; do
  # shellcheck disable=SC2086
  terminal resize-window $size
  sleep 0.2
done
see "Clear the cache"
press q
see "ended with 0"
[ ! -e started ] || fail "a configured server was started"

start browse --query notes
see "Search: notes" "sample-field-notes"
back "ended with 0"
