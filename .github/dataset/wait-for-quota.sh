#!/usr/bin/env bash
# Waits until the token has enough requests left for a release, which takes one for each file.
set -euo pipefail
needed=100

# This request does not count against the quota.
read -r limit left reset < <(gh api rate_limit --jq '.resources.core | "\(.limit) \(.remaining) \(.reset)"')
wait=$((reset - $(date +%s) + 5))
if [ "$left" -lt "$needed" ] && [ "$left" -lt "$limit" ] && [ "$wait" -gt 0 ]; then
  echo "The token has $left requests left; waiting $wait s for more."
  sleep "$wait"
fi
