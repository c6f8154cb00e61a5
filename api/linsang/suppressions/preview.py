"""What a suppression would have done to the alerts that are stored."""

from linsang.events.periods import parse_period
from linsang.suppressions.schemas import AlertShare, PreviewRequest, SuppressionPreview
from linsang.triage.inbox import Inbox
from linsang.triage.standing import ALERTS, KEY_FIELDS
from linsang_ingest.query.tree import And, Arrived, Condition, Not
from linsang_ingest.stores import Selection, Store


def preview(store: Store, inbox: Inbox, asked: PreviewRequest) -> SuppressionPreview:
    period, covered = parse_period(asked.start, asked.end), asked.covered()
    # One point in time for all three, so that the figures add up while alerts arrive.
    arrived = Arrived(store.mark())

    def share(*conditions: Condition) -> AlertShare:
        selection = Selection(None, And((*conditions, arrived)), *period)
        found = store.group(selection, KEY_FIELDS, limit=0)
        largest = inbox.groups(selection, asked.limit) if found.total else []
        return AlertShare(alerts=found.events, groups=found.total, largest=largest)

    return SuppressionPreview(
        hidden=share(covered),
        rest=share(ALERTS, Not(covered)),
        rest_of_rule=None if asked.sid is None else share(asked.of_rule(), Not(covered)),
    )
