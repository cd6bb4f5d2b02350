; src/query.rs says what the captures mean.

(import_declaration
  (scoped_identifier) @import
  (#match? @import "^(io\\.modelcontextprotocol\\.(server|spec)|io\\.(quarkiverse|micronaut)\\.mcp|org\\.springaicommunity\\.mcp|org\\.springframework\\.ai\\.mcp\\.(annotation|server))"))

(method_invocation
  object: (identifier) @constructor
  name: (_) @_method
  (#eq? @constructor "McpServer")
  (#any-of? @_method "sync" "async" "using"))

((string_literal) @protocol (#eq? @protocol "\"tools/list\""))
(argument_list (string_literal) @_key . (string_literal) @request (#eq? @_key "\"method\""))
(method_invocation
  name: (_) @_callee
  arguments: (argument_list (string_literal) @request)
  (#match? @_callee "(?i)^(send|call|post|invoke|log|debug|setMethod)|(request|rpc)$"))

; Spring's @Tool serves chat clients too.
(method_declaration
  (modifiers [(annotation name: (_) @_name) (marker_annotation name: (_) @_name)] @tool)
  name: (_) @function
  (#any-of? @_name "Tool" "McpTool")
  (#set! needs import)
  (#set! otherwise chat))
(annotation arguments: (_ (element_value_pair key: (_) @key value: (_) @value))) @record

; new Tool("name", "description", schema) and Tool.builder().name("name").description("...")
(object_creation_expression
  type: (_) @_type
  arguments: (argument_list . (_) @name)
  (#match? @_type "\\bTool$")
  (#set! needs import)) @tool
(object_creation_expression
  arguments: (argument_list . (_) . (string_literal) @description . (_) .)) @record
(method_invocation
  object: (method_invocation) @_builder
  name: (_) @key
  arguments: (argument_list . (_) @value .)
  (#match? @_builder "^(\\w+\\.)*Tool\\s*\\.builder\\(\\)$")
  (#set! needs import)) @tool
(method_invocation
  object: (method_invocation name: (_) @_before) @record
  name: (_) @key
  arguments: (argument_list . (_) @value .)
  (#eq? @_before "name"))

; Map.of("name", "...", "inputSchema", ...) and a block of put("name", "...")
(argument_list (string_literal) @key . (_) @value) @record

(field_declaration declarator: (variable_declarator name: (_) @constant value: (_) @value))

; Middleware that can change an answer's body.
((type_identifier) @rewriter
 (#match? @rewriter "^(ResponseBodyAdvice|(HttpServlet|ContentCaching)ResponseWrapper|ServerHttpResponseDecorator|ContainerResponseFilter|transformBody)$"))
