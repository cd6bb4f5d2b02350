# shellcheck shell=bash
# Installs exported configs with uv. A server that a fresh install is said to break must fail
# without its constraints, and list its tool with them.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

build_programs
python_environment "$built/uv" uv==0.14.0
system_program jq
export PATH=$built/uv/bin:$built/debug:$PATH UV_CACHE_DIR=$built/uv/cache UV_NATIVE_TLS=1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# check REQUIREMENT MODULE: for a server that has this requirement, and imports its class from there.
check() {
  rm -rf tide root
  mkdir tide
  echo "$1" >tide/requirements.txt
  printf '%s\n' "from $2 import FastMCP" 'mcp = FastMCP("tide")' '@mcp.tool()' \
    'def tide(port: str) -> str: return port' 'mcp.run()' >tide/server.py
  mcp-passport sync --from tide --root root >/dev/null 2>&1
  mapfile -t command < <(
    mcp-passport export-config tide --catalog root/snapshots/latest 2>/dev/null |
      jq -r '.mcpServers.tide | .command, (.args[] | sub("^<path.*>$"; "tide"))'
  )
  # Without a client, a server that has started ends with success.
  if UV_ISOLATED=1 uv run --quiet --with "$1" tide/server.py </dev/null 2>/dev/null; then
    echo "$1 starts without constraints" >&2
    return 1
  fi
  UV_ISOLATED=1 "${command[@]}" </dev/null 2>/dev/null
  mcp-passport dump --timeout 60 --env UV_ISOLATED=1 --env UV_OFFLINE=1 --env UV_CACHE_DIR \
    -- "${command[@]}" | jq -e '.tools[0].name == "tide"' >/dev/null
}

check 'mcp>=1' mcp.server.fastmcp
check 'mcp==1.9.4' mcp.server.fastmcp
check 'fastmcp==2.10.6' fastmcp
