# shellcheck shell=bash
# Traces a default scan's system calls: it must open no socket, and start no program but itself.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

system_program strace
build_programs
program=$built/debug/mcp-passport
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

mkdir -p "$scratch/.npm-global/lib/node_modules"
cp -r data/samples/shelf-keeper "$scratch/.npm-global/lib/node_modules"
cd "$scratch"
cat >.mcp.json <<'JSON'
{"mcpServers": {
  "local": {"command": "sh", "args": ["-c", "true"]},
  "package": {"command": "npx", "args": ["-y", "@mcp-passport-samples/shelf-keeper"]},
  "remote": {"url": "http://localhost:9/mcp"}
}}
JSON
strace -f -qq -o trace -e signal=none -e trace=execve,execveat,socket,connect \
  env -i "HOME=$scratch" "$program" scan --home . --scan-global --save-baseline baseline.json >report
grep -q '(disk)' report || { cat report; exit 1; }
# The first call is that of env. The analyzer's workers are the program itself.
if tail -n +2 trace | grep -vF -e "execve(\"$program\"" -e 'execve resumed'; then
  echo "a default scan made the calls above" >&2
  exit 1
fi
