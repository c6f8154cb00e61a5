"""compose.yaml for real, on a private Docker engine on the capture bed: `make test-compose`.

Nothing is pulled. A Debian made here is the base of our images, and with the real servers from
Maven Central, laid out as their makers' images have them, it stands in for those two.
"""

import re
import shutil
import ssl
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from linsang.settings import Settings

from .appliance import ENGINE, Agent, Watched, evidence
from .bed import Bed, as_replayed, frames_of
from .compose import CHECKOUT, COMPOSE, Project
from .servers import ELASTICSEARCH, KAFKA, _fetch, fetch_elasticsearch, free_ports

# Debian's own client, whose BuildKit needs no plugin. It skips the stages that would download.
DOCKER = "/usr/bin/docker"
ALERTS = "event_type:alert"

_STAND_INS = """
FROM java AS servers
RUN useradd --uid 1000 --gid 0 server && install -d -o 1000 /var/lib/kafka/data
FROM servers AS kafka
COPY kafka /opt/kafka/libs
USER 1000
FROM servers AS elasticsearch
COPY --chown=1000:0 elasticsearch /usr/share/elasticsearch
RUN install -d -o 1000 /usr/share/elasticsearch/data
ENV ES_JAVA_HOME=/usr/lib/jvm/default-java
USER 1000
FROM scratch AS parts
COPY opt /opt
"""

_READ = """
import sys
from confluent_kafka import Consumer, TopicPartition
consumer = Consumer({
    "bootstrap.servers": "127.0.0.1:9093", "security.protocol": "SASL_PLAINTEXT", "group.id": "-",
    "sasl.mechanism": "PLAIN", "sasl.username": "sensor", "sasl.password": sys.argv[1]})
consumer.assign([TopicPartition("linsang.events", 0, 0)])
while message := consumer.poll(5):
    print(message.error())
    if not message.error() or "TOPIC" in str(message.error()):
        break
"""


def debian(name, *packages):
    """A tar of a minimal Debian 12 with these packages. It is kept for the next run."""
    archive = CHECKOUT / f".build/services/debian-{name}-{'+'.join(packages)}.tar"
    if not archive.exists():
        archive.parent.mkdir(parents=True, exist_ok=True)
        draft = archive.with_suffix(".draft.tar")
        options = ["--quiet", "--variant=apt", f"--include={','.join(packages)}"]
        subprocess.run(["mmdebstrap", *options, "bookworm", draft], check=True)
        draft.rename(archive)
    return archive


def lay_out_stand_ins(context):
    jars = [f"org.apache.kafka:{name}:{KAFKA}" for name in ("kafka_2.13", "kafka-tools")]
    shutil.copytree(
        _fetch(f"kafka-tools-{KAFKA}", "copy-dependencies", dependencies=jars), context / "kafka"
    )
    subprocess.run(["unzip", "-q", fetch_elasticsearch(), "-d", context], check=True)
    (context / f"elasticsearch-{ELASTICSEARCH}").rename(context / "elasticsearch")

    parts = context / "opt/linsang"
    shutil.copytree(Settings.console_dir, parts / "console")
    shutil.copy(ENGINE, parts / "linsang-engine")
    # Scripts name their interpreter, so Python's folder is made under the path that it will have.
    install = 'mkdir -p /opt && mount --bind "$0" /opt && .ci/setup release /opt/linsang/python'
    subprocess.run(
        ["unshare", "-m", "sh", "-c", install, context / "opt"], cwd=CHECKOUT, check=True
    )
    (context / "Dockerfile").write_text(_STAND_INS)


def build_images(project, context):
    def build(tag, *arguments):
        project.run(DOCKER, "build", "--tag", tag, *arguments, DOCKER_BUILDKIT="1")

    # The base has just what the Dockerfile would install, so a library left out there shows here.
    wanted = re.search(
        r'\\\n +(ca-certificates .*) "\$hs"', (CHECKOUT / "api/Dockerfile").read_text()
    )
    matcher = (
        "libhyperscan5" if project.run("uname", "-m").stdout == "x86_64\n" else "libvectorscan5"
    )
    project.run(DOCKER, "import", debian("base", *wanted[1].split(), matcher), "base")
    project.run(DOCKER, "import", debian("java", "default-jdk-headless", "curl"), "java")
    context.mkdir()
    lay_out_stand_ins(context)
    for target in ("kafka", "elasticsearch", "parts"):
        build(f"stand-in-{target}", "--target", target, context)
    for name, service in project.services().items():
        if how := service.get("build"):
            local = ["--build-arg", "BASE=base", "--build-arg", "PARTS=stand-in-parts"]
            file = ["--file", CHECKOUT / how["dockerfile"], "--target", how["target"]]
            build(f"linsang-{name}", *local, *file, CHECKOUT)


