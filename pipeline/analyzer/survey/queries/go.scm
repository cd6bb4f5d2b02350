; src/query.rs says what the captures mean.

(import_spec
  path: (_) @import
  (#match? @import "(mcp-go/server|/mcp-golang|go-mcp/server|trpc-mcp-go).$"))

(call_expression
  function: (selector_expression) @constructor
  (#match? @constructor "\\.NewMCPServer$|^(mcp|mcp_?golang|mcpsdk|sdk)\\.NewServer$"))

((interpreted_string_literal) @protocol (#eq? @protocol "\"tools/list\""))
(keyed_element key: (_) @_key value: (_ (_) @request) (#match? @_key "^.?[mM]ethod.?$"))
(call_expression
  function: [(identifier) @_callee (selector_expression field: (_) @_callee)]
  arguments: (argument_list (interpreted_string_literal) @request)
  (#match? @_callee "(?i)^(send|call|post|invoke|log|debug)|(request|rpc)$"))

; mcp.NewTool("name", mcp.WithDescription("..."))
(call_expression
  function: (selector_expression) @_callee
  arguments: (argument_list . (_) @name)
  (#match? @_callee "^(\\w*mcp\\w*|protocol)\\.NewTool(WithRawSchema)?$")) @tool
(call_expression
  arguments: (argument_list
    (call_expression
      function: (selector_expression field: (_) @_option)
      arguments: (argument_list . (_) @description)))
  (#eq? @_option "WithDescription")) @record
(call_expression
  function: (selector_expression field: (_) @_callee)
  arguments: (argument_list . (_) @name . (_) @description . (_) .)
  (#any-of? @_callee "RegisterTool" "NewToolWithRawSchema")) @tool

; mcp.Tool{Name: ...}
(composite_literal
  type: (qualified_type) @_type
  body: (literal_value (keyed_element)) @tool
  (#match? @_type "^(\\w*mcp\\w*|sdk)\\.Tool$"))

(literal_value (keyed_element key: (_) @key value: (_) @value)) @record

(const_spec name: (_) @constant value: (expression_list . (_) @value .))

; Middleware that can change an answer's body.
(source_file
  (type_declaration) @_wrapper
  (method_declaration name: (_) @rewriter)
  (#match? @_wrapper "ResponseWriter\\s")
  (#eq? @rewriter "Write"))
(call_expression
  function: (selector_expression) @rewriter
  (#match? @rewriter "^httptest\\.NewRecorder$|Response\\(\\)\\.SetBody"))
