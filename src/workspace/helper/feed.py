"""Tells the host which paths of a tree may have changed since it last asked. Node's `fs.watch` hides an overflow.

`take ID KIND ROOT` is answered with those paths, each of which stands for all below it too, and then a full stop. Paths
are in hex after a slash, so a bare slash is the whole tree. The answer `!` says that the tree cannot be watched. Every
folder is watched before the answer goes out, so what the host does not find in its look is in the next answer.
`drop ID` ends a feed, and is answered with the full stop.
"""

from __future__ import annotations

import array
import contextlib
import ctypes
import errno
import fcntl
import os
import select
import struct
import sys
import termios

MODIFY, ATTRIB, CLOSE_WRITE, OPEN, MOVES, CREATE, DELETE = 0x2, 0x4, 0x8, 0x20, 0xC0, 0x100, 0x200
UNMOUNT, OVERFLOW, IGNORED, ONLY_FOLDER, IS_FOLDER = 0x2000, 0x4000, 0x8000, 1 << 24, 1 << 30
CHANGES = MODIFY | ATTRIB | CLOSE_WRITE | MOVES | CREATE | DELETE
# A write through a mapping raises no event, and a tool can put off the closing of its file. It cannot skip the opening.
MASKS = {"directory": CHANGES, "copy": CHANGES | OPEN}
EVENT = struct.Struct("iIII")
ROOT = b""
# Beyond this many paths, a walk is no slower.
MAX_PATHS = 50_000
# Events are read in batches, so that a busy tool does not pay for a wakeup with each.
PAUSE_SECONDS = 0.005
# Listing a folder raises events too.
FOLDERS_PER_READ = 256

libc = ctypes.CDLL(None, use_errno=True)


class Feed:
    """Each has a queue of its own, so that one tree's overflow costs no other a walk."""

    def __init__(self, mask: int, identity: tuple[int, ...]) -> None:
        self.fd = check(libc.inotify_init1(os.O_NONBLOCK))
        self.mask, self.identity = mask, identity
        self.watches: dict[int, bytes] = {}
        self.files: set[bytes] = set()
        self.folders = {ROOT}

    def read(self) -> None:
        """Takes in all that was queued when it began."""
        size = array.array("i", [0])
        fcntl.ioctl(self.fd, termios.FIONREAD, size)
        data, at = os.read(self.fd, size[0]) if size[0] else b"", 0
        while at < len(data):
            watch, mask, _, length = EVENT.unpack_from(data, at)
            at += EVENT.size + length
            folder = self.watches.pop(watch, None) if mask & IGNORED else self.watches.get(watch)
            if mask & (OVERFLOW | UNMOUNT) or (mask & IGNORED and folder == ROOT):
                self.folders.add(ROOT)
            elif folder is not None and length and mask != OPEN | IS_FOLDER:
                path = folder + b"/" + data[at - length : at].rstrip(b"\0")
                (self.folders if mask & IS_FOLDER else self.files).add(path)
        if ROOT in self.folders or len(self.files) + len(self.folders) > MAX_PATHS:
            self.files, self.folders = set(), {ROOT}

    def take(self, root: bytes, most_watches: int) -> set[bytes]:
        self.read()
        files, folders = self.files, self.folders
        self.files, self.folders = set(), set()
        # A watch follows its folder through a rename, and would go on reporting the old path.
        if not folders.isdisjoint(self.watches.values()):
            for watch, path in list(self.watches.items()):
                if path in folders or lies_below(path, folders):
                    libc.inotify_rm_watch(self.fd, watch)
                    del self.watches[watch]
        # Only the topmost, since a link may now stand where a folder above the others was.
        self.watch(
            os.path.realpath(root) if folders else root,
            [path for path in folders if not lies_below(path, folders)],
            most_watches,
        )
        return files | folders

    def watch(self, root: bytes, folders: list[bytes], most_watches: int) -> None:
        for count, path in enumerate(folders, 1):
            if len(self.watches) >= most_watches:
                raise OSError(errno.ENOSPC, "")
            try:
                folders.extend(path + b"/" + name for name in self.watch_folder(root, path))
            except OSError as error:
                if path != ROOT and error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
                    continue  # Its parent's watch tells of that.
                if error.errno not in (errno.EACCES, errno.ENAMETOOLONG):
                    raise
                # A folder that cannot be watched is in every answer.
                self.folders.add(path)
            if count % FOLDERS_PER_READ == 0:
                self.read()

    def watch_folder(self, root: bytes, path: bytes) -> list[bytes]:
        """Returns the folders in it. A session's process may put a link on the way, so the kernel says where it is."""
        fd = os.open(root + path, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            handle = b"/proc/self/fd/%d" % fd
            if path != ROOT and os.readlink(handle) != root + path:
                raise OSError(errno.ENOENT, "")
            self.watches[check(libc.inotify_add_watch(self.fd, handle, self.mask | ONLY_FOLDER))] = path
            with os.scandir(handle) as entries:
                return [each.name for each in entries if each.is_dir(follow_symlinks=False)]
        finally:
            os.close(fd)


def main() -> None:
    # An inherited descriptor would make a writer of this process.
    os.closerange(3, max(map(int, os.listdir("/proc/self/fd"))) + 1)
    feeds: dict[str, Feed] = {}
    while True:
        ready = select.select([0, *(feed.fd for feed in feeds.values())], [], [])[0]
        for feed in feeds.values():
            if feed.fd in ready:
                feed.read()
        if 0 in ready or select.select([0], [], [], PAUSE_SECONDS)[0]:
            # The host asks one question at a time, so none is left in the buffer, where select would not see it.
            words = sys.stdin.readline().split()
            if not words:
                return
            print(answer(feeds, *words), flush=True)


def answer(feeds: dict[str, Feed], verb: str, name: str, kind: str = "", root_hex: str = "") -> str:
    if verb == "drop":
        drop(feeds, name)
        return "."
    root = bytes.fromhex(root_hex)
    try:
        stats = os.lstat(root)
        identity = (stats.st_dev, stats.st_ino, stats.st_mode, stats.st_uid, stats.st_gid)
        if name not in feeds or feeds[name].identity != identity:
            drop(feeds, name)
            feeds[name] = Feed(MASKS[kind], identity)
        others = sum(len(feed.watches) for each, feed in feeds.items() if each != name)
        return " ".join([*("/" + path[1:].hex() for path in feeds[name].take(root, MAX_WATCHES - others)), "."])
    except OSError:
        drop(feeds, name)
        return "!"


def drop(feeds: dict[str, Feed], name: str) -> None:
    if name in feeds:
        os.close(feeds.pop(name).fd)


def lies_below(path: bytes, folders: set[bytes]) -> bool:
    while path:
        path = path.rpartition(b"/")[0]
        if path in folders:
            return True
    return False


def check(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), "")
    return result


def read_watch_limit() -> int:
    with contextlib.suppress(OSError), open("/proc/sys/fs/inotify/max_user_watches") as file:
        return int(file.read())
    return 8192


# The rest is left to the user's editors and build tools, which share the limit.
MAX_WATCHES = read_watch_limit() // 2

main()
