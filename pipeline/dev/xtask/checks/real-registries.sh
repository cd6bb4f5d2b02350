# shellcheck shell=bash
# Syncs from real registry software on loopback: Verdaccio, devpi, Docker's registry, and static layouts made by
# cargo, mvn, go and git. CHECK_TOOLS may name a folder that keeps the installed servers between runs.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

scratch=$(mktemp -d)
tools=${CHECK_TOOLS:-$built/registry-tools}
servers=()
trap 'kill "${servers[@]}" 2>/dev/null || true; chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT

system_program jq
build_programs
passport=$built/debug/mcp-passport

install_tools() {
  mkdir -p "$tools" && cd "$tools"
  [ -d npm ] || npm install --silent --prefix npm verdaccio@6
  [ -d py ] || { python3 -m venv py && py/bin/pip install --quiet 'devpi-server>=6.6,<7' 'devpi-client<8'; }
  if [ ! -d reg ]; then
    apt-get download -qq docker-registry 2>/dev/null || { apt-get update -qq && apt-get download -qq docker-registry; }
    dpkg -x docker-registry_*.deb reg
  fi
  PATH=$tools/npm/node_modules/.bin:$tools/py/bin:$tools/reg/usr/bin:$PATH
}

free_address() {
  python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print("%s:%d" % s.getsockname())'
}

# serve NAME ADDRESS COMMAND...: starts a server and waits until it answers.
serve() {
  "${@:3}" >"$scratch/$1.log" 2>&1 &
  servers+=($!)
  curl -s -o /dev/null --retry 120 --retry-delay 1 --retry-connrefused "http://$2/" || { cat "$scratch/$1.log"; exit 1; }
}

# node_server FOLDER NAME VERSION
node_server() {
  mkdir -p "$1"
  jq -n --arg name "$2" --arg version "$3" '{$name, $version, description: "An MCP server", type: "module",
    bin: "index.js", dependencies: {"@modelcontextprotocol/sdk": "^1.20.0"}}' >"$1/package.json"
  cat >"$1/index.js" <<JS
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
const server = new McpServer({ name: "greeter", version: "$3" });
server.registerTool("greet", { description: "Greets, as of $3" }, async () => ({ content: [] }));
await server.connect(new StdioServerTransport());
JS
}

commit_all() {
  git -C "$1" init --quiet
  git -C "$1" add .
  git -C "$1" -c user.name=check -c user.email=check@example.test commit --quiet -m "Add a server"
}

npm_client() { npm --registry "http://$npm" "--//$npm/:_authToken=none" --loglevel error "$@" >/dev/null; }

publish_npm() {
  node_server "$scratch/node" @acme/greeter-mcp "$1"
  npm_client publish "$scratch/node"
}

start_verdaccio() {
  npm=$(free_address)
  cat >verdaccio.yaml <<YAML
storage: ./verdaccio-storage
web: { enable: false }
uplinks: {}
packages: { "**": { access: \$all, publish: \$all } }
log: { type: stdout, format: pretty, level: http }
YAML
  serve verdaccio "$npm" verdaccio --config ./verdaccio.yaml --listen "$npm"
  publish_npm 1.0.0
  publish_npm 1.1.0
  npm_client deprecate @acme/greeter-mcp@1.0.0 "Use 1.1"
}

