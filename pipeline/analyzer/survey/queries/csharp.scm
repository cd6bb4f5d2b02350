; src/query.rs says what the captures mean.

(using_directive (qualified_name) @import (#eq? @import "ModelContextProtocol.Server"))

(invocation_expression
  function: (member_access_expression name: (_) @constructor)
  (#eq? @constructor "AddMcpServer"))
(invocation_expression
  function: (member_access_expression expression: (identifier) @constructor name: (_) @_method)
  (#any-of? @constructor "McpServer" "McpServerFactory")
  (#eq? @_method "Create"))

((string_literal) @protocol (#eq? @protocol "\"tools/list\""))
([(assignment_expression left: (_) @_key right: (string_literal) @request)
  (anonymous_object_creation_expression (identifier) @_key . (string_literal) @request)]
 (#match? @_key "^\\W*[mM]ethod\\W*$"))
(invocation_expression
  function: [(identifier) @_callee (member_access_expression name: (_) @_callee)]
  arguments: (argument_list (argument (string_literal) @request))
  (#match? @_callee "^(Send|Call|Post|Invoke|Log)|(Request|Rpc)(Async)?$"))

; [McpServerTool(Name = "..."), Description("...")]
(method_declaration
  (attribute_list (attribute name: (_) @_attribute))
  name: (_) @function
  (#match? @_attribute "\\bMcpServerTool(Attribute)?$")
  (#set! case snake)) @tool
(method_declaration
  (attribute_list
    (attribute
      name: (_) @_attribute
      (attribute_argument_list (attribute_argument name: (_) @key) @value)))
  (#match? @_attribute "\\bMcpServerTool(Attribute)?$")) @tool
(method_declaration
  (attribute_list (attribute name: (_) @key (attribute_argument_list . (_) @value)))) @record

; A kernel's function serves chat clients too.
(method_declaration
  (attribute_list (attribute name: (_) @_attribute (attribute_argument_list . (_) @name)?))
  name: (_) @function
  (#eq? @_attribute "KernelFunction")
  (#set! needs import)
  (#set! otherwise chat)) @tool

; Azure Functions: [McpToolTrigger("name", "description")]
(attribute
  name: (_) @_attribute
  (attribute_argument_list . (_) @name . (_)? @description)
  (#eq? @_attribute "McpToolTrigger")) @tool

(anonymous_object_creation_expression (identifier) @key . "=" . (_) @value) @record
(initializer_expression (assignment_expression left: (_) @key right: (_) @value)) @record
(argument_list (argument name: (_) @key) @value) @record

(field_declaration (variable_declaration (variable_declarator name: (_) @constant (_) @value)))

; Middleware that can change an answer's body.
(assignment_expression left: (_) @rewriter (#match? @rewriter "Response\\.Body$"))
((identifier) @rewriter
 (#match? @rewriter "^(I(Async)?ResultFilter|ResultFilterAttribute|AddEndpointFilter|OnActionExecuted)$"))
