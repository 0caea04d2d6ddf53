"""A rename, done piece by piece where the kernel cannot do it in one."""

from __future__ import annotations

import errno
import os
import shutil
from typing import Callable


def move(source: str, target: str, rename: Callable[[str, str], None]) -> None:
    is_folder = os.path.isdir(source) and not os.path.islink(source)
    os.lstat(source)
    # A stand-in is renamed onto the target first, so that the kernel's own rules say whether it may be replaced.
    stand_in = os.path.join(os.path.dirname(target.rstrip("/")), f".move-{os.urandom(6).hex()}")
    try:
        if is_folder:
            os.mkdir(stand_in)
        else:
            shutil.copy2(source, stand_in, follow_symlinks=False)
        rename(stand_in, target)
    except OSError as error:
        if os.path.lexists(stand_in):
            (os.rmdir if is_folder else os.unlink)(stand_in)
        raise OSError(error.errno, error.strerror, source, None, target) from None
    if not is_folder:
        os.unlink(source)
        return
    mode = os.stat(source).st_mode
    if mode & 0o700 != 0o700:
        os.chmod(source, mode | 0o700)
    for name in os.listdir(source):
        paths = os.path.join(source, name), os.path.join(target, name)
        try:
            rename(*paths)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            move(*paths, rename)
    os.chmod(target, mode)
    os.rmdir(source)
