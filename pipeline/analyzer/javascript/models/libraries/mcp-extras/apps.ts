// `@modelcontextprotocol/ext-apps/server`: tools and resources that come with a user interface.
import type { Dynamic, Fields } from "../shared/values.ts";

export const RESOURCE_URI_META_KEY = "ui/resourceUri";
export const RESOURCE_MIME_TYPE = "text/html;profile=mcp-app";
export const EXTENSION_ID = "io.modelcontextprotocol/ui";

/** The address of the interface is listed under both of its keys. */
export function registerAppTool(
  server: Dynamic,
  name: string,
  config: Fields,
  handler: Dynamic,
): Dynamic {
  const _meta = { ...config._meta };
  if (_meta.ui?.resourceUri) _meta[RESOURCE_URI_META_KEY] ??= _meta.ui.resourceUri;
  else if (_meta[RESOURCE_URI_META_KEY])
    _meta.ui = { ..._meta.ui, resourceUri: _meta[RESOURCE_URI_META_KEY] };
  return server.registerTool(name, { ...config, _meta }, handler);
}

export function registerAppResource(
  server: Dynamic,
  name: string,
  uri: string,
  config: Fields,
  read: Dynamic,
): Dynamic {
  return server.registerResource(name, uri, { mimeType: RESOURCE_MIME_TYPE, ...config }, read);
}

export function getUiCapability(capabilities: Dynamic): Dynamic {
  return capabilities?.extensions?.[EXTENSION_ID];
}
