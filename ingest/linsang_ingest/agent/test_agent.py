import stat

import pytest
from pydantic import ValidationError

from linsang_ingest.agent.folder import SensorFolder
from linsang_ingest.agent.remote import RemoteLink
from linsang_ingest.agent.settings import AgentError
from linsang_ingest.engine.ruleset import Ruleset

URL = "http://127.0.0.1:8700"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("FORMAT", "2\n", "has format 2"), ("linsang.sqlite", "", "is a server's data folder")],
)
def test_a_folder_that_is_not_ours_to_use_is_refused(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(AgentError, match=cause), SensorFolder(tmp_path).owned():
        pass


def test_a_folder_has_one_agent(tmp_path):
    with (
        SensorFolder(tmp_path).owned(),
        pytest.raises(AgentError, match="Another sensor"),
        SensorFolder(tmp_path).owned(),
    ):
        pass


def test_a_credential_is_made_once_and_is_its_owners_alone(tmp_path):
    folder = SensorFolder(tmp_path)
    RemoteLink(URL, None, None, folder, "edge").close()
    made = folder.identity.read_text()
    RemoteLink(URL, None, None, folder, "edge").close()
    assert folder.identity.read_text() == made
    assert stat.S_IMODE(folder.identity.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("url", "ca", "token", "cause"),
    [
        ("127.0.0.1:8700", None, None, "must be a URL"),
        ("http://me:hunter2@127.0.0.1", None, None, "must be a URL"),
        (URL, __file__, None, "Cannot read certificates"),
        (URL, None, "\N{LEFT DOUBLE QUOTATION MARK}hunter2", "characters that no token has"),
    ],
)
def test_a_wrong_setting_is_named_without_its_secret(tmp_path, url, ca, token, cause):
    with pytest.raises(AgentError, match=cause) as refusal:
        RemoteLink(url, ca, token, SensorFolder(tmp_path), "edge")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("name", ["../a.rules", "/a.rules", "a.rules\n", "engine.json"])
def test_a_ruleset_can_name_no_file_outside_the_rules(name):
    with pytest.raises(ValidationError):
        Ruleset(number=1, digest="", address_groups={}, files={name: ""})
