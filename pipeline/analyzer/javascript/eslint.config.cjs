// `cargo xtask check javascript-models` installs these, and puts them on NODE_PATH.
const javascript = require("@eslint/js");
const typescript = require("typescript-eslint");

module.exports = [
  javascript.configs.recommended,
  ...typescript.configs.recommended,
  { rules: { "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_" }] } },
];
