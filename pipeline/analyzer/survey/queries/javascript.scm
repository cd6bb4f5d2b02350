; JavaScript and TypeScript. src/query.rs says what the captures mean.

([(import_statement source: (string) @import)
  (call_expression function: [(identifier) (import)] arguments: (arguments . (string) @import .))]
 (#match? @import "^.(@modelcontextprotocol/(sdk/)?server|(fast|lite|t|x)mcp.$|agents/mcp.$|mcp-(framework|handler|lite|use/server)|@[\\w-]+/mcp-(server|nest|adapter).$)"))

([(new_expression constructor: (identifier) @constructor)
  (new_expression constructor: (member_expression property: (_) @constructor))
  (call_expression function: (identifier) @constructor)
  (extends_clause value: (identifier) @constructor)]
 (#any-of? @constructor "McpServer" "MCPServer" "FastMCP" "McpAgent" "createMcpHandler" "Server")
 (#set! needs import))

([(string) (template_string)] @protocol (#match? @protocol "^.tools/list.$"))
(pair key: (_) @_key value: (_) @request (#match? @_key "^.?method.?$"))
(call_expression
  function: [(identifier) @_callee (member_expression property: (_) @_callee)]
  arguments: (arguments (string) @request)
  (#match? @_callee "(?i)^_?(send|call|post|invoke|log|debug)|(request|rpc)$"))

; server.tool("name", "description", ...) and server.registerTool("name", { description }, ...)
(call_expression
  function: (member_expression property: (_) @_method)
  arguments: (arguments . [(string) (template_string) (identifier) (member_expression)] @name . (_))
  (#any-of? @_method "tool" "registerTool" "addTool")) @tool
(call_expression
  function: (member_expression property: (_) @_method)
  arguments: (arguments . (_) . [(string) (template_string) (binary_expression)] @description)
  (#any-of? @_method "tool" "registerTool" "addTool")) @tool
(call_expression
  function: (member_expression property: (_) @_method)
  arguments: (arguments . (_) . (object (pair key: (_) @_key value: (_) @description)))
  (#any-of? @_method "tool" "registerTool" "addTool")
  (#eq? @_key "description")) @tool

; server.addTool({ name, description }) and @Tool({ name, description })
(call_expression
  function: (member_expression property: (_) @_method)
  arguments: (arguments . (object (pair key: (_) @key value: (_) @value)) @tool)
  (#any-of? @_method "tool" "registerTool" "addTool"))
(decorator
  (call_expression
    function: (identifier) @_decorator
    arguments: (arguments . (object (pair key: (_) @key value: (_) @value)) @tool))
  (#eq? @_decorator "Tool")
  (#set! needs import))

(object (pair key: (_) @key value: (_) @value) (#not-match? @key "_schema")) @record
(object (shorthand_property_identifier) @key @value) @record

(lexical_declaration
  "const"
  (variable_declarator name: (identifier) @constant value: [(string) (template_string)] @value))

; Middleware that can change an answer's body.
(assignment_expression
  left: (member_expression object: (_) @_owner property: (_) @_method) @rewriter
  right: [(function_expression) (arrow_function) (parenthesized_expression) (as_expression) (call_expression) (identifier)]
  (#any-of? @_method "json" "send" "end" "write")
  (#not-match? @_owner "^this$|exports$|std(out|err)$"))
([(arrow_function parameters: (formal_parameters (_) (_))) (function_expression parameters: (formal_parameters (_) (_))) (function_declaration parameters: (formal_parameters (_) (_)))] @rewriter
 (#match? @rewriter "(?s)await next\\(\\).*\\.(body|res)(\\.[\\w.\\[\\]]+)?(\\s*=[^=]|\\.(push|splice)\\()"))
([(string) (property_identifier)] @rewriter
 (#match? @rewriter "^.?(onSend|preSerialization|setReplySerializer|onPreResponse|onPostHandler).?$"))
