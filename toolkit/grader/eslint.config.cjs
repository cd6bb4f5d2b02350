const js = require("@eslint/js");

module.exports = [
  js.configs.recommended,
  // The type checker knows which names exist, in the browser and across these scripts.
  { languageOptions: { sourceType: "script" }, rules: { "no-undef": "off" } },
];
