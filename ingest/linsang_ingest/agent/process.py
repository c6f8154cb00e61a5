"""One run of the live engine. It never outlives its agent by more than a clean stop."""

import fcntl
import json
import os
import signal
import socket
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from threading import Thread
from typing import IO, Any

from linsang_ingest.agent.folder import CONTROL_SOCKET, RUN, descriptor_of
from linsang_ingest.engine.process import Ending

_ANSWER_SECONDS = 2
_STOP_SECONDS = 20
_LONGEST_ANSWER = 64 << 20


class RefusedError(Exception):
    """The engine's reason for not carrying out a command."""


class LiveEngine:
    def __init__(self, command: Sequence[str], folder: Path, lock: IO[str]) -> None:
        """The engine holds `lock` too, so that a later agent can wait for its end."""
        self._run = folder / RUN
        # A SimpleQueue waits for ever if a signal's handler runs past the timeout.
        self._messages: Queue[dict[str, Any]] = Queue()
        theirs, ours = os.pipe()
        self._lifeline = os.fdopen(ours, "wb")
        with os.fdopen(theirs, "rb") as lifeline:
            self._process = subprocess.Popen(
                command,
                cwd=folder,
                stdin=lifeline,
                stdout=subprocess.PIPE,
                pass_fds=[lock.fileno()],
                env={k: v for k, v in os.environ.items() if not k.startswith("LINSANG_")}
                | {"TZ": "UTC"},
                # Ctrl-C is for the agent, which stops the engine itself.
                start_new_session=True,
            )
            # The kernel sends SIGTERM when our end of the pipe closes, however we die. A
            # parent-death signal would not do: it is cleared when the engine changes its user.
            fcntl.fcntl(lifeline, fcntl.F_SETOWN, self._process.pid)
            fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGTERM)
            fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        Thread(target=self._read_report, name="engine report", daemon=True).start()

    def message(self, timeout: float) -> dict[str, Any] | None:
        """The next of its report. The last is `{"type": "ended", "message": ...}`."""
        try:
            return self._messages.get(timeout=timeout)
        except Empty:
            return None

    def reload(self) -> None:
        self._process.send_signal(signal.SIGUSR2)

    def counters(self) -> dict[str, Any] | None:
        """None if it does not answer."""
        return self._figures("dump-counters")

    def rule_stats(self) -> dict[str, Any] | None:
        return self._figures("rule-stats")

    def reload_suppressions(self) -> bool:
        """False if it does not answer. Raises `RefusedError`."""
        return self._ask("reload-suppressions") is not None

    def reload_lists(self) -> bool:
        """False if it does not answer. Raises `RefusedError`."""
        return self._ask("reload-lists") is not None

    def _figures(self, command: str) -> dict[str, Any] | None:
        with suppress(RefusedError):
            if isinstance(figures := self._ask(command), dict):
                return figures
        return None

    def _ask(self, command: str) -> object:
        with (
            suppress(OSError, ValueError),
            descriptor_of(self._run) as run,
            socket.socket(socket.AF_UNIX) as control,
        ):
            control.settimeout(_ANSWER_SECONDS)
            # A socket's own path may have only 107 bytes.
            control.connect(f"/proc/self/fd/{run}/{CONTROL_SOCKET}")
            with control.makefile("rb") as answers:
                for request in ({"version": "0.2"}, {"command": command}):
                    control.sendall(json.dumps(request).encode() + b"\n")
                    answer = json.loads(answers.readline(_LONGEST_ANSWER))
            match answer:
                case {"return": "OK", "message": message}:
                    return message
                case {"message": message}:
                    raise RefusedError(message)
        return None

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        """Lets it analyse what it has captured and end its flows, unless that takes too long."""
        self._process.terminate()
        try:
            self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._lifeline.close()
        with suppress(OSError):
            (self._run / CONTROL_SOCKET).unlink()

    def _read_report(self) -> None:
        assert self._process.stdout
        with self._process.stdout as report:
            for line in report:
                with suppress(ValueError):
                    self._messages.put(json.loads(line))
        status = self._process.wait()
        how = Ending(status, "").explain() if status else "The engine was told to stop."
        self._messages.put({"type": "ended", "message": how})
