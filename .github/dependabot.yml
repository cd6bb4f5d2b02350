version: 2
# Samples and conformance servers pin old versions on purpose, so only the root is watched.
updates:
  - package-ecosystem: cargo
    directory: /
    schedule:
      interval: weekly
    groups:
      # Each family's crates must move together, and may change what the analyzer reports.
      parsers:
        patterns: ["oxc*", "*ruff*", "tree-sitter*"]
      compatible:
        update-types: [minor, patch]
  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: monthly
    groups:
      actions:
        patterns: ["*"]
