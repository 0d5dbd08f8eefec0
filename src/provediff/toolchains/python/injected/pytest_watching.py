"""Says whose the coverage and footprints are: a test's, or those of all who share a fixture."""

from __future__ import annotations

from typing import Any

from _pytest.assertion import rewrite

from .pytest_items import Wrapper, file_of, is_canary, name_of, outermost
from .tracing import report_footprints
from .watching import ANY_TEST, RECORDER, owner, switch


class Owners:
    """The pytest plug-in that tells the recorder which test the running code belongs to."""

    def __init__(self) -> None:
        self._test = ANY_TEST

    @outermost
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        if not is_canary(item.nodeid):  # its fixtures count for the test before it
            self._test = owner(file_of(item), name_of(item))
        elif not self._test.startswith(owner(file_of(item))[:-1]):  # that test was spared
            self._test = owner(file_of(item), item.name)
        switch(self._test)
        yield
        switch(ANY_TEST)

    @outermost
    def pytest_sessionfinish(self) -> Wrapper:
        report_footprints()  # before xdist's worker says that it has finished
        yield

    @outermost
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Wrapper:
        if request.scope == "function":
            yield
            return
        sharers = owner(file_of(request.node)) if request.scope in ("class", "module") else ANY_TEST
        interrupted = [switch(sharers)]
        # Finalizers run in reverse, so these two enclose the fixture's own.
        fixturedef.addfinalizer(lambda: switch(interrupted.pop() if interrupted else ANY_TEST))
        yield
        switch(interrupted.pop())
        fixturedef.addfinalizer(lambda: interrupted.append(switch(sharers)))


def join_assertion_rewriting() -> None:
    """Makes pytest's assertion rewriting instrument the watched files too.

    pytest compiles and caches plug-ins itself. If its private names change, such files go unmeasured.
    """
    names = vars(rewrite)
    if not RECORDER.instrument or not {"rewrite_asserts", "_read_pyc", "_write_pyc"} <= names.keys():
        return
    rewrite_asserts, read, write = names["rewrite_asserts"], names["_read_pyc"], names["_write_pyc"]

    def rewrite_both(tree: Any, source: bytes, path: Any = None, *rest: Any, **options: Any) -> None:
        RECORDER.instrument(tree, str(path))
        rewrite_asserts(tree, source, path, *rest, **options)

    names.update(
        rewrite_asserts=rewrite_both,
        _read_pyc=lambda path, *rest: None if RECORDER.is_watched(str(path)) else read(path, *rest),
        _write_pyc=lambda state, code, *rest: (
            RECORDER.is_watched(code.co_filename) or write(state, code, *rest)
        ),
    )
