// What a client other than the one that asked for the lists may tell a server.
import { attempt, unknown } from "passport:host";
import type { Dynamic } from "../types.ts";

const NOTIFICATIONS = ["notifications/initialized", "notifications/roots/list_changed"];

export function hearClient(server: Dynamic): void {
  const said = unknown("run_time_input", "depends on the client");
  server._clientCapabilities = said;
  server._clientVersion = said;
  for (const method of NOTIFICATIONS)
    attempt(() => server._notificationHandlers.get(method)?.({ method }));
}
