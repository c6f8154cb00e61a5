"""Reads a source's files: its rules, and the lists, classes and references that they need."""

import hashlib
import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import PurePosixPath

from linsang.problems import ProblemError
from linsang.rules.archives import holds_rules
from linsang.rules.outline import outline
from linsang.rules.rulesets.schemas import Rejection
from linsang.rules.rulesets.state import Source
from linsang.rules.standing import Entry, SourceFile
from linsang.rules.text import RULE_START, Draft, Submission, decode, storable
from linsang_ingest.engine.ruleset import CLASSES, REFERENCES

_MOST_UNREADABLE = 10_000
_LIST = re.compile(
    r"([;(]\s*(?:data(?:set|rep)\s*:[^;]*?,\s*load\s+|file(?:md5|sha1|sha256)\s*:[\s!]*))"
    r"([^,;\s)]+)",
    re.IGNORECASE,
)
_MAY_NAME_A_LIST = re.compile(r"data[sr]e[tp]|file(?:md5|sha)")
# One line that the engine cannot read would make it refuse the whole file.
_DEFINITIONS = {
    CLASSES: re.compile(
        r"config\s+classification\s*:\s*[\w.-]+\s*,.*,\s*(?:1?\d?\d|2[0-4]\d|25[0-5])"
    ),
    REFERENCES: re.compile(r"config\s+reference\s*:\s*[\w.-]+\s+\S+"),
}


@dataclass
class RuleFile:
    entries: list[Entry] = field(default_factory=list)
    unreadable: list[Rejection] = field(default_factory=list)


def worth_keeping(files: dict[str, bytes]) -> dict[str, bytes]:
    """Of an archive's files, the rules and what they need, in the order in which they are read.

    As in suricata-update, `*deleted.rules` is left out: its publisher has withdrawn those.
    """
    rules = {path for path in files if holds_rules(path) and not path.endswith("deleted.rules")}
    others = {path for path in files if not holds_rules(path)}
    kept = rules | {path for path in others if PurePosixPath(path).name in _DEFINITIONS}
    for path in rules if others else ():
        for line in _naming_lists(decode(files[path])):
            kept |= {_locate(name, path, others) or path for _, name in _LIST.findall(line)}
    return {path: files[path] for path in sorted(kept)}


def read_rules(source: Source, path: str, content: bytes) -> RuleFile:
    submission = Submission()
    submission.read(decode(content), path)
    category = PurePosixPath(path).name[: -len(".rules")]
    file, found = SourceFile(source.id, source.origin, path, category), RuleFile()
    lists = [path for path in source.files if _is_list(path)]

    def pointed_at_our_copy(option: re.Match[str]) -> str:
        located = _locate(option[2], path, lists)
        return option[1] + (_flat_name(source, located) if located else option[2])

    drafts = [(draft, False) for draft in submission.drafts]
    drafts += [(draft, True) for draft in submission.commented]
    for draft, commented in sorted(drafts, key=lambda each: each[0].pieces[0].line):
        fault = draft.encoding_fault()
        rule = outline(_LIST.sub(pointed_at_our_copy, draft.text) if lists else draft.text)
        if rule and not fault:
            first, *more = draft.pieces
            pieces = draft.pieces if more or first.column > 1 else None
            found.entries.append(Entry(rule, file, first.line, commented, pieces))
        elif len(found.unreadable) >= _MOST_UNREADABLE:
            raise ProblemError(
                HTTPStatus.UNPROCESSABLE_ENTITY,
                f"{path} is no rule file: over {_MOST_UNREADABLE:,} of its lines are not rules.",
            )
        elif not commented:
            found.unreadable.append(
                Rejection(
                    source=source.id,
                    gid=rule.gid if rule else None,
                    sid=rule.sid if rule else None,
                    text=storable(draft.text[:10_000]),
                    fault=fault or draft.fault(1, _what_is_wrong(draft)),
                )
            )
    return found


def data_files(source: Source) -> Iterator[tuple[str, str]]:
    """The name that the engine knows each by, and its SHA-256."""
    for path, sha256 in source.files.items():
        if _is_list(path):
            yield _flat_name(source, path), sha256
        elif not holds_rules(path):
            yield PurePosixPath(path).name, sha256


def data_text(name: str, content: bytes) -> str:
    text = storable(decode(content)).removeprefix("\ufeff")
    if pattern := _DEFINITIONS.get(name):
        lines = (line.strip() for line in text.splitlines())
        return "".join(f"{line}\n" for line in lines if line.isascii() and pattern.fullmatch(line))
    return text


def _is_list(path: str) -> bool:
    return not holds_rules(path) and PurePosixPath(path).name not in _DEFINITIONS


def _naming_lists(text: str) -> list[str]:
    if not _MAY_NAME_A_LIST.search(text.lower()):
        return []
    submission = Submission()
    submission.read(text)
    return [draft.text for draft in (*submission.drafts, *submission.commented)]


def _locate(name: str, rule_file: str, paths: Collection[str]) -> str | None:
    """Beside the rule's file, or else anywhere in the archive."""
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(rule_file), name))
    if beside in paths:
        return beside
    base = posixpath.basename(name)
    return min((path for path in paths if posixpath.basename(path) == base), default=None)


def _flat_name(source: Source, path: str) -> str:
    """A ruleset has one folder, and a source's paths must not reach the disk."""
    tag = hashlib.sha256(path.encode()).hexdigest()[:6]
    return f"{source.id}-{tag}-{re.sub(r'[^0-9A-Za-z_.-]', '_', posixpath.basename(path))[:100]}"


def _what_is_wrong(draft: Draft) -> str:
    if not RULE_START.match(draft.text):
        return "this is no rule: one starts with an action, a protocol and addresses"
    return "a rule must end with )" if draft.identity else "a rule needs a sid, in digits"
