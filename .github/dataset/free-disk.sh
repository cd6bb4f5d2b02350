#!/usr/bin/env bash
# Removes the SDKs that a hosted runner comes with, and that this build does not use.
set -euo pipefail
[ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] || { echo "this is not one of GitHub's runners" >&2; exit 1; }
sudo rm -rf /usr/local/lib/android /usr/share/dotnet /usr/share/swift /usr/local/.ghcup /opt/hostedtoolcache/CodeQL
df -h .
