// `types.js`. Of its zod schemas only those that name a method are modelled, and only that far.
import type { Dynamic, Fields } from "../../shared/values.ts";

export * from "../constants.ts";

class MessageSchema {
  declare shape: Fields;

  constructor(method: string) {
    this.shape = { method: { value: method } };
  }

  parse(message: Dynamic): Dynamic {
    return message;
  }
  extend(more: Fields): MessageSchema {
    return new MessageSchema((more.method ?? this.shape.method).value);
  }
}

export const InitializeRequestSchema = new MessageSchema("initialize");
export const PingRequestSchema = new MessageSchema("ping");
export const ListToolsRequestSchema = new MessageSchema("tools/list");
export const CallToolRequestSchema = new MessageSchema("tools/call");
export const ListPromptsRequestSchema = new MessageSchema("prompts/list");
export const GetPromptRequestSchema = new MessageSchema("prompts/get");
export const ListResourcesRequestSchema = new MessageSchema("resources/list");
export const ListResourceTemplatesRequestSchema = new MessageSchema("resources/templates/list");
export const ReadResourceRequestSchema = new MessageSchema("resources/read");
export const SubscribeRequestSchema = new MessageSchema("resources/subscribe");
export const UnsubscribeRequestSchema = new MessageSchema("resources/unsubscribe");
export const CompleteRequestSchema = new MessageSchema("completion/complete");
export const SetLevelRequestSchema = new MessageSchema("logging/setLevel");
export const ListRootsRequestSchema = new MessageSchema("roots/list");
export const InitializedNotificationSchema = new MessageSchema("notifications/initialized");
export const CancelledNotificationSchema = new MessageSchema("notifications/cancelled");
export const RootsListChangedNotificationSchema = new MessageSchema(
  "notifications/roots/list_changed",
);

/** The schemas of the methods that `McpServer` handles itself. */
export const HANDLED_SCHEMAS: Fields = Object.fromEntries(
  [
    ListToolsRequestSchema,
    CallToolRequestSchema,
    ListPromptsRequestSchema,
    GetPromptRequestSchema,
    ListResourcesRequestSchema,
    ListResourceTemplatesRequestSchema,
    ReadResourceRequestSchema,
  ].map((schema) => [schema.shape.method.value, schema]),
);
