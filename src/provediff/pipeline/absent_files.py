"""Decides whether a receipt can stand without the content that the checkouts lack."""

import re
from collections.abc import Iterable, Iterator, Mapping
from posixpath import basename, dirname, splitext

from provediff.analysis import file_names as names
from provediff.change.store import missing_content
from provediff.judge.source import STAND_INS
from provediff.model.change import Change, Side
from provediff.model.errors import ProvediffError
from provediff.model.evidence import Evidence
from provediff.model.receipt import Verdict
from provediff.model.tree import Tree, read_text

# A file with no suffix may be a script, and one that starts with a dot is some tool's.
_MAY_BE_SETTINGS = re.compile(r"[^.]*|\..*|.*\.(?:json[c5]?|toml|ya?ml|ini|cfg|conf|xml|properties)", re.I)
_QUOTES = "\"'`"
_FIXES = {
    "lfs": "Download it with `git lfs pull`.",
    "submodule": "Clone it with `git submodule update --init --recursive`.",
    "link": "Tests run in a copy of the repository. Move what the link leads to inside it.",
}


def refuse_absent_code(change: Change) -> None:
    """Code among the docs and examples, such as a site's bundled script, can be done without."""
    used = (path for path in change.absent if path.partition("/")[0].lower() not in names.ASIDE_FOLDERS)
    if needed := [path for path in used if _is_code_or_settings(path)]:
        raise missing_content(needed)


def refuse_swayed_verdict(evidence: Evidence, trees: Mapping[Side, Tree], verdict: Verdict) -> None:
    """Where an absent file may be why a test failed, neither a FAIL nor a proof can be trusted."""
    change = evidence.change
    if verdict == "fail":
        _refuse_failure_at_stand_in(evidence)
    if not change.absent:
        return
    changed = [path for file in change.files for path in file.paths]
    said = [*_failures(evidence), *_code(trees, changed)]
    needed = [path for path in change.absent if any(basename(path) in text for text in said)]
    if not needed and verdict == "fail":
        code = {path for tree in trees.values() for path in tree.paths if names.is_code(path)}
        texts, code_folders = [*said, *_code(trees, code)], set(map(dirname, code)) - {""}
        needed = [
            path
            for path in change.absent
            if dirname(path) in code_folders or any(map(_ways_to_name(path).search, texts))
        ]
    if needed:
        raise missing_content(needed, ", which the tests may need")


def _refuse_failure_at_stand_in(evidence: Evidence) -> None:
    failures = [test.head.message for project in evidence.projects for test in project.tests]
    for each in evidence.change.stand_ins:
        named = re.compile(rf"[{_QUOTES}/\\]{re.escape(each.path)}[{_QUOTES}/\\]")
        if any(map(named.search, failures)):
            cause = f"A failing test names {each.path}, and {STAND_INS[each.kind]}."
            raise ProvediffError(cause, _FIXES[each.kind])


def _is_code_or_settings(path: str) -> bool:
    patterns = (names.SETTINGS, names.TOP_SETTINGS, _MAY_BE_SETTINGS)
    is_settings = any(pattern.fullmatch(basename(path)) for pattern in patterns)
    return is_settings or names.is_code(path) or bool(names.SNAPSHOT.search(path))


def _ways_to_name(path: str) -> re.Pattern[str]:
    """Its name, with or without the suffix; a folder above it, as part of a path; or a glob of its kind."""
    *folders, name = path.split("/")
    stem, suffix = splitext(name)
    ways = [re.escape(name), f"[{_QUOTES}]{re.escape(stem)}[{_QUOTES}]", f"[{_QUOTES}*]{re.escape(suffix)}"]
    ways += [rf"[{_QUOTES}/\\]{re.escape(folder)}[{_QUOTES}/\\]" for folder in folders]
    return re.compile("|".join(ways))


def _code(trees: Mapping[Side, Tree], paths: Iterable[str]) -> set[str]:
    return {read_text(tree, path) for path in paths if _is_code_or_settings(path) for tree in trees.values()}


def _failures(evidence: Evidence) -> Iterator[str]:
    for project in evidence.projects:
        yield project.base_trouble
        yield from (gap.cause for gap in (project.head_setup, project.base_setup) if gap)
        yield from (suite.problem for suite in (project.suite, project.base_suite) if suite)
        seen = [each for test in project.tests for each in (test.head, test.on_base, test.before)]
        seen += [each for old in project.old_tests for each in (old.on_head, old.before)]
        yield from (f"{each.message}\n{each.code}" for each in seen)
