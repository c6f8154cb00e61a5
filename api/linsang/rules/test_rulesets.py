from contextlib import closing

import pytest
from sqlalchemy import func, select

from linsang.database import Database, now
from linsang.problems import ProblemError
from linsang.rules.models import ContentRow, RuleRow
from linsang.rules.rulesets import KEPT, Rulesets


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "db")) as database:
        yield database


def add(rulesets, *sids):
    with rulesets.change() as db:
        same = {"gid": 1, "rev": 1, "origin": "local", "created_at": now(), "message": ""}
        db.add_all(RuleRow(sid=sid, text=f"rule {sid} é", **same) for sid in sids)
    return rulesets.newest.number


def test_a_ruleset_is_made_for_a_change_of_rules_or_home_net_and_never_changes(database):
    rulesets = Rulesets(database, "any")
    assert [add(rulesets, 1), add(rulesets), add(rulesets, 2)] == [1, 1, 2]
    assert add(Rulesets(database, "any")) == 2
    assert add(Rulesets(database, "[10.0.0.0/8]")) == 3
    first = rulesets.get(1)
    assert first.files == {"starter.rules": "", "local.rules": "rule 1 é\n"}
    assert first.address_groups == {"HOME_NET": "any"}


def test_only_the_newest_rulesets_are_kept(database):
    rulesets = Rulesets(database, "any")
    for sid in range(KEPT + 5):
        add(rulesets, sid)
    assert rulesets.get(6).files["local.rules"].count("\n") == 6
    with pytest.raises(ProblemError, match="no ruleset 5"):
        rulesets.get(5)
    with database.read() as db:
        assert db.scalar(select(func.count()).select_from(ContentRow)) == KEPT + 1
