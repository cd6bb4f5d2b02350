- id: mcp-passport-check
  name: Grade the MCP server's tools
  description: Grades the server from its source, without starting it. Needs mcp-passport on the PATH.
  entry: mcp-passport check
  args: [., --fail-under, "70", --fail-on-poisoning]
  language: system
  pass_filenames: false
- id: mcp-passport-gate
  name: Hold the MCP configs against the policy
  description: Gives each configured server a verdict, and starts none. Needs mcp-passport on the PATH.
  entry: mcp-passport scan --no-auto --format summary
  args: [--since, HEAD, --fetch]
  language: system
  files: (?i)mcp|settings\.jsonc?$|config\.(toml|ya?ml)$|opencode|kilo|devcontainer|\.code-workspace$|\.npmrc$|/agents/
  pass_filenames: false
