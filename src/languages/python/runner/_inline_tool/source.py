"""Runs a file as a script that may also `return` and `await` at its top level.

Wrapping the code in a function would change `global`, `import *` and pickling. So it is wrapped in a loop that runs
once, and each top-level `return` stores its value and breaks out. `finally` and `with` see an ordinary exit.
"""

from __future__ import annotations

import _ast

from . import OwnImports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

TAKES_ANY_ARGUMENTS, IS_COROUTINE = 0x04, 0x80
RETURNED = "__returned__"
SCOPES = (_ast.FunctionDef, _ast.AsyncFunctionDef, _ast.ClassDef)
LOOPS = (_ast.For, _ast.AsyncFor, _ast.While)


def execute(job: dict[str, Any], names: dict[str, Any], wait: Callable[[Any], object] | None = None) -> object:
    path = job["file"]
    with open(job.get("cleanedFile") or path, "rb") as file:
        data = file.read()
    text = data if job["isScript"] else data.decode()
    flags = _ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    tree: Any = text
    shows = "display" in job and not job.get("entry")
    if shows or b"return" in data:
        tree = compile(text, path, "exec", flags | _ast.PyCF_ONLY_AST, dont_inherit=True)
        if shows:
            show_last(tree, data)
        allow_return(tree)
    code = compile(tree, path, "exec", flags, dont_inherit=True)
    names["__file__"] = path
    names.pop(RETURNED, None)
    outcome = eval(code, names)
    if code.co_flags & IS_COROUTINE:
        (wait or wait_for)(outcome)
    return (names.pop(RETURNED, None) or (None,))[0]


def wait_for(awaitable: Any) -> object:
    with OwnImports():
        import asyncio

    async def wait() -> object:
        return await awaitable

    return asyncio.run(wait())


def show_last(module: Any, data: bytes) -> None:
    """As in a notebook, a semicolon after it keeps it quiet."""
    last: Any = module.body[-1] if module.body else None
    if type(last) is not _ast.Expr:
        return
    at: Any = last
    if not data.splitlines()[at.end_lineno - 1][at.end_col_offset :].lstrip().startswith(b";"):
        show = make("Name", at, id="__show__", ctx=_ast.Load())
        at.value = make("Call", at, func=show, args=[at.value], keywords=[])


def allow_return(module: Any) -> None:
    body = module.body
    start = 0
    while start < len(body) and must_lead(body[start], start):
        start += 1
    rest = body[start:]
    if rewrite(rest):
        at = rest[0]
        loop = make("While", at, test=make("Constant", at, value=True), body=[*rest, make("Break", at)], orelse=[])
        body[start:] = [store(at, []), loop]


def must_lead(node: Any, index: int) -> bool:
    is_docstring = index == 0 and type(node) is _ast.Expr and type(node.value) is _ast.Constant
    return is_docstring or (type(node) is _ast.ImportFrom and node.module == "__future__")


def rewrite(block: list[Any]) -> bool:
    """Returns whether the block held a `return`."""
    found = False
    for index in reversed(range(len(block))):
        node: Any = block[index]
        if type(node) is _ast.Return:
            block[index : index + 1] = [
                store(node, [node.value or make("Constant", node, value=None)]),
                make("Break", node),
            ]
            found = True
        elif type(node) not in SCOPES:
            inner = (getattr(node, field, []) for field in ("body", "orelse", "finalbody", "handlers", "cases"))
            if sum(map(rewrite, inner)):
                found = True
                if type(node) in LOOPS:
                    test = make("Name", node, id=RETURNED, ctx=_ast.Load())
                    block.insert(index + 1, make("If", node, test=test, body=[make("Break", node)], orelse=[]))
    return found


def store(at: Any, items: list[Any]) -> Any:
    target = make("Name", at, id=RETURNED, ctx=_ast.Store())
    return make("Assign", at, targets=[target], value=make("Tuple", at, elts=items, ctx=_ast.Load()))


def make(kind: str, at: Any, **fields: object) -> Any:
    place = {name: getattr(at, name) for name in ("lineno", "col_offset", "end_lineno", "end_col_offset")}
    return getattr(_ast, kind)(**fields, **place)
