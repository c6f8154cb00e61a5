import pytest

from linsang_ingest.agent.folder import SensorFolder
from linsang_ingest.agent.link import AwayError
from linsang_ingest.agent.tallying import Tallying


def stats(count):
    rule = {"gid": 1, "sid": 2, "checks": count, "matches": count, "alerts": 0, "nanoseconds": 0}
    return {"rules": [rule], "suppressions": {"tag": "1", "hits": {"7": count}}}


def test_a_tally_whose_answer_was_lost_goes_again_unchanged_even_from_the_next_agent(tmp_path):
    folder, sent = SensorFolder(tmp_path), []

    def unanswered(tally):
        sent.append(tally)
        raise AwayError

    first = Tallying(folder)
    first.read(stats(5))
    with pytest.raises(AwayError):
        first.send(unanswered)
    first.read(stats(8))
    first.begin_run()
    first.read(stats(20))
    first.put_by()

    Tallying(folder).send(sent.append)
    Tallying(folder).send(sent.append)
    lost, again, rest = sent
    assert again == lost
    assert (lost.suppressions, rest.suppressions) == ({7: 5}, {7: 23})
    assert rest.rules == [(1, 2, 23, 23, 0, 0)]
