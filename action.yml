name: mcp-passport
description: Grades an MCP server, or holds a repository's MCP configs against its policy
branding:
  icon: award
  color: blue

inputs:
  mode:
    description: "`check` grades a server; `gate` judges the servers that the repository configures"
    default: check
  catalog:
    description: For the gate, a snapshot's path or URL. It brings advisories and look-alikes
    default: ""
  policy:
    description: For the gate, the policy, if it is not mcp-passport.policy.toml
    default: ""
  fetch:
    description: For the gate, download and analyse the releases that the catalog lacks
    default: "true"
  upload-sarif:
    description: "For the gate, send the findings to code scanning; needs `security-events: write`"
    default: "false"
  server:
    description: A source folder or archive (not started), a saved tool list, a URL or a command line
    default: .
  fail-under:
    description: Fail if the score is lower (0 to 100)
    default: ""
  fail-on-poisoning:
    description: Fail on a poisoning finding of high risk
    default: "false"
  fuzz:
    description: Also call the tools marked read-only with bad input; needs a live server
    default: "false"
  args:
    description: More arguments for `mcp-passport check` or `scan`, split at white space
    default: ""
  comment:
    description: "Keep one comment with the report on the pull request; needs `pull-requests: write`"
    default: "true"
  token:
    description: The token that writes the comment
    default: ${{ github.token }}

outputs:
  grade:
    description: A, B, C, D or F; empty when the server could not be graded
    value: ${{ steps.check.outputs.grade }}
  score:
    description: 0 to 100; empty when the server could not be graded
    value: ${{ steps.check.outputs.score }}
  tokens:
    description: The o200k_base tokens of the tool list
    value: ${{ steps.check.outputs.tokens }}
  report:
    description: The path of the Markdown report
    value: ${{ steps.check.outputs.report || steps.gate.outputs.report }}
  sarif:
    description: The path of the gate's SARIF log
    value: ${{ steps.gate.outputs.sarif }}
  json:
    description: The path of the JSON report
    value: ${{ steps.check.outputs.json }}

runs:
  using: composite
  steps:
    - name: Build mcp-passport, unless it is on the PATH
      shell: bash
      run: command -v mcp-passport || cargo install --locked --path "$GITHUB_ACTION_PATH/toolkit/cli" --bin mcp-passport
    - name: Grade the server
      id: check
      if: ${{ inputs.mode != 'gate' }}
      shell: bash
      env:
        SERVER: ${{ inputs.server }}
        FAIL_UNDER: ${{ inputs.fail-under }}
        FAIL_ON_POISONING: ${{ inputs.fail-on-poisoning }}
        FUZZ: ${{ inputs.fuzz }}
        ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/check.sh"
    - name: Judge the configured servers
      id: gate
      if: ${{ inputs.mode == 'gate' }}
      shell: bash
      env:
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        CATALOG: ${{ inputs.catalog }}
        POLICY: ${{ inputs.policy }}
        FETCH: ${{ inputs.fetch }}
        ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/gate.sh"
    - name: Comment on the pull request
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request.number && (steps.check.outputs.report || steps.gate.outputs.report) }}
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        REPORT: ${{ steps.check.outputs.report || steps.gate.outputs.report }}
        SUBJECT: ${{ inputs.mode == 'gate' && 'gate' || 'report card' }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/comment.sh"
    - name: Send the findings to code scanning
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.gate.outputs.sarif }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.gate.outputs.sarif }}
        category: mcp-passport
