; src/query.rs says what the captures mean.

([(import_from_statement module_name: (dotted_name) @import)
  (import_statement name: (dotted_name) @import)
  (aliased_import name: (dotted_name) @import)]
 (#match? @import "^(mcp\\.server|fastmcp($|\\.server)|fastapi_mcp)"))
(import_from_statement
  module_name: (dotted_name) @import
  name: (dotted_name) @_name
  (#eq? @import "mcp")
  (#any-of? @_name "server" "Server" "FastMCP" "stdio_server"))

(call
  function: [(identifier) (attribute)] @constructor
  (#match? @constructor "^([\\w.]+\\.)?(FastMCP(\\.from_\\w+)?|FastApiMCP|MCPServer|Server)$")
  (#set! needs import))
(keyword_argument name: (_) @constructor value: (true) (#eq? @constructor "mcp_server"))

((string) @protocol (#match? @protocol "^.tools/list.$"))
(pair key: (string) @_key value: (string) @request (#match? @_key "^.method.$"))
(keyword_argument name: (_) @_key value: (string) @request (#eq? @_key "method"))
(call
  function: [(identifier) @_callee (attribute attribute: (_) @_callee)]
  arguments: (argument_list (string) @request)
  (#match? @_callee "(?i)^_?(send|call|post|invoke|log|debug)|(request|rpc)$"))

; @server.tool and @server.tool(...)
(decorated_definition
  (decorator
    [(attribute attribute: (_) @_method) (call function: (attribute attribute: (_) @_method))]) @tool
  definition: (function_definition
    name: (_) @function
    body: (block . (expression_statement (string) @comment)?))
  (#eq? @_method "tool"))
(decorator
  (call
    function: (attribute attribute: (_) @_method)
    arguments: (argument_list (keyword_argument name: (_) @key value: (_) @value)))
  (#eq? @_method "tool")) @tool
(decorator
  (call
    function: (attribute attribute: (_) @_method)
    arguments: (argument_list . [(string) (identifier) (attribute)] @name))
  (#eq? @_method "tool")) @tool

; server.add_tool(function, name=...) and Tool(name=..., inputSchema=...)
(call
  function: (attribute attribute: (_) @_method)
  (#eq? @_method "add_tool")
  (#set! needs import)) @tool
(call
  function: [(identifier) @_callee (attribute attribute: (_) @_callee)]
  arguments: (argument_list (keyword_argument name: (_) @_key))
  (#eq? @_callee "Tool")
  (#any-of? @_key "inputSchema" "input_schema")) @tool

(call arguments: (argument_list (keyword_argument name: (_) @key value: (_) @value))) @record
(dictionary (pair key: (string) @key value: (_) @value) (#not-match? @key "_schema")) @record

(module (expression_statement (assignment left: (identifier) @constant right: (_) @value)))

; Middleware that can change an answer's body.
(attribute attribute: (_) @rewriter (#eq? @rewriter "body_iterator"))
(comparison_operator (string) @rewriter (#match? @rewriter "^.http\\.response\\.body.$"))
((decorated_definition (decorator) @_decorator) @rewriter
 (#match? @_decorator "after_request|middleware")
 (#match? @rewriter "\\.set_data\\(|\\.get_(data|json)\\(|\\.(body|data|text)\\s*=[^=]"))
