/** Tracing changes no listing. */
export function wrapMcpServerWithSentry<Server>(server: Server): Server {
  return server;
}
