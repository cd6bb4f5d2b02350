; src/query.rs says what the captures mean.

(import
  (qualified_identifier) @import
  (#match? @import "^(io\\.modelcontextprotocol\\.(kotlin\\.sdk\\.)?server|io\\.(quarkiverse|micronaut)\\.mcp|org\\.springaicommunity\\.mcp|org\\.springframework\\.ai\\.mcp\\.(annotation|server))"))

(call_expression
  .
  (_) @constructor
  (#any-of? @constructor "ServerOptions" "McpServer.sync" "McpServer.async")
  (#set! needs import))

((string_literal) @protocol (#eq? @protocol "\"tools/list\""))
([(value_argument . (_) @_key . (string_literal) @request)
  (infix_expression . (_) @_key (string_literal) @request .)
  (value_arguments (value_argument) @_key . (value_argument (string_literal) @request))]
 (#match? @_key "^.?method.?$"))

; Spring's @Tool serves chat clients too.
(function_declaration
  (modifiers (annotation [(user_type) @_name (constructor_invocation (user_type) @_name)] @tool))
  name: (_) @function
  (#any-of? @_name "Tool" "McpTool")
  (#set! needs import)
  (#set! otherwise chat))

; addTool(name = "...", description = "...") and addTool("name", "description")
(call_expression
  .
  [(identifier) @_callee (navigation_expression (identifier) @_callee .)]
  (value_arguments) @_arguments
  (#eq? @_callee "addTool")) @tool
(call_expression
  .
  [(identifier) @_callee (navigation_expression (identifier) @_callee .)]
  (value_arguments . (value_argument . (_) @name .) . (value_argument . (_) @description .)?)
  (#eq? @_callee "addTool")) @tool

([(call_expression (value_arguments (value_argument . (identifier) @key . (_) @value)))
  (constructor_invocation (value_arguments (value_argument . (identifier) @key . (_) @value)))
  (call_expression
    (value_arguments (value_argument (infix_expression . (string_literal) @key (_) @value .))))]
 @record)

(property_declaration (variable_declaration . (identifier) @constant) . (string_literal) @value)

; Middleware that can change an answer's body.
([(user_type (identifier) @rewriter) (call_expression . (identifier) @rewriter)]
 (#match? @rewriter "^(ResponseBodyAdvice|(HttpServlet|ContentCaching)ResponseWrapper|ServerHttpResponseDecorator|ContainerResponseFilter|transformBody)$"))
