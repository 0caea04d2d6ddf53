"""Runs pip, inside a cell. `install` is the tool's entry, and starts this file again in a new virtualenv.

There pip takes the interpreter's own packages for installed, and yet leaves them alone.
"""

from __future__ import annotations

import glob
import json
import os
import re
import runpy
import subprocess
import sys
import sysconfig
import tempfile
from typing import Any

REFUSAL = "the installer may start no program"
STARTS_A_PROGRAM = ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.spawn", "os.system")
FLAGS = ["--only-binary=:all:", "--no-input", "--no-cache-dir", "--disable-pip-version-check", "--no-warn-conflicts"]


class Failure(Exception):
    """Its arguments are the cause and the problem of an `InstallReport`."""


def install(order: dict[str, Any]) -> dict[str, object]:
    settings = {"retries": "1", **order["settings"]}
    os.environ.update(order["env"], PIP_CONFIG_FILE=os.devnull)
    os.environ.update({"PIP_" + name.upper().replace("-", "_"): value for name, value in settings.items()})
    prefix = os.path.join(tempfile.gettempdir(), "files")
    folders = [folder for folder in sys.path if folder.endswith("-packages")]
    own = folders if order["usesOwn"] else []
    owned = list_distributions(own)
    python = make_virtualenv(prefix)
    try:
        pip = [python, "-I", "-B", __file__, find_pip(folders, settings)]
        # What was compiled against one NumPy fails on another. A list that needs another gets none of the own ones.
        numpy = re.search(r"-(\d[\w.]*?)(-py.*)?\.\w+-info$", os.path.basename(owned.get("numpy", "")))
        try:
            said = start_pip(pip, own, f"numpy=={numpy[1]}" if numpy else "", order["requirements"])
        except Failure as failure:
            if not numpy or failure.args[0] == "index":
                raise
            said = start_pip(pip, [], "", order["requirements"])
    except Failure as failure:
        return dict(zip(("cause", "problem"), failure.args))
    leave_virtualenv(prefix, python)
    added = list_distributions(glob.glob(glob.escape(prefix) + "/lib/*/site-packages"))
    met = set(map(normalize, re.findall(r"^Requirement already satisfied: ([\w.-]+)", said, re.M)))
    return {
        "reliesOn": [path for name, path in owned.items() if name in met and name not in added],
        "replacesOwn": any(name in owned for name in added),
    }


def start_pip(pip: list[str], own: list[str], constraint: str, requirements: list[str]) -> str:
    """Returns what it printed."""
    log, constraints = (os.path.join(tempfile.mkdtemp(), name) for name in ("log", "constraints"))
    for path, text in ((log, ""), (constraints, constraint)):
        with open(path, "w") as file:
            file.write(text)
    options = [*FLAGS, "--log", log, "--constraint", constraints]
    command = [*pip, json.dumps(own), "install", *options, "--", *requirements]
    ended = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if not ended.returncode:
        return ended.stdout
    with open(log, errors="replace") as file:
        raise explain(ended.stderr, file.read())


def make_virtualenv(prefix: str) -> str:
    """By hand, since Debian's Python may have no `venv` that works."""
    os.makedirs(f"{prefix}/bin")
    os.symlink(os.path.realpath(sys.executable), f"{prefix}/bin/python")
    with open(f"{prefix}/pyvenv.cfg", "w") as file:
        file.write(f"home = {sys.base_prefix}/bin\ninclude-system-site-packages = false\n")
    os.mkdir(f"{prefix}/lib")
    os.symlink("lib", f"{prefix}/lib64")
    return f"{prefix}/bin/python"


def leave_virtualenv(prefix: str, python: str) -> None:
    """What is left can be moved: its programs start the tools' own Python."""
    own = os.fsencode(sys.executable) if re.fullmatch(r"[\w./+@-]{1,120}", sys.executable) else b"/usr/bin/env python3"
    os.remove(python)
    os.remove(f"{prefix}/pyvenv.cfg")
    for program in os.scandir(f"{prefix}/bin"):
        if not program.is_file(follow_symlinks=False):
            continue
        with open(program, "r+b") as file:
            if file.read(2) == b"#!":
                text = re.sub(rb"^" + re.escape(os.fsencode(python)), own, file.read())
                file.seek(2)
                file.write(text.replace(os.fsencode(python), own))
                file.truncate()


def list_distributions(folders: list[str]) -> dict[str, str]:
    """The folder of each one's metadata, by its name."""
    paths = [path for folder in folders[::-1] for path in glob.glob(glob.escape(folder) + "/*.*-info")]
    return {normalize(re.split(r"-|\.\w+-info$", os.path.basename(path))[0]): path for path in paths}


