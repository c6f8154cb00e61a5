from linsang.workbench.anatomy import Anatomy, content_bytes, quoted


def test_each_part_knows_its_place():
    text = 'alert tcp [a, [b, c]] any <> any 80 ( MSG: "a\\;b (c)" ;; nocase; gid:3; sid:"7" );'
    rule = Anatomy.of(text)
    assert rule.header["source address"].text == "[a, [b, c]]"
    assert [(each.name, each.value) for each in rule.options[:2]] == [
        ("msg", '"a\\;b (c)"'),
        ("nocase", ""),
    ]
    assert all(text[each.start : each.end] == each.text for each in rule.options)
    assert rule.identity == (3, 7)


def test_a_modifier_belongs_to_the_content_before_it():
    rule = Anatomy.of('a (content:"a"; http_uri; depth:2; content:"b"; nocase; sid:1;)')
    first, second = rule.named("content")
    assert [[m.text for m in rule.modifiers(each)] for each in (first, second)] == [
        ["depth:2"],
        ["nocase"],
    ]


def test_any_bytes_are_spelled_as_a_content_that_reads_back():
    data = bytes(range(256)) + b'\0"|a|\\;\r\n'
    assert content_bytes(Anatomy.of(f"a (content:{quoted(data)};)").options[0]) == data
    assert quoted(b'GET "\r\n') == '"GET |22 0D 0A|"'
