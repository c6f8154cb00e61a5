"""Adjustments: tuning that is done here, to chosen rules or to all that have some traits.

They are applied on top of the tuning files, and a later one wins over an earlier one.
"""

import re
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from linsang.rules.outline import Key
from linsang.rules.schemas import Reason, RuleTraits
from linsang.rules.tuning.patterns import Replacement

_OneLine = Annotated[str, Field(max_length=10_000, pattern=r"^[^\x00-\x1f]*$")]
Note = Annotated[_OneLine, Field(max_length=500)]


class Enable(BaseModel):
    kind: Literal["enable"]

    def describe(self) -> str:
        return "Enabled"


class Disable(BaseModel):
    kind: Literal["disable"]

    def describe(self) -> str:
        return "Disabled"


class SetAction(BaseModel):
    """Rules that never alert keep their action."""

    kind: Literal["action"]
    action: Literal["alert", "drop", "reject", "pass"]

    def describe(self) -> str:
        return f"Set to {self.action}"


class Modify(BaseModel):
    kind: Literal["modify"]
    find: Annotated[_OneLine, Field(min_length=1)]
    replace: _OneLine
    regex: bool = Field(default=False, description="As in modify.conf; otherwise plain text.")

    @model_validator(mode="after")
    def _usable(self) -> Self:
        Replacement.of(*self.expressions)
        return self

    @property
    def expressions(self) -> tuple[str, str]:
        if self.regex:
            return self.find, self.replace
        return re.escape(self.find), self.replace.replace("\\", "\\\\")

    def describe(self) -> str:
        return f"Modified ({self.find} \u2192 {self.replace})"


class Threshold(BaseModel):
    """Takes the place of the rule's own threshold."""

    kind: Literal["threshold"]
    type: Literal["limit", "threshold", "both"]
    track: Literal["by_src", "by_dst", "by_both", "by_rule", "by_flow"]
    count: int = Field(ge=1, lt=2**31)
    seconds: int = Field(ge=1, lt=2**31)

    def line(self, key: Key) -> str:
        """As threshold.config has it."""
        return (
            f"threshold gen_id {key[0]}, sig_id {key[1]}, type {self.type}, track {self.track}, "
            f"count {self.count}, seconds {self.seconds}"
        )

    def describe(self) -> str:
        return f"Given a threshold ({self.type} {self.count} in {self.seconds} s, {self.track})"


Change = Annotated[Enable | Disable | SetAction | Modify | Threshold, Field(discriminator="kind")]

_EFFECTS: dict[str, Any] = {"enable": "enabled", "disable": "disabled", "modify": "modified"}


class Adjustment(BaseModel):
    id: int
    """The number of the ruleset that first had it."""
    change: Change
    keys: list[Key] = []
    traits: RuleTraits | None = None
    """In place of `keys`. It also takes in rules that come later."""
    note: str = ""
    author: str
    created_at: datetime

    @property
    def step(self) -> Reason:
        said = f"{self.change.describe()} by {self.author} on {self.created_at:%Y-%m-%d}"
        return Reason(
            effect=_EFFECTS.get(self.change.kind, self.change.kind),
            sentence=f"{said}: {self.note}" if self.note else f"{said}.",
            adjustment=self.id,
        )

    def outdates(self, earlier: "Adjustment") -> bool:
        """Whether it leaves `earlier` without any effect, now and later."""
        kinds = {self.change.kind, earlier.change.kind}
        if "modify" in kinds or not (len(kinds) == 1 or kinds == {"enable", "disable"}):
            return False
        if self.traits or earlier.traits:
            return self.traits == earlier.traits
        return set(earlier.keys) <= set(self.keys)