@pytest.fixture(scope="module")
def stack(eventually):
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        bed = Bed(folder, eventually, stack)
        bed.run("mount", "-t", "tmpfs", "tmpfs", "/run")
        host = f"unix://{folder}/docker.sock"
        (folder / "daemon.json").write_text(f'{{"deprecated-key-path": "{folder}/key.json"}}')
        daemon = ["dockerd", "-H", host, "--config-file", folder / "daemon.json"]
        daemon += ["--data-root", folder / "docker", "--iptables=false", "--ip-masq=false"]
        log = stack.enter_context((folder / "dockerd.log").open("w"))
        dockerd = stack.enter_context(subprocess.Popen([*bed.inside, *daemon], stderr=log))
        stack.callback(dockerd.terminate)

        project = Project(folder / "project", bed.inside, DOCKER_HOST=host)
        eventually(lambda: project.run(DOCKER, "info", check=False).returncode == 0)
        build_images(project, folder / "context")

        # `make up` as it is, but that its images are built already.
        wrapper = folder / "compose"
        wrapper.write_text(f'#!/bin/sh\n[ "$1" = build ] || exec {COMPOSE} "$@"\n')
        wrapper.chmod(0o755)
        [port] = free_ports(1)
        settings = ["INTERFACE=rx0", "SENSOR_NAME=main", "PUBLIC_NAME=localhost", "WORKERS=2"]
        settings += ["KAFKA_IMAGE=stand-in-kafka", "ELASTICSEARCH_IMAGE=stand-in-elasticsearch"]
        stack.callback(project.compose, "down", "--timeout", "0")
        stack.callback(lambda: print(project.compose("logs", "--tail", "40")))
        greeting = project.run(
            "make", "up", f"COMPOSE={wrapper}", f"CONSOLE_PORT={port}", *settings
        )

        create = ["exec", "-T", "api", "linsang", "token", "create", "test", "--role", "admin"]
        ca, url = (
            project.folder / ".secrets/certificate.pem",
            f"https://127.0.0.1:{bed.let_in(port)}",
        )
        api = httpx.Client(
            base_url=f"{url}/api/v1",
            headers={"Authorization": f"Bearer {project.compose(*create).strip()}"},
            verify=ssl.create_default_context(cafile=ca),
            trust_env=False,
            timeout=120,
            limits=httpx.Limits(max_keepalive_connections=0),
        )
        stack.enter_context(api)
        yield SimpleNamespace(
            bed=bed,
            project=project,
            greeting=greeting.stdout,
            url=url,
            port=port,
            ca=ca,
            client=lambda: api,
        )


def test_one_command_starts_it_and_says_where_to_go(stack):
    assert f"open https://localhost:{stack.port}/setup#secret=" in stack.greeting
    assert "<!doctype html>" in stack.client().get(stack.url).text.lower()
    health = stack.project.compose("ps", "--format", "{{.Health}}").split()
    assert health == ["healthy"] * 5


def test_the_sensor_runs_as_no_root_with_only_the_right_to_capture(stack):
    engine = "cat $(grep -l '^Name:.linsang-engine' /proc/[0-9]*/status) /proc/1/status"
    status = stack.project.compose("exec", "-T", "sensor", "sh", "-c", engine)
    assert re.findall(r"^Uid:\t(\d+)", status, re.MULTILINE) == ["8700"] * 2
    assert re.findall(r"^CapPrm:\t0*(\w+)", status, re.MULTILINE) == ["2000"] * 2


def test_every_alert_of_a_local_and_a_remote_sensor_is_found(stack, sample, investigate):
    local = Watched(stack, "main", None, stack.bed.eventually)
    upload = {"investigation": investigate(local.api, as_replayed(sample))["id"], "q": ALERTS}
    expected = local.api.get("/events", params=upload).json()["items"]
    assert 50 < len(expected) < 100

    flags = ["--server-ca", stack.ca, "--kafka", "localhost:9094", "--kafka-ca", stack.ca]
    flags += ["--kafka-sasl-mechanism", "PLAIN", "--kafka-user", "sensor"]
    flags += ["--kafka-password", stack.project.settings()["KAFKA_SENSOR_PASSWORD"]]
    flags += ["--enrolment-token", local.api.post("/enrolment-tokens").json()["token"]]
    with closing(Agent(stack.bed, stack, "remote", flags).start()) as remote:
        local.wait_for("running")
        remote.wait_for("running")
        stack.bed.send(frames_of(sample))
        for sensor in (local, remote):
            alerts = sensor.wait_for_events(ALERTS, len(expected))
            assert evidence(alerts) == evidence(expected)
            flow = f"/sensors/{sensor.name}/flows/{alerts[0]['flow_id']}/packets"
            packets = set(frames_of(sensor.api.get(flow).raise_for_status().content))
            assert set() < packets < set(frames_of(sample))


def test_a_sensors_password_cannot_read_events(stack):
    password = stack.project.settings()["KAFKA_SENSOR_PASSWORD"]
    assert (
        "TOPIC_AUTHORIZATION_FAILED"
        in stack.project.run(sys.executable, "-c", _READ, password).stdout
    )


def test_events_and_enrolment_outlast_the_containers(stack, sample):
    sensor = Watched(stack, "main", None, stack.bed.eventually)
    stack.bed.send(frames_of(sample))
    before = len(sensor.wait_for_events(ALERTS, 1))
    stack.project.compose("down")
    stack.project.compose("up", "--detach", "--wait", "--scale", "indexer=2")
    sensor.wait_for("running")
    assert len(sensor.events(ALERTS)) >= before
    since = f"{ALERTS} timestamp>={datetime.now(UTC):%FT%T}Z"
    stack.bed.send(frames_of(sample))
    assert sensor.wait_for_events(since, 50)
