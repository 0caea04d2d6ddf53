"""Writes a value as JSON, or says where it has no exact JSON form."""

from __future__ import annotations

from _json import encode_basestring as quote

from . import import_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_BYTES = 16 << 20
MAX_DEPTH = 200
LARGEST_EXACT = 2**53
LONG_CHARS = 1000
binascii: Any = None


class Unusable(Exception):
    """Something that the host reports under its own code, and not as the tool's exception."""

    def __init__(self, kind: str, message: str = "") -> None:
        super().__init__(message or f"it is over the limit of {kind}")
        self.kind = kind


def encode(root: object, subject: str, bytes_paths: list[str] | None = None) -> str:
    """With `bytes_paths`, bytes are written as base64, and the path to each is added there as JSON."""
    path: list[object] = []
    json_path: list[object] = []
    ancestors: set[int] = set()
    room = MAX_BYTES
    # Long parts that have come up once, and the text of those that came up again: a small graph can unfold hugely.
    repeated: dict[int, tuple[object, str]] = {}

    def refuse(problem: str) -> Unusable:
        steps = (f".{step}" if isinstance(step, str) and step.isidentifier() else f"[{step!r}]" for step in path)
        return Unusable("form", f"{subject}{''.join(steps)}: {problem}")

    def write(value: Any, is_key: bool = False) -> str:
        nonlocal room
        if value is None or isinstance(value, bool):
            text = "null" if value is None else "true" if value else "false"
        elif isinstance(value, str):
            text = quote(value[: room + 1])
        elif isinstance(value, int):
            if abs(value) > LARGEST_EXACT:
                raise refuse("an integer beyond 2^53 would lose digits in JavaScript; return it as a string")
            text = int.__repr__(value)
        elif isinstance(value, float):
            text = float.__repr__(value)
            if text in ("nan", "inf", "-inf"):
                raise refuse(f"{text.replace('nan', 'NaN')} has no JSON form; return None in its place")
        elif bytes_paths is not None and not is_key and isinstance(value, (bytes, bytearray, memoryview)):
            bytes_paths.append(f"[{','.join(map(str, json_path))}]")
            room -= len(bytes_paths[-1]) + 1
            if memoryview(value).nbytes > room:
                raise Unusable("size")
            text = '"%s"' % load_base64().b2a_base64(bytes(value), newline=False).decode()
        else:
            return write_compound(value, is_key)
        room -= len(text) + 1
        if room < -1:
            raise Unusable("size")
        return text

    def write_compound(value: Any, is_key: bool) -> str:
        nonlocal room
        if not isinstance(value, (dict, list, tuple)):
            from .convert import convert

            return write(convert(value, refuse), is_key)
        compound: Any = value
        if id(compound) in ancestors:
            raise refuse("is cyclic (a circular reference to an object that holds it)")
        if len(ancestors) >= MAX_DEPTH:
            raise Unusable("depth")
        text = repeated.get(id(compound), (None, ""))[1]
        room -= len(text) or 2
        if room < -1:
            raise Unusable("size")
        if not text:
            found = len(bytes_paths or ())
            text = write_parts(compound)
            if len(text) > LONG_CHARS and found == len(bytes_paths or ()):
                repeated[id(compound)] = (compound, text if id(compound) in repeated else "")
        return text

    def write_parts(compound: Any) -> str:
        ancestors.add(id(compound))
        is_object = isinstance(compound, dict)
        parts: dict[object, str] = {}
        for key, item in compound.items() if is_object else enumerate(compound):
            path.append(key)
            name: Any = write(key, True) if is_object else key
            if is_object and name[0] != '"':
                if name[0] in "[{":
                    raise refuse("a key must be a string or a number")
                name = f'"{name}"'
            if name in parts:
                raise refuse("two keys have this JSON form")
            json_path.append(name)
            parts[name] = f"{name}:{write(item)}" if is_object else write(item)
            json_path.pop()
            path.pop()
        ancestors.remove(id(compound))
        return ("{%s}" if is_object else "[%s]") % ",".join(parts.values())

    text = write(root)
    whole = ",".join([text, *(bytes_paths or ())])
    if len(whole) > MAX_BYTES // 6 and len(whole.encode("utf-8", "backslashreplace")) > MAX_BYTES:
        raise Unusable("size")
    return text


def load_base64() -> Any:
    global binascii
    binascii = binascii or import_own("binascii")
    return binascii
