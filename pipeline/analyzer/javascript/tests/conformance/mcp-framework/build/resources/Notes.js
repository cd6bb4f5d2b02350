import { MCPResource } from "mcp-framework";

export default class Notes extends MCPResource {
  uri = "notes://all";
  name = "notes";
  mimeType = "text/plain";
  template = { uriTemplate: "notes://{id}", description: "One" };

  async read() { return []; }
}
