"""What can be told of compose.yaml without a Docker engine. `make test-compose` runs it."""

import stat

import pytest

from .compose import Project
from .servers import ELASTICSEARCH, KAFKA


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def open_ports(services):
    ports = ((name, port) for name, each in services.items() for port in each.get("ports", []))
    return {(name, port["published"]) for name, port in ports if port.get("host_ip") != "127.0.0.1"}


def test_a_clean_checkout_has_five_confined_services_that_fit_in_8_gb(project):
    services = project.services()
    assert services.keys() == {"sensor", "kafka", "indexer", "elasticsearch", "api"}
    assert open_ports(services) == {("api", "8700")}
    assert sum(int(service["mem_limit"]) for service in services.values()) <= 7 << 30
    for service in services.values():
        assert service["cap_drop"] == ["ALL"]
        assert service["healthcheck"]["test"]
    assert services["kafka"]["image"].endswith(f":{KAFKA}")
    assert services["elasticsearch"]["image"].endswith(f":{ELASTICSEARCH}")


def test_secrets_are_made_once_and_settings_are_remembered(project):
    project.run("compose/prepare", INTERFACE="lo", HOME_NET="[10.0.0.0/8, !10.1.0.0/16]")
    first, certificate = project.settings(), project.folder / ".secrets/certificate.pem"
    made = certificate.read_text()
    project.run("compose/prepare")
    assert (project.settings(), certificate.read_text()) == (first, made)
    assert len({value for value in first.values() if len(value) == 48}) == 4
    for private in (".env", ".secrets"):
        assert not stat.S_IMODE((project.folder / private).stat().st_mode) & 0o077
    api = project.services()["api"]["environment"]
    assert api["LINSANG_HOME_NET"] == "[10.0.0.0/8, !10.1.0.0/16]"
    assert api["LINSANG_ENROLMENT_SECRET"] == first["ENROLMENT_SECRET"]

    project.run("compose/prepare", PUBLIC_NAME="ids.example.org")
    assert open_ports(project.services()) == {("api", "8700"), ("kafka", "9094")}
    described = project.run("openssl", "x509", "-in", certificate, "-text").stdout
    assert "DNS:ids.example.org" in described
    project.run("compose/prepare", PUBLIC_NAME="")
    assert project.settings() == first


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "make up INTERFACE=eth0"),
        ({"INTERFACE": "lo,nosuch0"}, 'There is no interface "nosuch0"'),
        ({"INTERFACE": "lo", "PUBLIC_NAME": "https://ids"}, "PUBLIC_NAME must be"),
        ({"INTERFACE": "lo", "SENSOR_NAME": "a'\nB=c"}, "SENSOR_NAME may hold no quotes"),
    ],
)
def test_a_wrong_setting_is_named_and_not_kept(project, settings, cause):
    result = project.run("compose/prepare", check=False, **settings)
    assert (result.returncode, cause in result.stderr) == (1, True)
    assert not (project.folder / ".env").exists()
