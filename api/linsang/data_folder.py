"""The layout of the data folder, which holds all that the appliance keeps."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from linsang.settings import StartupError

FORMAT = 1


class DataFolder:
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self.database = self.root / "linsang.sqlite"
        self.captures = self.root / "captures"
        self.events = self.root / "events"
        self.rule_cache = self.root / "cache"
        self.sensor = self.root / "sensor"
        """The folder of the server's own sensor, if it has had one."""
        self.scratch = self.root / "scratch"
        """Work in progress. On the captures' file system, so a finished upload is only renamed."""
        try:
            # Captures hold passwords and private traffic.
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._check_format()
            for folder in (self.captures, self.events, self.rule_cache, self.scratch):
                folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise StartupError(
                f"Cannot use {self.root} as the data folder: {error.strerror}."
            ) from error

    @contextmanager
    def owned(self) -> Iterator[None]:
        """Makes this process the folder's one server, and clears what the last one left undone."""
        with (self.root / "server.lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise StartupError(
                    f"Another server is using {self.root}. Stop it, or choose another --data-dir."
                ) from None
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.scratch.mkdir(mode=0o700, exist_ok=True)
            yield

    @contextmanager
    def workspace(self) -> Iterator[Path]:
        """An empty folder for the length of the block."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            yield Path(folder)

    def capture(self, investigation: str) -> Path:
        return self.captures / investigation

    def evidence(self, investigation: str) -> Path:
        """Holds the `packets` and `files` that its analysis kept."""
        return self.root / "evidence" / investigation

    def keep_capture(self, file: Path, investigation: str) -> None:
        file.replace(self.capture(investigation))
        folder = os.open(self.captures, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def _check_format(self) -> None:
        marker = self.root / "FORMAT"
        found = marker.read_text().strip() if marker.exists() else ""
        if not found:
            marker.write_text(f"{FORMAT}\n")
        elif not found.isdecimal() or int(found) > FORMAT:
            raise StartupError(
                f"The data folder {self.root} has format {found}, and this Linsang reads up to "
                f"{FORMAT}. Upgrade Linsang."
            )
