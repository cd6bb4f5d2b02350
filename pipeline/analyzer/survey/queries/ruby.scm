; src/query.rs says what the captures mean.

(call
  method: (_) @_method
  arguments: (argument_list (string) @import)
  (#eq? @_method "require")
  (#match? @import "^.(fast_|action_)?mcp.$"))

(call
  receiver: (_) @constructor
  method: (_) @_method
  (#match? @constructor "^(::)?(MCP|FastMcp|ModelContextProtocol)(::Server)?$")
  (#any-of? @_method "new" "mount_in_rails"))

((string) @protocol (#match? @protocol "^.tools/list.$"))
(pair key: (_) @_key value: (string) @request (#match? @_key "^\\W?method\\W?$"))

; A class, with calls in its body for its name and description
(class
  name: [(constant) @function (scope_resolution name: (_) @function)]
  superclass: (superclass (_) @_base)
  (#match? @_base "^(::)?(MCP::Tool|ApplicationMCPTool)$")
  (#set! case snake)) @tool
(class
  name: [(constant) @function (scope_resolution name: (_) @function)]
  superclass: (superclass (_) @_base)
  (#match? @_base "^(::)?(FastMcp::Tool|ApplicationTool)$")
  (#not-eq? @function "ApplicationTool")) @tool
(class body: (_ (call !receiver method: (_) @key arguments: (_ . (_) @value)))) @record

; MCP::Tool.define(name: ...), server.define_tool(name: ...) and tool "name" do ... end
(call
  receiver: (_) @_receiver
  method: (_) @_method
  (#match? @_receiver "MCP::Tool$")
  (#eq? @_method "define")) @tool
(call method: (_) @_method (#eq? @_method "define_tool")) @tool
(call
  !receiver
  method: (_) @_method
  arguments: (_ . (string) @name)
  block: (_)
  (#eq? @_method "tool")
  (#set! needs import)) @tool
(call block: (_ body: (_ (call !receiver method: (_) @key arguments: (_ . (_) @value))))) @record

(call arguments: (argument_list (pair key: (_) @key value: (_) @value))) @record
(hash (pair key: (_) @key value: (_) @value)) @record

(assignment left: (constant) @constant right: (_) @value)
