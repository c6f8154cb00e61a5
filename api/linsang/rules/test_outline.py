import pytest

from linsang.rules.outline import outline
from linsang_ingest.engine.ruleset import Ruleset


def of(options):
    return f"alert ip any any -> any any ({options})"


def test_options_are_read_in_any_case_and_never_from_inside_a_value():
    rule = outline(
        of(
            'MSG:"a (sid:1) \\"b\\"\\; sid:2\\;"; Flowbits: isset , x|y; flowbits:set,z; '
            "flowbits:noalert; metadata:a  b, c d; metadata:e f; GID:3; Sid : 5 ; rev:2"
        )
    )
    assert (rule.key, rule.rev, rule.message) == ((3, 5), 2, 'a (sid:1) "b"; sid:2;')
    assert (rule.tests, rule.sets, rule.noalert) == (("x", "y"), ("z",), True)
    assert rule.metadata == ("a b", "c d", "e f")


@pytest.mark.parametrize("text", [of("sid:five;"), of("sid:1;") + "\\", of('msg:"a\nb"; sid:1;')])
def test_text_without_a_sid_or_beyond_one_line_has_none(text):
    assert outline(text) is None


@pytest.mark.parametrize("options", ["sid:1;", "sid:1", "sid:1; "])
def test_a_rule_is_silenced_whether_or_not_its_last_option_is_closed(options):
    assert outline(of(options)).silenced().text == of("sid:1; noalert;")


def test_added_rules_take_the_place_of_those_with_their_ids_only():
    kept = [of("sid:51;"), of("gid:3; sid:5;"), of('msg:"(sid:5)"; sid:6;')]
    files = {"a.rules": "\n".join([of("sid:5;"), *kept])}
    ruleset = Ruleset(number=1, digest="", address_groups={}, files=files)
    assert ruleset.with_rules(of("SID: 5; rev:2;")).files == {
        "a.rules": "\n".join(kept),
        "added.rules": of("SID: 5; rev:2;") + "\n",
    }
