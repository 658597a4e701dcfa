"""Makes flags of a pydantic model's fields, so that a setting is listed once."""

from argparse import SUPPRESS, Namespace, _ActionsContainer
from collections.abc import Collection
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel


def flags_from(
    model: type[BaseModel], group: _ActionsContainer, skip: Collection[str] = ()
) -> None:
    """The values stay text here, and the model checks and converts them."""
    for name, field in model.model_fields.items():
        if name not in skip:
            kinds = (field.annotation, *get_args(field.annotation))
            choices = [c for kind in kinds if get_origin(kind) is Literal for c in get_args(kind)]
            default = "" if field.default in (None, "") else f" (default: {field.default})"
            is_many = any(get_origin(kind) is tuple for kind in kinds)
            metavar = "N" if int in kinds else "NAME" if is_many else name.split("_")[-1].upper()
            group.add_argument(
                f"--{name.replace('_', '-')}",
                action="extend" if is_many else "store",
                nargs="+" if is_many else None,
                default=SUPPRESS,
                choices=choices or None,
                metavar=None if choices else metavar,
                help=f"{(field.description or '').removesuffix('.')}{default}.",
            )


def given(args: Namespace, model: type[BaseModel]) -> dict[str, Any]:
    """The fields of `model` that the user set by a flag."""
    return {name: value for name, value in vars(args).items() if name in model.model_fields}
