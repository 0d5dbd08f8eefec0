"""Narrows pytest's own collection to the selection, and notes what did not load."""

from __future__ import annotations

import os
from typing import Any

import pytest
from _pytest.reports import CollectReport

from .describe import failure
from .events import emit
from .imports import note_imports
from .pytest_canary import plant, settle
from .pytest_items import Wrapper, facts_of, file_of, is_file, name_of, outermost, skip_reason
from .pytest_results import Results
from .request import REQUEST

_ORDERING_MARKS = {"order", "run", "dependency", "depends", "incremental"}


def load_error(error: BaseException, file: str) -> dict[str, Any]:
    """Describes the error that kept a file from loading, without the errors that pytest wraps it in."""
    while type(error).__name__ in ("CollectError", "ConftestImportFailure"):
        file = str(getattr(error, "path", file))
        cause = error.__cause__ or error.__context__
        if cause is None:
            break
        error = cause
    return {"file": file, **failure(error)}


def _is_unwanted_folder(path: object) -> bool | None:
    """Never False, which would overrule the project's own ignores."""
    return (not REQUEST.wants_folder(path) and os.path.isdir(str(path))) or None


def _wanted(items: list[Any]) -> list[Any]:
    if not REQUEST.is_selection:
        return list(items)
    return [item for item in items if REQUEST.wants_test(file_of(item), name_of(item))]


def _have_an_order(items: list[Any]) -> bool:
    return any(mark.name in _ORDERING_MARKS for item in items for mark in item.iter_markers())


def _without_spared(items: list[Any], config: Any) -> list[Any]:
    """Gives each spared test its result. Under xdist every worker collects it, and the first speaks."""
    spared = [item for item in items if REQUEST.is_traced and REQUEST.spares(file_of(item), name_of(item))]
    if not spared or _have_an_order(items):
        return items
    if getattr(config, "workerinput", {}).get("workerid", "gw0") == "gw0":
        for item in spared:
            emit("result", **facts_of(item), reused=True)
    gone = set(map(id, spared))
    return [item for item in items if id(item) not in gone]


def _ordered(items: list[Any]) -> list[Any]:
    if not REQUEST.fail_fast or _have_an_order(items):
        return items
    return REQUEST.in_order(items, lambda item: (file_of(item), name_of(item)), lambda item: item.listchain())


class _FolderFilter:
    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: object) -> bool | None:
        return _is_unwanted_folder(collection_path)


class _FolderFilterOfPytest6:
    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, path: object) -> bool | None:
        return _is_unwanted_folder(path)


class _FileFilter:
    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> CollectReport | None:
        """Here, since pytest does not offer to ignore a file that `testpaths` or an argument names."""
        if is_file(collector) and not REQUEST.wants_file(file_of(collector)):
            return CollectReport(collector.nodeid, "passed", None, [])
        return None


class Collection:
    """The pytest plug-in that collects the requested tests and notes what failed to load."""

    def pytest_sessionstart(self, session: Any) -> None:
        if REQUEST.is_selection:
            folders = _FolderFilter() if hasattr(pytest, "version_tuple") else _FolderFilterOfPytest6()
            session.config.pluginmanager.register(folders, "provediff-folders")
            session.config.pluginmanager.register(_FileFilter(), "provediff-files")

    @outermost
    def pytest_make_collect_report(self, collector: Any) -> Wrapper:
        """Attaches an event to the report of a collector that failed or was skipped.

        xdist carries the report to the one process that writes events.
        """
        outcome = yield
        if outcome.excinfo:
            return
        report, file = outcome.get_result(), file_of(collector)
        raised = getattr(getattr(report, "call", None), "excinfo", None)
        if report.failed:
            fields = load_error(raised.value, file) if raised else {"message": str(report.longrepr)}
            report.provediff = {"event": "load-error", "file": file, **fields}
        elif report.skipped:
            name = "" if os.path.isdir(file) else name_of(collector)
            fields = {"file": file, "name": name, "outcome": "skip", "message": skip_reason(report)}
            report.provediff = {"event": "result", **fields}

    @outermost
    def pytest_collection_modifyitems(self, items: list[Any]) -> Wrapper:
        items.extend(plant(_wanted(items)))
        yield

    @outermost
    def pytest_collection_finish(self, session: Any) -> Wrapper:
        due = settle(session.items, _ordered(_wanted(session.items)))
        session.items[:] = _without_spared(due, session.config)
        note_imports()
        # Of the wrappers that ask to be first, the one registered last is the outermost.
        if not session.config.pluginmanager.has_plugin("provediff-results"):
            session.config.pluginmanager.register(Results(session.items), "provediff-results")
        yield
