; src/query.rs says what the captures mean.

(import_declaration (identifier) @import (#any-of? @import "MCP" "SwiftMCP" "MCPServer"))

(call_expression . (simple_identifier) @constructor (#eq? @constructor "Server") (#set! needs import))
(attribute (user_type) @constructor (#eq? @constructor "MCPServer"))

((line_string_literal) @protocol (#eq? @protocol "\"tools/list\""))
(value_argument name: (_) @_key value: (line_string_literal) @request (#eq? @_key "method"))

; Tool(name: "...", description: "...")
(call_expression
  .
  [(simple_identifier) (navigation_expression)] @_callee
  (#any-of? @_callee "Tool" "MCP.Tool")
  (#set! needs import)) @tool

; @MCPTool(description: "...") func name()
(function_declaration
  (modifiers (attribute (user_type) @_attribute) @tool)
  name: (simple_identifier) @function
  (#eq? @_attribute "MCPTool"))
(attribute (simple_identifier) @key . (line_string_literal) @value) @record

(call_expression (call_suffix (value_arguments (value_argument name: (_) @key) @value))) @record

(property_declaration name: (_) @constant value: (line_string_literal) @value)