def normalize(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def find_pip(own: list[str], settings: dict[str, str]) -> str:
    """A folder or a wheel to import it from."""
    installed = [folder for folder in own if os.path.exists(f"{folder}/pip/__main__.py")]
    folders = [f"{sysconfig.get_path('stdlib')}/ensurepip/_bundled", "/usr/share/python-wheels"]
    folders += settings.get("find-links", "").replace("file://", "").split()
    found = installed + [wheel for folder in folders for wheel in glob.glob(glob.escape(folder) + "/pip-*.whl")]
    return found[0] if found else download_pip(settings)


def download_pip(settings: dict[str, str]) -> str:
    """The latest release for this Python, from the index that the packages come from."""
    import base64
    import hashlib
    import html
    import ssl
    from urllib import parse, request

    index = parse.urlsplit(settings.get("index-url", "https://pypi.org/simple"))
    credentials, _, server = index.netloc.rpartition("@")
    page = index._replace(netloc=server).geturl().rstrip("/") + "/pip/" + "index.html" * (index.scheme == "file")

    def get(url: str) -> bytes:
        asked = request.Request(url)
        if credentials and parse.urlsplit(url).netloc == server:
            encoded = base64.b64encode(parse.unquote_to_bytes(credentials)).decode()
            asked.add_unredirected_header("Authorization", f"Basic {encoded}")
        with request.urlopen(asked, timeout=30, context=ssl.create_default_context(cafile=settings.get("cert"))) as got:
            return got.read()

    try:
        releases = []
        for link in map(html.unescape, re.findall(r"<a\s.*?</a>", get(page).decode(), re.S)):
            wheel = re.search(r'href="([^"]*?pip-([\d.]+)-py3-none-any\.whl)(?:#sha256=(\w+))?"', link)
            oldest = re.search(r'requires-python=">=\s*3\.(\d+)', link)
            if wheel and "data-yanked" not in link and int(oldest[1] if oldest else 0) <= sys.version_info[1]:
                releases.append((tuple(map(int, wheel[2].split("."))), wheel[1], wheel[3] or ""))
        if not releases:
            raise ValueError("it lists none for this Python")
        _, address, digest = max(releases)
        content = get(parse.urljoin(page, address))
        if digest and hashlib.sha256(content).hexdigest() != digest:
            raise ValueError("its digest is wrong")
    except (OSError, ValueError) as error:
        raise Failure("installer", f"this Python has no pip, and the index did not give one ({error})") from None
    path = os.path.join(tempfile.gettempdir(), "pip.whl")
    with open(path, "wb") as file:
        file.write(content)
    return path


def explain(stderr: str, log: str) -> Failure:
    """pip says "no matching distribution" of all of these. Only its log tells them apart."""
    if REFUSAL in stderr + log:
        return Failure("name", "one of them needs a package from a URL, which would have to be built")
    lines = [line.removeprefix("ERROR: ") for line in stderr.splitlines() if line.startswith("ERROR: ")]
    said = (lines or stderr.strip().splitlines()[-1:] or ["it said nothing"])[0]
    unmatched = re.search(r"No matching distribution found for (([\w.-]+).*)", stderr)
    if not unmatched:
        return Failure("index" if re.search("HTTP error|Connection", said) else "other", f"pip failed ({said})")
    wanted, name = unmatched[1], normalize(unmatched[2])
    unfetched = re.search(rf"Could not fetch URL \S*/{name}/\S*: (?!404|.*No such file)(.*) - skipping", log)
    if unfetched:
        reason = re.sub(r".*Caused by |<[^>]*>[:,] ", "", unfetched[1])
        verdict = "refused the host" if reason.startswith(("401", "403")) else "could not be reached"
        return Failure("index", f"the index {verdict} ({reason})")
    versions = re.search(r"\(from versions: (?!none)(.*)\)", stderr)
    if versions:
        latest = ", ".join(versions[1].split(", ")[-5:])
        return Failure("name", f'no wheel matches "{wanted}" (the latest are {latest})')
    spelt = name.replace("-", "[-_.]+")
    if re.search(rf"(Skipping link|requires a different Python).*\b{spelt}-\d", log, re.I):
        return Failure("name", f'"{wanted}" has no wheel for this Python, and building one would run its code')
    return Failure("name", f'the index has no package named "{name}"')


def run_pip(pip: str, own: list[str]) -> None:
    """`--only-binary` does not stop the build of a package that comes from a URL. That takes a process."""

    def refuse_programs(event: str, _: object) -> None:
        if event in STARTS_A_PROGRAM:
            raise PermissionError(REFUSAL)

    sys.addaudithook(refuse_programs)
    # Not the folder that pip fills, or it could import what it has just put there.
    standard = [folder for folder in sys.path if not folder.startswith(sys.prefix + "/")]
    sys.path[:] = [*standard, pip]
    __import__("pip")
    sys.path[:] = [*standard, *own]
    runpy.run_module("pip", run_name="__main__")


if __name__ == "__main__":
    run_pip(sys.argv.pop(1), json.loads(sys.argv.pop(1)))
