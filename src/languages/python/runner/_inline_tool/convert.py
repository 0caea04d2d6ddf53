"""The one JSON form of each Python type that has no native one. `docs/api.md` lists them."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


def convert(value: Any, refuse: Callable[[str], Exception]) -> object:
    kind = type(value).__name__
    if kind in ("NaTType", "NAType"):
        raise refuse(f"{value} has no JSON form; return None in its place")
    if is_a(value, "builtins", "set", "frozenset"):
        try:
            return sorted(value)
        except TypeError:
            return sorted(value, key=repr)
    if is_a(value, "datetime", "date", "time"):
        return value.isoformat()
    if is_a(value, "decimal", "Decimal") or is_a(value, "uuid", "UUID") or is_a(value, "numpy", "datetime64"):
        return str(value)
    if is_a(value, "pathlib", "PurePath"):
        return os.fspath(value)
    if is_a(value, "enum", "Enum"):
        return value.value
    if is_a(value, "numpy", "ndarray") and value.ndim > 0:
        return value.tolist() if value.dtype.kind in "biufU" else list(value)
    if is_a(value, "numpy", "ndarray", "generic") and value.dtype.kind in "biufU":
        item = value.item()
        if not is_a(item, "numpy", "generic"):
            return item
    if hasattr(value, "__dataclass_fields__") and not is_a(value, "builtins", "type"):
        return {field.name: getattr(value, field.name) for field in sys.modules["dataclasses"].fields(value)}
    if is_a(value, "_collections_abc", "Mapping"):
        return dict(value)
    if is_a(value, "_collections_abc", "MappingView") or is_a(value, "collections", "deque"):
        return list(value)
    if hasattr(value, "to_dict"):
        raise refuse(f"a {kind} has no one JSON form; return its to_dict()")
    raise refuse(f"a value of type {kind} has no JSON form")


def is_a(value: object, module: str, *names: str) -> bool:
    """A value of a module's type can exist only once that is imported, so this imports nothing."""
    return any(isinstance(value, getattr(sys.modules.get(module), name, ())) for name in names)
