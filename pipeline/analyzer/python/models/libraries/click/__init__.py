"""click: reads the command line and the environment, and calls the command's function."""

from .core import Argument, Command, Context, Group, Option, Parameter, get_current_context
from .decorators import (
    argument,
    command,
    group,
    help_option,
    make_pass_decorator,
    option,
    pass_context,
    pass_obj,
    version_option,
)
from .exceptions import (
    Abort,
    BadOptionUsage,
    BadParameter,
    ClickException,
    MissingParameter,
    UsageError,
)
from .types import BOOL, FLOAT, INT, STRING, Choice, FloatRange, IntRange, ParamType, Path