start_devpi() {
  pypi=$(free_address)
  devpi-init --serverdir devpi --no-root-pypi >/dev/null
  serve devpi "$pypi" devpi-server --serverdir devpi --offline-mode --host "${pypi%:*}" --port "${pypi#*:}"
  mkdir -p python
  cat >python/pyproject.toml <<TOML
[project]
name = "Greeter_MCP"
version = "2.0.0"
dependencies = ["mcp>=1.10,<2"]
scripts = { greeter = "greeter:main" }
TOML
  cat >python/greeter.py <<PYTHON
from mcp.server.fastmcp import FastMCP

app = FastMCP("greeter")

@app.tool()
def greet(name: str):
    """Greets"""

def main():
    app.run()
PYTHON
  pyproject-build --outdir python-dist python >/dev/null 2>&1
  export DEVPI_CLIENTDIR=$scratch/devpi-client
  { devpi use "http://$pypi" && devpi login root --password '' && devpi index -c root/dev bases= && devpi use root/dev &&
    devpi upload python-dist/*; } >/dev/null
}

# Packaging two crates, one of which needs the other, makes cargo write a registry with its index.
lay_out_cargo() {
  mkdir -p crates static/cargo
  printf '[workspace]\nresolver = "2"\n' >crates/Cargo.toml
  (cd crates && cargo new -q --vcs none --lib greeter-core && cargo new -q --vcs none greeter-mcp &&
    cargo add -q --offline -p greeter-mcp --path greeter-core &&
    cargo package -q --offline --workspace --no-verify --target-dir target 2>/dev/null)
  cp -r crates/target/package/tmp-registry/index/. crates/target/package/*.crate static/cargo/
  jq -n --arg dl "http://$static/cargo/{crate}-{version}.crate" '{$dl}' >static/cargo/config.json
}

lay_out_maven() {
  mkdir -p java/test/acme
  echo 'package test.acme; class Greeter {}' >java/test/acme/Greeter.java
  javac -d classes java/test/acme/Greeter.java
  jar cf greeter.jar -C classes . && jar cf greeter-sources.jar -C java .
  mvn --batch-mode --quiet org.apache.maven.plugins:maven-deploy-plugin:3.1.1:deploy-file "-Durl=file://$scratch/static/maven" \
    -DgroupId=test.acme -DartifactId=greeter-mcp -Dversion=3.0.0 -Dfile=greeter.jar -Dsources=greeter-sources.jar
}

# The module cache has a proxy's layout. The hash that go computed stands in for the checksum database's.
lay_out_go() {
  local module=example.test/Acme/greeter-mcp.git source=$scratch/git/Acme/greeter-mcp sum
  mkdir -p "$source" static/sumdb/lookup/example.test/!acme
  echo "module $module" >"$source/go.mod"
  printf 'package main\n\nfunc main() {}\n' >"$source/main.go"
  commit_all "$source" && git -C "$source" tag v1.4.0
  sum=$(GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.$scratch/git/.insteadOf" GIT_CONFIG_VALUE_0=https://example.test/ \
    GIT_ALLOW_PROTOCOL=https:file GOPROXY=direct GOPRIVATE=example.test GOMODCACHE=$scratch/modules \
    go mod download -json "$module@v1.4.0" | jq -r .Sum)
  cp -r modules/cache/download static/go
  echo "$module v1.4.0 $sum" >"static/sumdb/lookup/example.test/!acme/greeter-mcp.git@v1.4.0"
}

digest_of() { echo "sha256:$(sha256sum "$1" | cut -d' ' -f1)"; }

start_docker_registry() {
  docker=$(free_address)
  cat >registry.yaml <<YAML
version: 0.1
storage: { filesystem: { rootdirectory: $scratch/registry } }
http: { addr: "$docker" }
YAML
  serve registry "$docker" docker-registry serve registry.yaml
  node_server image-source image-greeter 4.0.0
  commit_all image-source
  local commit blob upload repository=http://$docker/v2/acme/greeter-mcp
  commit=$(git -C image-source rev-parse HEAD)
  mkdir -p static/github/repos/acme/greeter/tarball
  git -C image-source archive --format tar.gz --prefix acme-greeter/ HEAD >"static/github/repos/acme/greeter/tarball/$commit"
  tar czf layer -C image-source index.js
  jq -n --arg commit "$commit" '{architecture: "amd64", os: "linux", created: "2025-06-01T00:00:00Z", config: {
    Entrypoint: ["node", "index.js"], Labels: {"org.opencontainers.image.source": "https://github.com/acme/greeter",
    "org.opencontainers.image.revision": $commit}}}' >config
  for blob in layer config; do
    upload=$(curl -fsS -X POST -o /dev/null -w '%header{location}' "$repository/blobs/uploads/")
    curl -fsS -X PUT -H 'Content-Type: application/octet-stream' --data-binary "@$blob" "$upload&digest=$(digest_of $blob)"
  done
  jq -n --arg config "$(digest_of config)" --arg layer "$(digest_of layer)" \
    --argjson config_size "$(wc -c <config)" --argjson layer_size "$(wc -c <layer)" '{schemaVersion: 2,
    config: {mediaType: "application/vnd.oci.image.config.v1+json", digest: $config, size: $config_size},
    layers: [{mediaType: "application/vnd.oci.image.layer.v1.tar+gzip", digest: $layer, size: $layer_size}]}' |
    curl -fsS -X PUT -H 'Content-Type: application/vnd.oci.image.manifest.v1+json' --data-binary @- "$repository/manifests/4.0.0"
}

sync() {
  "$passport" sync --root root --json --only-endpoints --source npm --source pypi --source docker \
    --package pkg:cargo/greeter-core --package pkg:maven/test.acme/greeter-mcp \
    --package pkg:golang/example.test/Acme/greeter-mcp.git \
    --endpoint "npm=http://$npm" --endpoint "pypi=http://$pypi/root/dev/+simple" --endpoint "docker=http://$docker" \
    --endpoint "cargo=http://$static/cargo" --endpoint "maven=http://$static/maven" --endpoint "go=http://$static/go" \
    --endpoint "go-sumdb=http://$static/sumdb" --endpoint "github=http://$static/github" >summary.json
  gzip -dc root/snapshots/latest/passports.json.gz >passports.json
}

# expect WHAT FILE FILTER
expect() {
  jq -e "def release(\$name; \$version): .passports[\$name].versions[] | select(.version == \$version); $3" "$2" >/dev/null ||
    { echo "FAILED: $1"; jq . summary.json; exit 1; }
  echo "ok: $1"
}

install_tools
cd "$scratch"
mkdir static
static=$(free_address)
serve static "$static" python3 -m http.server --bind "${static%:*}" --directory static "${static#*:}"
start_verdaccio
start_devpi
start_docker_registry
lay_out_cargo
lay_out_maven
lay_out_go

sync
expect "seven releases, each with a checked digest" passports.json \
  '[.passports[].versions[] | select(.registry_digests != [] and .artifact_digest)] | length == 7'
expect "npm's releases have their own tools and dates" passports.json \
  'release("@acme/greeter-mcp"; "1.1.0") | .tool_signatures[0].description == "Greets, as of 1.1.0" and .release_date'
expect "a deprecation is kept" passports.json 'release("@acme/greeter-mcp"; "1.0.0").withdrawn == "Use 1.1"'
expect "PyPI's wheel is preferred" passports.json \
  '.passports[] | select(.purl == "pkg:pypi/greeter-mcp").versions[0] | .artifact_kind == "wheel" and .tool_signatures[0].name == "greet"'
expect "Maven's release is dated" passports.json 'release("test.acme:greeter-mcp"; "3.0.0").release_date'
expect "Go's hash matches" passports.json \
  'release("example.test/Acme/greeter-mcp.git"; "v1.4.0").registry_digests[0] | startswith("h1:")'
expect "the image leads to its code" passports.json \
  'release("acme/greeter-mcp"; "4.0.0") | .tool_signatures[0].name == "greet" and .image.entrypoint == ["node", "index.js"]'
grep -q "GET /v2/acme/greeter-mcp/blobs/$(digest_of config)" registry.log
if grep "GET /v2/acme/greeter-mcp/blobs/$(digest_of layer)" registry.log; then echo "FAILED: a layer was requested"; exit 1; fi
echo "ok: no layer was requested"

sync
expect "nothing new, nothing downloaded" summary.json '.downloads == 0'
publish_npm 1.2.0
sync
expect "one new release, one download" summary.json '.downloads == 1'

# Addresses are found through each ecosystem's client. `init` sends no request.
mkdir -p home/.m2 home/.cargo
echo "<settings><mirrors><mirror><mirrorOf>*</mirrorOf><url>http://$static/maven</url></mirror></mirrors></settings>" >home/.m2/settings.xml
printf '[source.crates-io]\nreplace-with = "own"\n[source.own]\nregistry = "sparse+http://%s/cargo/"\n' "$static" >home/.cargo/config.toml
echo "registry=http://$npm/" >home/.npmrc
printf '[global]\nindex-url = http://%s/root/dev/+simple\n' "$pypi" >home/pip.conf
env -i PATH="$PATH" HOME="$scratch/home" PIP_CONFIG_FILE=home/pip.conf GOPROXY="http://$static/go,direct" \
  "$passport" init --root found --json >init.json
expect "every client gives its registry" init.json \
  '[.endpoints[] | select(.name | IN("npm", "pypi", "cargo", "maven", "go")) | .url | startswith("http://127.0.0.1:")] == [range(5) | true]'
