import stat

import pytest

from linsang.data_folder import DataFolder
from linsang.settings import StartupError


def test_a_new_folder_is_its_owners_alone(tmp_path):
    assert stat.S_IMODE(DataFolder(tmp_path / "data").root.stat().st_mode) == 0o700


def test_a_folder_of_a_newer_format_is_refused(tmp_path):
    (tmp_path / "FORMAT").write_text("2\n")
    with pytest.raises(StartupError, match="has format 2"):
        DataFolder(tmp_path)


def test_a_file_in_the_folders_place_is_named(tmp_path):
    (tmp_path / "data").touch()
    with pytest.raises(StartupError, match=r"Cannot use .*data as the data folder"):
        DataFolder(tmp_path / "data")


def test_only_the_server_that_owns_the_folder_clears_unfinished_work(tmp_path):
    folder = DataFolder(tmp_path)
    leftover = folder.scratch / "upload"
    leftover.touch()
    with folder.owned():
        assert not leftover.exists()
        leftover.touch()
        with pytest.raises(StartupError, match="Another server"), DataFolder(tmp_path).owned():
            pass
        assert leftover.exists()
