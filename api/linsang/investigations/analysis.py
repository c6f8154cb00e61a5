"""One attempt at an investigation: the engine on its capture, then the indexer on the events.

An attempt changes nothing until its last step, which swaps the new events in whole. So it can be
stopped or killed anywhere and simply be begun again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from threading import Event

from linsang.data_folder import DataFolder
from linsang.investigations.schemas import InvestigationState
from linsang.rules.service import Rules
from linsang_ingest.engine import Analysis, CancelledError, Engine, Report
from linsang_ingest.indexer import index
from linsang_ingest.sources.files import FileSource
from linsang_ingest.stores import Store, Tally

_SENSOR = "upload"

Progress = Callable[[InvestigationState, float], None]


@dataclass(frozen=True)
class Findings:
    warnings: list[str]
    counts: dict[str, int]
    packets: int | None
    first_packet: datetime | None
    last_packet: datetime | None
    rules_loaded: int | None
    rules_failed: int | None
    home_net: str


@dataclass(frozen=True)
class Analyser:
    folder: DataFolder
    engine: Engine
    rules: Rules
    store: Store
    home_net: str

    def __call__(self, investigation: str, stop: Event, progress: Progress) -> Findings:
        with self.folder.workspace() as workspace:
            analysis = Analysis(
                capture=self.folder.capture(investigation),
                rules=self.rules.export(workspace),
                home_net=self.home_net,
                sensor=_SENSOR,
                run=investigation,
                output=workspace,
            )
            report = self.engine.analyse(
                analysis, stop, lambda done: progress(InvestigationState.ANALYSING, done)
            )

            progress(InvestigationState.INDEXING, 0.0)
            source = FileSource(f"{_SENSOR}-{investigation}", analysis.events)

            def on_commit(position: str) -> None:
                if stop.is_set():
                    raise CancelledError
                progress(InvestigationState.INDEXING, source.fraction(position))

            with self.store.stage(investigation) as sink:
                tally = index(source, sink, on_commit)

        return Findings(
            warnings=_warnings(report, tally),
            counts=dict(tally.events.most_common()),
            packets=report.packets,
            first_packet=report.first_packet,
            last_packet=report.last_packet,
            rules_loaded=report.rules_loaded,
            rules_failed=report.rules_failed,
            home_net=self.home_net,
        )


def _warnings(report: Report, tally: Tally) -> list[str]:
    warnings = list(report.warnings)
    if report.rule_errors:
        warnings.append(
            f"The engine refused {len(report.rule_errors):,} of the rules. "
            f"The first reason: {report.rule_errors[0].message}"
        )
    if tally.rejected:
        warnings.append(
            f"{tally.rejected:,} of the engine's records could not be indexed, and are kept aside."
        )
    if tally.duplicates:
        warnings.append(
            f"{tally.duplicates:,} of the engine's records had the identity of another, and were "
            "left out."
        )
    return warnings
