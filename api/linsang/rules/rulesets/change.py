"""A change under way: a copy of the newest state to edit, and its way through the engine."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus

from linsang.problems import ProblemError
from linsang.rules.rulesets import differences
from linsang.rules.rulesets.catalogue import Catalogue
from linsang.rules.rulesets.contents import Contents
from linsang.rules.rulesets.rendering import Rendering, ruleset_of
from linsang.rules.rulesets.schemas import Deployment, Rejection, Totals
from linsang.rules.rulesets.state import Manifest
from linsang.rules.tuning.patterns import Deadline
from linsang.wording import counted
from linsang_ingest.engine import Report
from linsang_ingest.engine.ruleset import Ruleset

_TUNING_SECONDS = 60


@dataclass(frozen=True)
class Candidate:
    ruleset: Ruleset
    manifest: Manifest
    catalogue: Catalogue
    totals: Totals


class Change:
    """Edit `state`, and only then look at `after`, or deploy."""

    def __init__(
        self,
        before: Catalogue,
        number: int,
        contents: Contents,
        check: Callable[[Ruleset, bool], Report],
        commit: Callable[[Candidate | None, str], Deployment],
    ) -> None:
        self.before = before
        self.number = number
        """That of the ruleset which it will make."""
        self.state = before.state.model_copy(deep=True)
        self._contents, self._check, self._commit = contents, check, commit

    def set_files(self, source: str, files: dict[str, bytes]) -> None:
        found = self.state.source(source)
        assert found
        found.files = {path: self._contents.add(content) for path, content in files.items()}

    @cached_property
    def after(self) -> Catalogue:
        if self.state == self.before.state:
            return self.before
        return Catalogue(self.state, self._contents.read, Deadline(_TUNING_SECONDS), self.before)

    def deploy(self, summary: str, *, strict: bool = False) -> Deployment:
        """If `strict`, it is refused rather than have the engine reject a rule that ran."""
        return self._commit(None if self.after is self.before else self._candidate(strict), summary)

    def check(self) -> Ruleset:
        """What the sensors would be given. `after` then has the engine's verdict too."""
        return self._checked

    @cached_property
    def _checked(self) -> Ruleset:
        rendering = Rendering(self.after, self._contents.read, self.number)
        if self.after is self.before:
            return rendering.ruleset
        rejections, thresholds = rendering.verdict(self._check(rendering.ruleset, False))
        if not (rejections or thresholds):
            return rendering.ruleset
        self.after.reject(rejections, thresholds)
        return Rendering(self.after, self._contents.read, self.number).ruleset

    def _candidate(self, strict: bool) -> Candidate:
        ruleset, state = self._checked, self.state
        add = self._contents.add
        found = differences.between(self.before, self.after)
        fresh, lasting = differences.rejections(self.before, self.after)
        if strict:
            self._insist([each for each in fresh if each.by_engine])
        manifest = Manifest(
            state=state,
            files={name: add(text.encode()) for name, text in ruleset.files.items()},
            data={name: add(text.encode()) for name, text in ruleset.data.items()},
            rejections=fresh + lasting,
            threshold_problems=self.after.threshold_problems,
            changes=add(differences.encode(found)),
        )
        given = [manifest.files, manifest.data, state.variables(), state.sensors]
        digest = hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()
        named = ruleset.model_copy(update={"digest": digest})
        totals = differences.totals(self.after, found, len(fresh))
        return Candidate(named, manifest, self.after, totals)

    def _insist(self, rejections: list[Rejection]) -> None:
        """Refuses these, and any that a sensor's own variables would cause."""
        _refuse(rejections, "")
        rendering = None
        for sensor in self.state.sensors:
            if self.state.variables(sensor) != self.before.state.variables(sensor):
                rendering = rendering or Rendering(self.after, self._contents.read, self.number)
                files, data = self._checked.files, self._checked.data
                theirs = ruleset_of(self.state, files, data, sensor=sensor)
                _refuse(rendering.verdict(self._check(theirs, True))[0], f" on {sensor}")


def _refuse(rejections: list[Rejection], where: str) -> None:
    if rejections:
        first = rejections[0]
        raise ProblemError(
            HTTPStatus.UNPROCESSABLE_ENTITY,
            f"Nothing was deployed: the engine would reject {counted(len(rejections), 'rule')}"
            f"{where}. In rule {first.sid}: {first.fault.message}.",
        )
