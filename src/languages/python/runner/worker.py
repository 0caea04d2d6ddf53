"""Stands in for the tool's file in a worker that `multiprocessing` spawned."""


def load_tool(names: "dict[str, object]") -> None:
    import ast
    import os
    import sys

    sys.path.insert(0, os.path.dirname(__file__))
    from _inline_tool import run, source

    del sys.path[0]
    job = ast.literal_eval(os.environ["INLINE_TOOL_JOB"])
    run.provide({**job, "functions": []})
    sys.modules["__tool__"] = sys.modules[__name__]
    source.execute(job, names)


load_tool(globals())
