"""Reads what the engine says with `--report`: one JSON object a line."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from linsang_ingest.engine.process import EngineError

FORMAT = 1


@dataclass(frozen=True)
class Fix:
    """Replaces `length` characters, from the error's column, with `text`."""

    length: int
    text: str


@dataclass(frozen=True)
class RuleError:
    file: Path
    line: int
    column: int
    message: str
    fix: Fix | None = None


@dataclass(frozen=True)
class RuleWarning:
    file: Path
    line: int
    column: int
    message: str
    code: str | None


@dataclass
class Report:
    """What the engine has reported so far."""

    rule_errors: list[RuleError] = field(default_factory=list)
    rule_warnings: list[RuleWarning] = field(default_factory=list)
    rules_loaded: int | None = None
    rules_failed: int | None = None
    progress: float = 0.0
    warnings: list[str] = field(default_factory=list)
    error: str | None = None
    error_code: str | None = None
    packets: int | None = None
    first_packet: datetime | None = None
    last_packet: datetime | None = None

    def read(self, line: bytes) -> None:
        """Unknown types and keys are passed over, so that the engine may add some."""
        try:
            message = json.loads(line)
        except ValueError:
            raise EngineError(f"The engine's report is not JSON: {line[:80]!r}") from None
        match message:
            case {"type": "hello", "format": int(found)} if found > FORMAT:
                raise EngineError(
                    f"The engine reports in format {found}, and this server reads up to {FORMAT}. "
                    "Use an engine and a server of the same release."
                )
            # A skipped rule is no error to the engine, but it would never fire, so it is not taken.
            case {"type": "rule_error" | "rule_skipped", "file": file, "message": text}:
                place = message["line"], message["column"]
                offer = message.get("fix")
                fix = Fix(offer["length"], offer["text"]) if offer else None
                self.rule_errors.append(RuleError(Path(file), *place, text, fix))
            case {"type": "rule_warning", "file": file, "message": text}:
                place = message["line"], message["column"]
                warning = RuleWarning(Path(file), *place, text, message.get("code"))
                self.rule_warnings.append(warning)
            case {"type": "rules", "loaded": loaded, "failed": failed}:
                self.rules_loaded, self.rules_failed = loaded, failed
            case {"type": "progress", "bytes_read": int(done), "bytes_total": int(total)} if total:
                self.progress = min(done / total, 1.0)
            case {"type": "warning", "message": text}:
                self.warnings.append(text)
            case {"type": "error", "message": text}:
                self.error, self.error_code = text, message.get("code")
            case {"type": "summary", "packets": packets}:
                self.packets = packets
                self.first_packet = _time(message.get("first_packet"))
                self.last_packet = _time(message.get("last_packet"))


def _time(text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text or "")
    except ValueError:  # No packets, or a capture whose clock is beyond the year 9999.
        return None
