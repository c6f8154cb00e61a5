"""Makes the rulesets, one change at a time, and gives them to those who run them."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from sqlalchemy import func, select

from linsang.data_folder import DataFolder
from linsang.database import Database
from linsang.problems import ProblemError
from linsang.rules.rulesets import contents, differences
from linsang.rules.rulesets.catalogue import Catalogue
from linsang.rules.rulesets.change import Candidate, Change
from linsang.rules.rulesets.contents import Contents
from linsang.rules.rulesets.history import report
from linsang.rules.rulesets.models import RulesetRow
from linsang.rules.rulesets.rendering import data_of, ruleset_of
from linsang.rules.rulesets.schemas import Deployment, RulesetReport
from linsang.rules.rulesets.state import STARTER, STARTER_FILE, Manifest, State
from linsang.rules.tuning.patterns import Deadline
from linsang.settings import StartupError
from linsang_ingest.engine import Engine, EngineError, Report, RuleError, RuleWarning
from linsang_ingest.engine.ruleset import ADDED, Ruleset, RulesetName

_STARTUP_SECONDS = 600

_log = logging.getLogger(__name__)


class Rulesets:
    def __init__(self, database: Database, folder: DataFolder, engine: Engine) -> None:
        self._database, self._folder, self._engine = database, folder, engine
        self._changing, self._loading = threading.Lock(), threading.Lock()
        self._manifest = Manifest()
        self._catalogue: Catalogue | None = None
        self.stop = threading.Event()
        """Ends the checks that are under way."""
        self.newest = RulesetName(number=0, digest="")
        self.listeners: list[Callable[[], None]] = []
        """Called after `newest` has changed."""
        self.gates: list[Callable[[Ruleset], None]] = []
        """Called with each candidate before it is deployed. One refuses with `ProblemError`."""

    def start(self, starter_rules: bytes, home_net: str) -> None:
        """Finds the newest ruleset, and deploys another if the server was started otherwise."""
        try:
            with self._database.read() as db:
                if number := db.scalar(select(func.max(RulesetRow.number))):
                    row, self._manifest = contents.find(db, number)
                    self.newest = RulesetName(number=number, digest=row.digest)
            starter = self.state.source(STARTER)
            files = {STARTER_FILE: Contents(self._database).add(starter_rules)}
            if starter and starter.files == files and self.state.home_net == home_net:
                return
            # The time limit is for captures, and may be far too short for a compile.
            limits = replace(self._engine.limits, seconds=_STARTUP_SECONDS)
            with self._changing:
                change = self._change(None, replace(self._engine, limits=limits), [])
                change.set_files(STARTER, {STARTER_FILE: starter_rules})
                change.state.home_net = home_net
                change.deploy("Took the server's starter rules and --home-net")
        except ProblemError as error:
            raise StartupError(error.detail) from error
        except EngineError as error:
            raise StartupError(f"The rules cannot be checked. {error}") from error

    @property
    def state(self) -> State:
        """The newest ruleset's. It must not be changed."""
        return self._manifest.state

    @property
    def catalogue(self) -> Catalogue:
        """The newest ruleset's. It is large, and so not read until someone asks."""
        with self._loading:
            if self._catalogue is None:
                manifest = self._manifest
                catalogue = Catalogue(manifest.state, Contents(self._database).read, Deadline(None))
                refused = [each for each in manifest.rejections if each.by_engine]
                catalogue.reject(refused, manifest.threshold_problems)
                self._catalogue = catalogue
            return self._catalogue

    def get(self, number: int, sensor: str | None = None) -> Ruleset:
        """With the variables of `sensor`."""
        with self._database.read() as db:
            row, manifest = contents.find(db, number)
            files, data = (
                {name: contents.read(db, sha256).decode() for name, sha256 in each.items()}
                for each in (manifest.files, manifest.data)
            )
            return ruleset_of(manifest.state, files, data, number, row.digest, sensor)

    @contextmanager
    def change(self, author: str | None, *, gated: bool = True) -> Iterator[Change]:
        """No other change is made for the length of the block."""
        with self._changing:
            yield self._change(author, self._engine, self.gates if gated else [])

    def unchanged(self) -> Deployment:
        """The answer to a request that had nothing to deploy."""
        with self._database.read() as db:
            newest = db.scalars(
                select(RulesetRow).order_by(RulesetRow.number.desc()).limit(1)
            ).one()
            return Deployment(deployed=False, ruleset=report(newest))

    def roll_back(self, number: int, author: str) -> Deployment:
        with self.change(author, gated=False) as change:
            with self._database.read() as db:
                change.state = contents.find(db, number)[1].state
            return change.deploy(f"Rolled back to ruleset {number}")

    def check_drafts(
        self, rules: Sequence[str], state: State | None = None, sensor: str | None = None
    ) -> tuple[list[RuleError], list[RuleWarning]]:
        """What the engine says of these alone, with the variables, classes and lists in use."""
        state = state or self.state
        data = data_of(state, Contents(self._database).read)
        files = {ADDED: "\n".join([*rules, ""])}
        found = self._check(self._engine, ruleset_of(state, files, data, sensor=sensor), True)
        return found.rule_errors, found.rule_warnings

    def _check(self, engine: Engine, ruleset: Ruleset, draft: bool) -> Report:
        with self._folder.workspace() as folder:
            found = engine.check(ruleset, folder, self.stop, draft=draft)
        # A missing list is named by its path, which means nothing once the folder is gone.
        found.rule_errors = [
            replace(error, message=error.message.replace(f"{folder}/", ""))
            for error in found.rule_errors
        ]
        return found

    def _change(
        self, author: str | None, engine: Engine, gates: Sequence[Callable[[Ruleset], None]]
    ) -> Change:
        files = Contents(self._database)

        def commit(candidate: Candidate | None, summary: str) -> Deployment:
            if candidate is None:
                return self.unchanged()
            for gate in gates:
                gate(candidate.ruleset)
            return Deployment(deployed=True, ruleset=self._save(candidate, files, author, summary))

        number = self.newest.number + 1
        return Change(self.catalogue, number, files, partial(self._check, engine), commit)

    def _save(
        self, candidate: Candidate, files: Contents, author: str | None, summary: str
    ) -> RulesetReport:
        manifest, ruleset = candidate.manifest, candidate.ruleset
        row = RulesetRow(
            number=ruleset.number,
            author=author,
            summary=summary,
            digest=ruleset.digest,
            manifest=files.add(manifest.model_dump_json().encode()),
            totals=candidate.totals.model_dump(),
            notes=differences.notes(self._manifest, manifest),
        )
        files.save(row, {row.manifest, *manifest.contents()})
        with self._loading:
            self._manifest, self._catalogue = manifest, candidate.catalogue
            self.newest = RulesetName(number=row.number, digest=row.digest)
        _log.info("Deployed ruleset %d, of %d rules", row.number, row.totals["running"])
        for listener in self.listeners:
            listener()
        return report(row)
