"""What `make dist` leaves in dist/: `make test-dist`."""

import json
import re
import shutil
import subprocess
import sys
import tarfile

import pytest
import typer

from linsang import cli

from .installed import CHECKOUT, Installed, do_the_main_job, install_wheel

NOTICES = "THIRD-PARTY-NOTICES.txt"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install_wheel(tmp_path_factory.mktemp("installed"), sys.executable)


def test_the_wheel_does_the_main_job_from_an_empty_folder(prefix, tmp_path):
    do_the_main_job(Installed(prefix, tmp_path))


def test_the_wheel_has_no_line_tables_and_no_tests(prefix):
    for program in ("linsang-engine", "linsang-sender"):
        sections = subprocess.check_output(["readelf", "-S", prefix / "bin" / program], text=True)
        assert ".text" in sections
        assert ".debug_line" not in sections
    assert not list(prefix.glob("lib/*/site-packages/linsang*/**/test_*.py"))


def test_the_wheel_carries_the_notices_of_the_engine_and_the_console(prefix):
    notices = (prefix / "share/linsang" / NOTICES).read_text()
    # A crate, a C library inside a crate, a script and a font.
    for holder in ("Andrew Gallant", "Magnus Edenhill", "Meta Platforms", "SIL OPEN FONT LICENSE"):
        assert holder in notices


def test_the_tarball_analyses_a_capture(tmp_path, sample):
    [path] = CHECKOUT.glob("dist/linsang-engine-*.tar.gz")
    subprocess.run(["tar", "-xf", path], cwd=tmp_path, check=True)
    [folder] = tmp_path.iterdir()
    with tarfile.open(path) as archive:
        modes = {member.name.partition("/")[2]: member.mode for member in archive}
    texts = dict.fromkeys(["LICENSE", "README", NOTICES, "starter.rules"], 0o644)
    assert modes == texts | {"linsang-engine": 0o755, "linsang-sender": 0o755}

    (folder / "capture.pcap").write_bytes(sample)
    example = re.search(r"\./linsang-engine -r [^#]*", (folder / "README").read_text())[0]
    Installed(folder, folder).run(*example.split())
    events = map(json.loads, (folder / "out/eve.json").read_text().splitlines())
    assert "alert" in {event["event_type"] for event in events}


@pytest.mark.parametrize("command", ["serve", "sensor", "index"])
def test_a_unit_is_sound_and_names_only_its_commands_variables(prefix, tmp_path, command):
    folder = prefix / "share/linsang/systemd"
    unit = tmp_path / f"linsang-{command}.service"
    unit.write_text((folder / unit.name).read_text().replace("/opt/linsang", str(prefix)))
    if command == "serve":
        unit.with_suffix(".service.d").mkdir()
        shutil.copy(folder / "capture.conf", unit.with_suffix(".service.d"))
    # An unknown key is only a warning.
    verdict = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (verdict.returncode, "linsang" in verdict.stderr) == (0, False), verdict.stderr

    text = unit.read_text() + (folder / f"{command}.env").read_text()
    flags = typer.main.get_command(cli.app).commands[command].params
    assert set(re.findall(r"LINSANG_\w+", text)) <= {flag.envvar for flag in flags}
