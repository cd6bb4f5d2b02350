"""The parser acts on these; importing them does nothing."""

annotations = absolute_import = division = print_function = unicode_literals = None
