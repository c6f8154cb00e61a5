import codecs

import pytest

from linsang.rules.text import Submission, decode

ONE = 'alert tcp any any -> any any (msg:"Café\u2019s"; content:"a  b"; sid:1;)'
TWO = 'alert udp any any -> any any (msg:"two"; sid:2;)'
CLEAN = f"{ONE}\n{TWO}\n"


def read(data):
    submission = Submission()
    submission.read(decode(data) if isinstance(data, bytes) else data)
    return submission


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        f"\ufeff{ONE}\n\ufeff{TWO}",
        f"\n\t {ONE}  \n\n  # A note that ends in \\\n  {TWO}",
        b"# caf\xe9\n" + CLEAN.encode(),
        CLEAN.replace("; sid", "; \\\nsid"),
        CLEAN.replace("; sid", "; \\ \t\r\n# why\r\nsid"),
        CLEAN.replace("a  b", "a\\\n  b"),
        CLEAN.replace("; ", ";\n    ").replace(" (", "\n("),
    ],
)
def test_a_file_as_people_save_it_holds_the_same_rules(saved):
    assert [draft.text for draft in read(saved).drafts] == [ONE, TWO]


def test_only_real_line_ends_end_a_line():
    rule = ONE.replace("a  b", "a\x0c\x85\u2028b")
    assert [draft.text for draft in read(rule).drafts] == [rule]


def test_an_unclosed_rule_does_not_swallow_the_next():
    assert [draft.text for draft in read(f"{ONE[:-1]}\n{TWO}").drafts] == [ONE[:-1], TWO]


def test_commented_rules_are_kept_apart_and_notes_are_not_kept():
    folded = TWO.replace("; sid", "; \\\n#sid")
    submission = read(f"#{ONE}\n  ## {folded}\n# alert readers will notice\n")
    assert submission.drafts == []
    assert [draft.text for draft in submission.commented] == [ONE, TWO]


def test_a_fault_is_placed_in_the_line_that_it_came_from():
    [draft] = read('\n  alert ip any any -> any any (msg:"é"; \\\n\tbad:1;\n   worse:2;)').drafts
    places = [draft.fault(draft.text.index(word) + 1, "") for word in ("ip", "bad", "worse")]
    assert [(fault.line, fault.column) for fault in places] == [(2, 9), (3, 2), (4, 4)]


def test_a_byte_that_is_not_utf8_spoils_its_own_rule_only():
    bad, good = read(b'alert ip any any -> any any (msg:"caf\xe9";)\n' + TWO.encode()).drafts
    fault = bad.encoding_fault()
    assert (fault.line, fault.column) == (1, 38)
    assert "|E9|" in fault.message
    assert good.encoding_fault() is None


@pytest.mark.parametrize(
    ("options", "identity", "rev", "message"),
    [
        ('msg:"a"; sid:5;', (1, 5), 0, "a"),
        ('MSG: "a \\"b\\"\\; (c)" ; GID:3; Sid : 5 ; rev:2', (3, 5), 2, 'a "b"; (c)'),
        ('sid:5; content:"\\; sid:6\\;"; metadata:sid 7;', (1, 5), 0, ""),
        ("sid:five;", None, 0, ""),
    ],
)
def test_identity_and_message_are_read_from_the_options(options, identity, rev, message):
    [draft] = read(f"alert ip any any -> any any ({options})").drafts
    assert (draft.identity, draft.rev, draft.message) == (identity, rev, message)
