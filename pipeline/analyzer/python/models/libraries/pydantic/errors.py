class PydanticUserError(TypeError):
    pass


class PydanticSchemaGenerationError(PydanticUserError):
    pass


class PydanticInvalidForJsonSchema(PydanticUserError):
    pass
