"""Adds what a sensor has counted to the totals of rules and suppressions, once."""

from sqlalchemy import select

from linsang.database import Database
from linsang.rule_stats.service import add_costs
from linsang.sensors.models import SensorRow
from linsang.suppressions.service import add_hits
from linsang_ingest.agent.messages import Tally


def add_tally(database: Database, sensor: str, tally: Tally) -> None:
    with database.write() as db:
        row = db.scalar(select(SensorRow).filter_by(name=sensor))
        if row and row.last_tally != tally.id:
            row.last_tally = tally.id
            add_costs(db, tally.rules)
            add_hits(db, tally.suppressions)
