"""A rule of a source, and where it stands once it is tuned."""

from dataclasses import dataclass

from msgspec import Struct

from linsang.rules.outline import Outline
from linsang.rules.schemas import Reason, RuleFault, RuleOrigin, RuleState
from linsang.rules.text import Draft, Piece

_DECISIVE = ("enabled", "disabled", "silent", "rejected")


@dataclass(frozen=True)
class SourceFile:
    source: str
    origin: RuleOrigin
    path: str
    category: str


class Entry(Struct, frozen=True, gc=False):
    outline: Outline
    file: SourceFile
    line: int
    commented: bool
    pieces: list[Piece] | None
    """Where its text lies, unless that is from the start of its one line."""

    def fault(self, column: int, message: str) -> RuleFault:
        pieces = self.pieces or [Piece(0, self.line, 1)]
        return Draft(self.file.path, self.outline.text, pieces).fault(column, message)


class Standing(Struct, frozen=True, gc=False):
    entry: Entry
    now: Outline
    state: RuleState
    steps: tuple[Reason, ...] = ()

    @property
    def runs(self) -> bool:
        return self.state is RuleState.ENABLED or self.state is RuleState.SILENT

    def after(
        self, step: Reason, now: Outline | None = None, state: RuleState | None = None
    ) -> "Standing":
        return Standing(self.entry, now or self.now, state or self.state, (*self.steps, step))

    def reasons(self, source_name: str) -> list[Reason]:
        entry = self.entry
        how = "Commented out" if entry.commented else "On by default"
        local = entry.file.origin is RuleOrigin.LOCAL
        default = Reason(
            effect="disabled" if entry.commented else "enabled",
            sentence="Added as a local rule." if local else f"{how} in {source_name}.",
            file=None if local else entry.file.path,
            line=None if local else entry.line,
        )
        return [default, *self.steps]

    def why(self, source_name: str) -> str:
        steps = reversed(self.reasons(source_name))
        return next(step.sentence for step in steps if step.effect in _DECISIVE)


def untuned(entry: Entry) -> Standing:
    state = RuleState.DISABLED if entry.commented else RuleState.ENABLED
    return Standing(entry, entry.outline, state)
