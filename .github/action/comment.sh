#!/usr/bin/env bash
# Keeps one comment with the report on the pull request. A fork's token may not write, which is only a warning.
set -euo pipefail

marker="<!-- mcp-passport ${SUBJECT:-report card} -->"
issues=repos/$GITHUB_REPOSITORY/issues
body=$REPORT.comment
{
  echo "$marker"
  # A comment may hold 65,536 characters.
  LC_ALL=C awk '(bytes += length + 1) > 60000 { print "\nCut here: the job summary has more."; exit } 1' "$REPORT"
} >"$body"

publish() {
  local ids
  ids=$(gh api --paginate "$issues/$PULL_REQUEST/comments" |
    jq --arg marker "$marker" '.[] | select(.body | startswith($marker)) | .id') || return
  if [ -n "$ids" ]; then
    gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field "body=@$body"
  else
    gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$body"
  fi
}

publish ||
  echo "::warning::The report was not posted. The job needs the permission pull-requests: write."
