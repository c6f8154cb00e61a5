from linsang.workbench.kin import Kinship
from linsang_ingest.engine.ruleset import ADDED, Ruleset

RULES = {
    1: "flowbits:isset,a|b",
    2: "flowbits:set,b; flowint:count,>,2",
    3: "flowint:count,+,1; xbits:isset,seen,track ip_src",
    4: "hostbits:set,seen",
    5: 'content:"x"; bypass',
    6: 'flowbits:isset,b; msg:"only reads, like a bypass"',
    7: "flowbits:set,ab; flowbits:set,count",
}


def kin_of_the_first(rules):
    text = "".join(f"alert ip any any -> any any ({o}; sid:{sid};)\n" for sid, o in rules.items())
    files = {"a.rules": text, "b.rules": "pass ip any any -> any any (sid:11;)\n"}
    kinship = Kinship(Ruleset(number=1, digest="", address_groups={}, files=files))
    return kinship.narrowed(kinship.find((1, 1)))


def test_kin_are_those_that_change_what_a_rule_reads_and_those_that_end_inspection():
    lines = kin_of_the_first(RULES).files[ADDED].splitlines()
    assert sorted(int(line.rpartition(":")[2].strip(";)")) for line in lines) == [1, 2, 3, 4, 5, 11]


def test_the_digest_changes_with_kin_alone():
    digest = kin_of_the_first(RULES).digest
    assert kin_of_the_first(RULES | {6: "ttl:1"}).digest == digest
    assert kin_of_the_first(RULES | {4: "hostbits:set,seen; ttl:1"}).digest != digest
