# shellcheck shell=bash
# Bundles and minifies conformance servers with their SDK and zod inside, and checks that the
# analyzer still gives what the real servers listed.
set -euo pipefail
source pipeline/dev/xtask/tools.sh

cases="$PWD/pipeline/analyzer/javascript/tests/conformance"
work="$built/bundles"
node_environment "$work/tools" esbuild@0.28.2 webpack@5.114.2 webpack-cli@7.3.3 rollup@4 tsup@8.5.1 typescript@5.9.3 \
  bun@1.5.0 @rollup/plugin-commonjs@29.1.2 @rollup/plugin-node-resolve@16.1.0 @rollup/plugin-json@6.2.0
rm -rf "$work/packages"

# bundle CASE BUNDLER: writes a package that holds nothing but the bundle and the recording.
bundle() {
  local source="$work/tools/$1" out="$work/packages/$1-$2"
  mkdir -p "$source" "$out"
  cp -r "$cases/$1/." "$source"
  [ -d "$source/node_modules" ] || npm_install --prefix "$source" --ignore-scripts
  (
    cd "$source"
    case $2 in
      esbuild) esbuild server.js --bundle --minify --platform=node --format=esm --outfile="$out/server.js" ;;
      bun) bun build server.js --minify --target=node --outfile="$out/server.js" ;;
      tsup)
        echo 'export default { noExternal: [/./], outExtension: () => ({ js: ".js" }) };' > tsup.config.mjs
        tsup server.js --minify --format=esm --target=node20 --out-dir="$out"
        ;;
      webpack) webpack ./server.js --mode=production --target=node --output-path="$out" --output-filename=server.js ;;
      rollup)
        rollup server.js --format=es -p 'node-resolve={exportConditions:["node"]}' -p commonjs -p json \
          | esbuild --minify --format=esm > "$out/server.js"
        ;;
    esac
  ) > "$work/log" 2>&1 || { cat "$work/log"; exit 1; }
  echo '{ "name": "bundled", "bin": "server.js" }' > "$out/package.json"
  cp "$cases/$1/recording.json" "$out"
}

for bundler in esbuild webpack rollup tsup bun; do
  bundle sdk-1 $bundler
done
bundle sdk-1-early esbuild
bundle sdk-1-low-level webpack
bundle sdk-2 esbuild
bundle zod-3 rollup
bundle zod-4 bun

BUNDLED_SERVERS="$work/packages" cargo test --workspace --test javascript -- --ignored bundled
