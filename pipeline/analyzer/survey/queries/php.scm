; src/query.rs says what the captures mean.

(namespace_use_clause
  (qualified_name) @import
  (#match? @import "^(Laravel\\\\Mcp|PhpMcp|Mcp\\\\(Server|Capability))"))

(scoped_call_expression
  scope: (_) @constructor
  name: (_) @_method
  (#eq? @constructor "Server")
  (#any-of? @_method "make" "builder")
  (#set! needs import))

([(string) (encapsed_string)] @protocol (#match? @protocol "^.tools/list.$"))
(array_element_initializer . (_) @_key . (_) @request (#match? @_key "^.method.$"))

; #[McpTool(name: '...', description: '...')], with the comment before it
([(method_declaration attributes: (_ (_ (attribute . (_) @_attribute))) name: (_) @function)
  (class_declaration attributes: (_ (_ (attribute . (_) @_attribute))) name: (_) @function)]
 @tool
 (#eq? @_attribute "McpTool"))
((comment) @comment . [(method_declaration) (class_declaration)] @record)
(_
  attributes: (_ (_ (attribute . (_) @_attribute (arguments (argument name: (_) @key) @value))))
  (#eq? @_attribute "McpTool")) @record
(_
  attributes: (_ (_ (attribute . (_) @_attribute (arguments . (argument !name) @name))))
  (#eq? @_attribute "McpTool")) @record

; Laravel: a class with properties, methods or attributes for its name and description
(class_declaration
  name: (_) @function
  (base_clause (_) @_base)
  (#eq? @_base "Tool")
  (#set! case kebab)
  (#set! needs import)) @tool
(class_declaration
  body: (_ (property_declaration (property_element name: (_) @key default_value: (_) @value))))
@record
(class_declaration
  body: (_ (method_declaration name: (_) @key body: (_ . (return_statement (_) @value))))) @record
(class_declaration attributes: (_ (_ (attribute . (_) @key (arguments . (_) @value))))) @record

; ->addTool($handler, name: '...'), ->withTool($handler, 'name') and ->tool('name', 'description')
(member_call_expression
  name: (_) @_method
  arguments: (arguments
    .
    (_)
    .
    [(argument name: (_)) (argument !name) @name]
    .
    (argument !name)? @description) @tool
  (#any-of? @_method "addTool" "withTool")
  (#set! needs import))
([(member_call_expression
    name: (_) @_method
    arguments: (arguments . (argument !name) @name . (argument !name)? @description) @tool)
  (scoped_call_expression name: (_) @_method arguments: (arguments . (argument !name) @name) @tool)]
 (#eq? @_method "tool")
 (#set! needs import))

(arguments (argument name: (_) @key) @value) @record
(array_creation_expression (array_element_initializer . (_) @key . (_) @value)) @record

(const_element . (name) @constant . (_) @value)
