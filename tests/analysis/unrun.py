"""What a change gives before any test runs."""

from provediff.analysis.comparison import compare
from provediff.analysis.edits import find_edits
from provediff.analysis.layout import Layout
from provediff.judge import judge
from provediff.model.change import Change, FileChange
from provediff.model.evidence import Evidence
from provediff.model.project import Project
from provediff.model.tree import MemoryTree


def analyse(before, after, binary=False):
    """The analysis and its judgement, for two whole trees."""
    base, head = (Layout(MemoryTree(side), [Project("", "python")]) for side in (before, after))
    files = tuple(
        FileChange(path if path in before else None, path if path in after else None, binary=binary)
        for path in sorted(before | after)
        if before.get(path) != after.get(path)
    )
    analysis = compare(files, base, head, lambda path: False).analysis
    head.reaching([file.path for file in files])
    edits = find_edits(files, analysis.sources, base, head).edits
    return analysis, judge(Evidence(Change("a", "b", None, files), analysis, edits=edits))
