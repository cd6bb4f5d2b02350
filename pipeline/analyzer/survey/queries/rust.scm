; src/query.rs says what the captures mean.

(use_declaration argument: (_) @import (#match? @import "^(\\w*mcp|rust_mcp_sdk)::(?s:.*)Server"))

(impl_item trait: (_) @constructor (#match? @constructor "\\bServerHandler(Core)?$"))
(call_expression function: (scoped_identifier) @constructor (#eq? @constructor "McpRouter::new"))

((string_literal) @protocol (#eq? @protocol "\"tools/list\""))
(token_tree (string_literal) @_key . (string_literal) @request (#eq? @_key "\"method\""))
(field_initializer
  field: (_) @_key
  value: [(string_literal) @request (call_expression function: (_ (string_literal) @request))]
  (#eq? @_key "method"))
(call_expression
  function: [(identifier) @_callee (field_expression field: (_) @_callee)]
  arguments: (arguments (string_literal) @request)
  (#match? @_callee "^(send|call|post|invoke)|(request|rpc)$"))

; #[tool(name = "...", description = "...")]
((attribute_item (attribute . (_) @_attribute) @tool)
 .
 [(attribute_item) (line_comment)]*
 .
 [(function_item name: (_) @function) (struct_item name: (_) @function)]
 (#match? @_attribute "^(\\w+::)*(mcp_)?tool$"))
(attribute
  .
  (_) @_attribute
  arguments: (token_tree (identifier) @key . "=" . (_) @value)
  (#match? @_attribute "^(\\w+::)*(mcp_)?tool$")) @tool

; Tool::new("name", "description", ...) and ToolBuilder::new("name")
(call_expression
  function: (scoped_identifier) @_callee
  arguments: (arguments . (_) @name . (_)? @description)
  (#match? @_callee "\\bTool(Builder)?::new$")) @tool

(field_initializer_list (field_initializer field: (_) @key value: (_) @value)) @record
(field_initializer_list (shorthand_field_initializer) @key @value) @record
; json!({ "name": "...", "inputSchema": ... })
(token_tree (string_literal) @key . ":" . (_) @value) @record

(const_item name: (_) @constant value: (_) @value)

; Middleware that can change an answer's body.
([(identifier) (field_identifier)] @rewriter (#match? @rewriter "^map_(response|response_body|body)$"))
((function_item parameters: (_) @_parameters) @rewriter
 (#match? @_parameters "\\bNext\\b")
 (#match? @rewriter "(?s)\\.(run|call)\\(.*\\.(into_body|into_parts|body_mut)\\("))
