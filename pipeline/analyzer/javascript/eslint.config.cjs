// Run through .ci/checks/javascript-models.sh, which installs these and puts them on NODE_PATH.
const javascript = require("@eslint/js");
const typescript = require("typescript-eslint");

module.exports = [
  javascript.configs.recommended,
  ...typescript.configs.recommended,
  { rules: { "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_" }] } },
];
