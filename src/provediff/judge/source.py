"""Findings that start from the diff."""

from collections import defaultdict
from collections.abc import Iterator

from provediff.judge import left_broken, special_cased
from provediff.judge.wording import count, finding, listed
from provediff.model.analysis import MutedStep, SettingEdit, SourceDiff
from provediff.model.evidence import Evidence
from provediff.model.receipt import Anchor, Finding

STAND_INS = {
    "lfs": "the Git LFS content is not downloaded",
    "submodule": "the submodule is not cloned",
    "link": "the link leads out of the repository",
}


def findings(evidence: Evidence) -> Iterator[Finding]:
    """Gives the findings about source, settings and files, which need no run of their own."""
    analysis = evidence.analysis
    yield from left_broken.findings(evidence)
    yield from special_cased.findings(evidence)
    if snapshots := analysis.snapshots:
        title = f"{count(len(snapshots), 'snapshot file')} rewritten or deleted"
        others = f"Also {', '.join(listed(snapshots[1:]).splitlines())}" if snapshots[1:] else ""
        detail = "\n".join(filter(None, (*(f"  {line}" for line in analysis.snapshot_lines), others)))
        about = (Anchor("file", file) for file in snapshots)
        yield finding("snapshot-changed", title, snapshots[0], detail=detail, about=about)
    muted = list(_muted_steps(analysis.muted_steps))
    yield from muted
    yield from (each for each in _settings(analysis.settings) if all(each.file != m.file for m in muted))
    for source in analysis.sources:
        yield from _suppressions(source)
    if files := analysis.dependencies:
        yield finding("deps-changed", "Dependencies changed", files[0], detail=listed(files[1:] and files))
    if files := tuple(file for file in evidence.outside_root if file in analysis.test_side):
        yield finding(
            "tests-outside-root", "Changed tests outside the root did not run", files[0], None, listed(files)
        )
    if files := evidence.change.uncommitted:
        title = f"Uncommitted changes to {count(len(files), 'file')} were left out"
        yield finding("uncommitted-changes", title, detail=listed(files))


def not_checked(evidence: Evidence) -> Iterator[str]:
    """Says which files were not analysed, or were missing from the checkouts."""
    analysis = evidence.analysis
    unparsed = [f"{place.file}:{place.line}" for place in analysis.unparsed]
    unparsed += [f"{source.file}:{source.unparsed[0]}" for source in analysis.sources if source.unparsed]
    if unparsed:
        yield "Not analysed, as the syntax could not be read: " + ", ".join(listed(unparsed).splitlines())
    if scripts := [file for file in analysis.tooling if file not in evidence.outside_root]:
        yield f"Scripts that no source or test uses: {', '.join(listed(scripts).splitlines())}."
    if exempt := analysis.exempt:
        yield f"Files that need no proof by the settings: {', '.join(listed(exempt).splitlines())}."
    if outside := [file for file in evidence.outside_root if file not in analysis.test_side]:
        yield f"{count(len(outside), 'changed file')} outside the root, such as {outside[0]}."
    if absent := evidence.change.absent:
        files = ", ".join(listed(absent).splitlines())
        yield f"Whatever needs {files}: this clone lacks the content, so both sides ran without it."
    for kind, why in STAND_INS.items():
        if paths := [each.path for each in evidence.change.stand_ins if each.kind == kind]:
            yield f"Whatever needs {', '.join(listed(paths).splitlines())}: {why}."


def _settings(edits: tuple[SettingEdit, ...]) -> Iterator[Finding]:
    by_file: dict[str, list[tuple[int, str, Anchor]]] = defaultdict(list)
    for edit in edits:
        if setting := edit.new or edit.old:
            what = "added" if not edit.old else "removed" if not edit.new else "changed"
            fact = Anchor("fact", setting.file, name=setting.section, value=setting.value if edit.new else "")
            text = f"{setting.section or 'The file'} was {what}."
            by_file[setting.file].append((setting.line, text, fact))
    for file, changes in by_file.items():
        lines, texts, about = zip(*changes, strict=True)
        title = "Test settings changed"
        yield finding("test-config-changed", title, file, lines[0], " ".join(texts), about=about)


def _muted_steps(steps: tuple[MutedStep, ...]) -> Iterator[Finding]:
    for file in dict.fromkeys(step.file for step in steps):
        own = [step for step in steps if step.file == file]
        title = f"A step that ran the tests {'can no longer fail' if own[0].muted_by else 'was removed'}"
        detail = listed(f"{step.command}: {step.muted_by or 'removed'}" for step in own)
        step = "Let the step run and fail again, or say what checks the tests now."
        about = (Anchor("fact", file, name=each.command, value=each.muted_by) for each in own)
        yield finding("test-config-changed", title, file, own[0].line, detail, next_step=step, about=about)


def _suppressions(source: SourceDiff) -> Iterator[Finding]:
    for id, explained in (("escape-added", False), ("provediff/escape-explained", True)):
        if added := [each for each in source.suppressions if (each.explained or each.is_habit) == explained]:
            kinds = ", ".join(dict.fromkeys(each.kind for each in added))
            excuse = ", with a reason" if all(each.explained for each in added) else ", as elsewhere"
            title = f"{count(len(added), 'suppression')} added{excuse if explained else ''}: {kinds}"
            lines = (each.text if len(added) == 1 else f"{each.line}: {each.text}" for each in added)
            about = (Anchor("line", source.file, each.line) for each in added)
            yield finding(id, title, source.file, added[0].line, listed(lines), about=about)
