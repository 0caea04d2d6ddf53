"""Shows objects to the host as a notebook would. It imports no library that the tool has not."""

from __future__ import annotations

import binascii
import builtins
import io
import sys

from . import channel, values
from .adapt import when_imported
from .convert import is_a

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMS = ("png", "jpeg", "svg", "html", "markdown")
PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")
TABLE = {"max_rows": 20, "max_cols": 20, "max_colwidth": 60, "show_dimensions": True}

# The running call's, if it collects displays.
caps: dict[str, int] | None = None
count = 0
# The figures that the call has shown itself, which its end does not show again unless they have changed.
shown: list[object] = []


def begin(given: dict[str, int]) -> None:
    global caps, count
    caps, count = given, 0
    builtins.__dict__.update(display=display, __show__=show_last)


def end(shows_figures: bool) -> None:
    global caps
    try:
        if shows_figures:
            show_figures()
    finally:
        caps = None
        shown.clear()
        if "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].close("all")


def display(*objects: object, **_: object) -> None:
    global count
    for each in objects:
        if caps is None:
            print(each)
        # One more than is kept tells the host that there were more.
        elif (count := count + 1) <= caps["count"] + 1:
            try:
                forms, has_failed = describe(each), False
            except Exception as error:
                forms, has_failed = {"text": f"<{type(each).__name__}: {type(error).__name__}: {error}>"}, True
            send(forms, caps, has_failed)


def show_last(value: Any) -> None:
    """What a plotting function returns says nothing that its figure does not."""
    if value is not None and (is_a(value, "matplotlib.figure", "Figure") or not is_drawn(value)):
        display(value)


def is_drawn(value: Any, depth: int = 3) -> bool:
    if is_a(value, "pandas", "Series"):
        value = value.iloc[:1].tolist()
    elif is_a(value, "numpy", "ndarray"):
        value = list(value.flat[:1])
    if type(value) in (list, tuple, dict):
        parts = zip(range(3), value.values() if type(value) is dict else value)
        return depth > 0 and any(is_drawn(part, depth - 1) for _, part in parts)
    is_artist = is_a(value, "matplotlib.artist", "Artist") or is_a(value, "matplotlib.container", "Container")
    return is_artist or type(value).__module__ in ("matplotlib.colorbar", "seaborn.axisgrid", "seaborn.matrix")


def show_figures(*_: object, **__: object) -> None:
    pyplot: Any = sys.modules.get("matplotlib.pyplot")
    for number in pyplot.get_fignums() if pyplot and caps else ():
        figure = pyplot.figure(number)
        if len(figure.get_children()) > 1 and (figure.stale or figure not in shown):
            display(figure)
        pyplot.close(figure)


def describe(value: Any) -> dict[str, str]:
    if is_a(value, "matplotlib.figure", "Figure"):
        shown.append(value)
        picture = io.BytesIO()
        value.savefig(picture, format="png", bbox_inches="tight")
        value.stale = False
        return {"text": repr(value), "png": encode(picture.getvalue())}
    if is_a(value, "PIL.Image", "Image"):
        picture = io.BytesIO()
        (value if value.mode in PNG_MODES else value.convert("RGBA")).save(picture, "PNG")
        return {"text": f"<Image {value.mode} {value.width}x{value.height}>", "png": encode(picture.getvalue())}
    forms = {"text": value.to_string(**TABLE) if is_a(value, "pandas", "DataFrame") else repr(value)}
    for name in FORMS:
        try:
            form = getattr(type(value), f"_repr_{name}_")(value)
            # The second of a pair is about the first.
            form = form[0] if isinstance(form, tuple) else form
            if form is not None and name in ("png", "jpeg"):
                forms[name] = encode(binascii.a2b_base64(form) if isinstance(form, str) else form)
            elif isinstance(form, (str, bytes)):
                forms[name] = form if isinstance(form, str) else form.decode()
        except Exception:
            continue
    return forms


def encode(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()


def send(forms: dict[str, str], caps: dict[str, int], has_failed: bool) -> None:
    text, half = forms.pop("text"), caps["textChars"] // 2
    is_cut = len(text) > 2 * half
    if is_cut:
        text = f"{text[:half]}[... {len(text) - 2 * half} characters left out ...]{text[-half:]}"
    fields, room = [f'"text":{values.quote(text)}'], caps["formBytes"]
    for name, form in forms.items():
        field = f'"{name}":{values.quote(form[: room + 1])}'
        size = len(field.encode("utf-8", "backslashreplace"))
        is_cut |= size > room
        if size <= room:
            fields.append(field)
            room -= size
    flags = f'"isCut":{values.encode(is_cut, "")},"hasFailed":{values.encode(has_failed, "")}'
    channel.send('{"type":"display","display":{%s},%s}' % (",".join(fields), flags))


def show_self(value: object, *_: object, **__: object) -> None:
    display(value)


# Not by a backend of ours, since much code chooses one itself, and a child process would inherit its name.
when_imported("matplotlib.pyplot", lambda pyplot: setattr(pyplot, "show", show_figures))
when_imported("matplotlib.figure", lambda module: setattr(module.Figure, "show", show_self))
when_imported("PIL.Image", lambda module: setattr(module.Image, "show", show_self))
when_imported("IPython.display", lambda module: setattr(module, "display", display))
when_imported("IPython.core.display", lambda module: setattr(module, "display", display))
