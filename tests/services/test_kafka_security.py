"""The indexer and the server, on a Kafka listener that demands TLS and a password."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from linsang_ingest.kafka.clients import BrokerError
from linsang_ingest.kafka.topics import Topics
from linsang_ingest.services import Security, Subscription

from .pipeline import linsang, message


@pytest.fixture
def security(kafka):
    return Security(True, kafka.ca, kafka.user, kafka.password)


def secure_flags(kafka, password=None):
    return [
        *("--kafka", kafka.secure_address, "--kafka-ca", kafka.ca),
        *("--kafka-user", kafka.user, "--kafka-password", password or kafka.password),
    ]


def test_events_dead_letters_and_the_backlog_go_through_it(pipeline, kafka, eve, appliance):
    appliance.stop()
    appliance.start(*pipeline.flags, *secure_flags(kafka))
    pipeline.send([*map(message, eve), (b"junk", None, None)])
    assert appliance.client().get("/pipeline").json()["kafka"]["backlog"] == len(eve) + 1
    pipeline.start_indexer(*secure_flags(kafka))
    assert len(pipeline.drained()) == len(eve)
    assert [value for value, _ in pipeline.dead_letters()] == [b"junk"]


@pytest.mark.parametrize("mechanism", ["SCRAM-SHA-512", "SCRAM-SHA-256", "plain"])
def test_each_mechanism_signs_in(kafka, security, pipeline, mechanism):
    chosen = replace(security, mechanism=mechanism)
    topics = Topics(Subscription(kafka.secure_address, security=chosen))
    assert topics.generation(pipeline.name) == pipeline.topics.generation(pipeline.name)


def test_a_wrong_setting_is_named(kafka, security, tmp_path):
    secure, by_name = kafka.secure_address, kafka.secure_address.replace("127.0.0.1", "localhost")
    cases = [
        (secure, replace(security, password="wrong"), "valid user and password"),
        (secure, replace(security, ca=None), "cannot be trusted"),
        (by_name, security, "for another name"),
        (secure, replace(security, ca=tmp_path / "none.pem"), "Cannot read certificates"),
        (secure, replace(security, user=None), "together"),
        (secure, replace(security, mechanism="GSSAPI"), "must be one of"),
        (secure, Security(), "check --kafka-tls"),
        (secure, Security(ca=kafka.ca), "--kafka-user"),
        (kafka.address, security, "check --kafka-tls"),
        (kafka.address, replace(security, tls=False, ca=None), "does not offer SCRAM-SHA-512"),
    ]

    def check(brokers, chosen, cause):
        with pytest.raises(BrokerError, match=cause):
            Topics(Subscription(brokers, security=chosen)).create()

    # Each waits for its request to time out.
    with ThreadPoolExecutor(len(cases)) as pool:
        list(pool.map(check, *zip(*cases, strict=True)))


def test_a_wrong_password_ends_the_indexer(pipeline, kafka):
    result = linsang("index", *pipeline.flags, *secure_flags(kafka, "hunter2"))
    cause = f"linsang: Kafka at {kafka.secure_address} needs a valid user and password.\n"
    assert (result.returncode, result.stderr) == (1, cause)
