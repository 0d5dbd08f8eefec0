"""Takes out of a crossed test side what cannot load there, so that the other tests still run."""

from collections import defaultdict
from collections.abc import Iterable, Set

from provediff.analysis.kept_outlines import kept_outline
from provediff.analysis.layout import Layout
from provediff.execution.attempt import Attempt
from provediff.model.run import LoadError, Place
from provediff.syntax.prune import prune
from provediff.toolchains import language_of


def pruned_files(attempt: Attempt, tests: Layout, absent: Set[str]) -> dict[str, bytes]:
    """Gives new content for each test-side file that the attempt's load errors point to."""
    blamed: dict[str, list[LoadError]] = defaultdict(list)
    for error in attempt.load_errors:
        blamed[_blamed_file(error, tests)].append(error)
    pruned = {}
    for file, errors in blamed.items():
        language, content = language_of(file), attempt.tree.read(file)
        if not language or content is None or not _has_test_side(file, tests):
            continue
        lines = {line for error in errors for line in _lines_in(file, error.frames)[-1:]}
        message = "\n".join(error.message for error in errors)
        suspects = () if all(error.exact for error in errors) else absent
        if result := prune(content, kept_outline(language, file, content), lines, message, suspects):
            pruned[file] = result.content
    return pruned


def _blamed_file(error: LoadError, tests: Layout) -> str:
    """The last test-side file on the way to the error."""
    return next((at.file for at in reversed(error.frames) if _has_test_side(at.file, tests)), error.file)


def _has_test_side(file: str, tests: Layout) -> bool:
    if file not in tests.tree.paths or tests.doc_tests(file):  # examples keep no file from loading
        return False
    return tests.role(file) in ("test", "support") or bool(
        (found := tests.outline(file)) and found.inline_tests
    )


def _lines_in(file: str, frames: Iterable[Place]) -> list[int]:
    return [frame.line for frame in frames if frame.file == file]
