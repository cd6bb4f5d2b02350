#!/usr/bin/env bash
# usage: release.sh VERSION FOLDER NOTES
# Publishes a folder as the latest release. gh keeps it a draft until every file is there.
set -euo pipefail
tag=dataset-$1

for attempt in 1 2 3 4; do
  if gh release create "$tag" "$2"/* --latest --title "Dataset $1" --notes-file "$3"; then exit 0; fi
  sleep $((attempt * 60))
  "$(dirname "$0")/wait-for-quota.sh" || true
  # The attempt may have gone through unseen, or have left a draft.
  case $(gh release view "$tag" --json isDraft --jq .isDraft) in
    false) exit 0 ;;
    true) gh release delete "$tag" --yes || true ;;
  esac
done
exit 1
