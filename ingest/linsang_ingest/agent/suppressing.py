"""Keeps the engine on the server's list of suppressions, and on the last one while it is away."""

import logging
from contextlib import suppress

from linsang_ingest.agent.folder import SensorFolder
from linsang_ingest.agent.health import Health, Trouble
from linsang_ingest.agent.messages import SUPPRESSIONS_FORMAT, SuppressionList
from linsang_ingest.agent.process import LiveEngine, RefusedError

_log = logging.getLogger(__name__)


class Suppressing:
    def __init__(self, folder: SensorFolder, health: Health) -> None:
        self._folder, self._health = folder, health
        self._wanted = self._written = self._kept()
        self._running: SuppressionList | None = None

    def want(self, wanted: SuppressionList) -> None:
        """Safe to call from another thread."""
        if wanted.format > SUPPRESSIONS_FORMAT:
            # A condition that was passed over would hide more than was meant.
            self._complain("They are in a newer format. Upgrade this sensor.")
        elif wanted.tag != self._wanted.tag:
            self._wanted = wanted

    def prepare(self) -> None:
        """Before an engine starts. Raises `OSError` only if there is no list that it could read."""
        self._running = None
        try:
            self._write(self._wanted)
        except OSError:
            self._write(self._written)

    def started(self) -> None:
        self._confirm(self._written)

    def keep_up(self, engine: LiveEngine) -> None:
        wanted, running = self._wanted, self._running
        if running is None or wanted is running:
            return
        try:
            self._write(wanted)
            if engine.reload_suppressions():
                self._confirm(wanted)
        except OSError as error:
            self._complain(f"They cannot be written: {error.strerror}.")
        except RefusedError as error:
            self._complain(f"The engine refused them: {error}.")
            if self._wanted is wanted:
                self._wanted = running
            with suppress(OSError):
                self._write(running)

    def _write(self, wanted: SuppressionList) -> None:
        content = wanted.model_dump_json().encode()
        self._folder.write(self._folder.suppressions, content, for_engine=True)
        self._written = wanted

    def _confirm(self, running: SuppressionList) -> None:
        self._running = running
        if running is self._wanted:
            self._health.recover(Trouble.SUPPRESSIONS)
        self._health.note(suppressions=running.tag)

    def _complain(self, reason: str) -> None:
        problem = f"The newest suppressions are not in force. {reason}"
        self._health.complain(Trouble.SUPPRESSIONS, problem)

    def _kept(self) -> SuppressionList:
        path = self._folder.suppressions
        try:
            kept = SuppressionList.model_validate_json(path.read_bytes())
            if kept.format <= SUPPRESSIONS_FORMAT:
                return kept
            _log.warning("%s is from a newer Linsang. The server's list takes its place.", path)
        except FileNotFoundError:
            pass
        except (OSError, ValueError):
            _log.warning("%s cannot be read. Nothing is suppressed until the server answers.", path)
        return SuppressionList()
