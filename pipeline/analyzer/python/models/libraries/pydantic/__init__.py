"""pydantic 2: JSON schemas, and enough validation to build the objects that a server builds at \
start-up."""

import _host
from pydantic_core import ValidationError

from . import dataclasses
from .aliases import AliasChoices, AliasGenerator, AliasPath
from .config import ConfigDict, Extra, with_config
from .errors import PydanticInvalidForJsonSchema, PydanticSchemaGenerationError, PydanticUserError
from .fields import Field, PrivateAttr, computed_field
from .functional_serializers import (
    PlainSerializer,
    SerializeAsAny,
    WrapSerializer,
    field_serializer,
    model_serializer,
)
from .functional_validators import (
    AfterValidator,
    BeforeValidator,
    PlainValidator,
    SkipValidation,
    ValidationInfo,
    WrapValidator,
    field_validator,
    model_validator,
    root_validator,
    validate_call,
    validator,
)
from .json_schema import WithJsonSchema
from .main import BaseModel, RootModel, create_model
from .networks import (
    AmqpDsn,
    AnyHttpUrl,
    AnyUrl,
    AnyWebsocketUrl,
    ClickHouseDsn,
    EmailStr,
    FileUrl,
    FtpUrl,
    HttpUrl,
    IPvAnyAddress,
    IPvAnyInterface,
    IPvAnyNetwork,
    KafkaDsn,
    MariaDBDsn,
    MongoDsn,
    MySQLDsn,
    NameEmail,
    NatsDsn,
    PostgresDsn,
    RedisDsn,
    WebsocketUrl,
)
from .type_adapter import TypeAdapter
from .types import (
    UUID1,
    UUID4,
    UUID5,
    AwareDatetime,
    Base64Bytes,
    Base64Str,
    DirectoryPath,
    Discriminator,
    FilePath,
    FiniteFloat,
    FutureDate,
    FutureDatetime,
    JsonValue,
    NaiveDatetime,
    NegativeFloat,
    NegativeInt,
    NewPath,
    NonNegativeFloat,
    NonNegativeInt,
    NonPositiveFloat,
    NonPositiveInt,
    PastDate,
    PastDatetime,
    PositiveFloat,
    PositiveInt,
    SecretBytes,
    SecretStr,
    Strict,
    StrictBool,
    StrictBytes,
    StrictFloat,
    StrictInt,
    StrictStr,
    StringConstraints,
    Tag,
    conbytes,
    condecimal,
    confloat,
    conint,
    conlist,
    conset,
    constr,
)

VERSION = __version__ = ".".join([str(part) for part in _host.version("pydantic")])
