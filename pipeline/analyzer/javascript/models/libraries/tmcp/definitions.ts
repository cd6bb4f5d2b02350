import type { Fields } from "../shared/values.ts";

function define(options: Fields): Fields {
  return options;
}

export {
  define as definePrompt,
  define as defineResource,
  define as defineTemplate,
  define as defineTool,
};
