"""Starts the project's own Django test command, and listens to the runner that this makes."""

from __future__ import annotations

import os
import runpy
import sys
import unittest
from collections.abc import Callable
from hashlib import sha256
from importlib import import_module
from importlib.machinery import PathFinder
from typing import Any

from .describe import failure
from .events import emit
from .request import REQUEST, leave_sys_path
from .tracing import report_footprints
from .unittest_loader import Loader, each_test
from .unittest_main import is_plain, run_canary, sharers
from .unittest_results import Results, results_behind
from .watching import ANY_TEST, switch

_LONGEST_DATABASE_NAME = 63  # PostgreSQL's
_FOREIGN_RUNNER = (
    "The test command ran no suite through Django's DiscoverRunner. Set `command` and `junit` to run it."
)


def main() -> int:
    leave_sys_path()
    session = _Session()
    sys.meta_path.insert(0, _AfterImport("django.test.runner", session.adapt))
    if REQUEST.options["spare_settings"]:
        sys.meta_path.insert(0, _AfterImport("django.conf", _offer_spare_settings))
    code: object = 0
    try:
        _start_command()
    except SystemExit as leaving:
        code = leaving.code
        if isinstance(code, str):
            emit("problem", message=code)
    except Exception as error:
        emit("problem", **failure(error.__cause__ or error))  # manage.py rewords a failed import
        raise
    if session.has_ended:
        report_footprints()
        emit("end")
    elif not code and not session.has_begun:
        emit("problem", message=_FOREIGN_RUNNER)
    return 1 if code or session.loader.has_failed else 0


def _start_command() -> None:
    root, script = os.getcwd(), REQUEST.options["script"]
    os.chdir(REQUEST.options["folder"])
    home = os.path.dirname(os.path.abspath(script))
    sys.path[0] = home if script else os.getcwd()
    sys.path.append(root)
    sys.argv[:] = [script or "django-admin", *REQUEST.options["subcommand"].split(), *REQUEST.args]
    if script:
        runpy.run_path(os.path.abspath(script), run_name="__main__")
    else:
        import_module("django.core.management").execute_from_command_line()


def _offer_spare_settings(module: Any) -> None:
    """Names the project's settings for tests, if nothing has named any by the time that Django needs them."""
    set_up = module.LazySettings._setup

    def set_up_with_spare(settings: Any, *args: Any, **options: Any) -> None:
        os.environ.setdefault(module.ENVIRONMENT_VARIABLE, REQUEST.options["spare_settings"])
        set_up(settings, *args, **options)

    module.LazySettings._setup = set_up_with_spare


class _AfterImport:
    """Waits for a module of Django's to be imported, since the project may have to prepare for it first."""

    def __init__(self, name: str, adapt: Callable[[Any], None]) -> None:
        self._name, self._adapt = name, adapt

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec: Any = PathFinder.find_spec(name, path) if name == self._name else None
        if spec:
            execute = spec.loader.exec_module

            def execute_and_adapt(module: Any) -> None:
                execute(module)
                self._adapt(module)

            spec.loader.exec_module = execute_and_adapt
        return spec


class _Session:
    """Wraps the steps of the first runner that is made, outside any of the project's overrides."""

    def __init__(self) -> None:
        self.loader = Loader()
        self.has_begun = False
        self.has_ended = False
        self._runner: Any = None
        self._heard: list[Results] = []

    def adapt(self, module: Any) -> None:
        kind, initialise = module.DiscoverRunner, module.DiscoverRunner.__init__
        kind.test_loader = self.loader

        def initialise_and_wrap(runner: Any, *args: Any, **options: Any) -> None:
            initialise(runner, *args, **options)
            if self._runner is None:  # any later one is a test's own
                self._runner = runner
                _wrap(runner, "build_suite", self._build_suite)
                _wrap(runner, "get_databases", _get_databases)
                _wrap(runner, "setup_databases", _setup_databases)
                _wrap(runner, "run_suite", self._run_suite)

        kind.__init__ = initialise_and_wrap
        _enclose_set_up_and_teardown(module.SimpleTestCase)

    def _build_suite(self, build: Callable[..., Any], *args: Any, **options: Any) -> Any:
        runner, self.has_begun = self._runner, True
        # Parallel workers would replay their results to us, without frames or coverage.
        vars(runner).update(parallel=0, interactive=False, keepdb=False, pdb=False)
        suite = self.loader.narrow(build(*args, **options))
        if REQUEST.fail_fast and is_plain(suite):
            tests = REQUEST.in_order(list(each_test(suite)), self.loader.identify, sharers)
            # Tests that empty the database must stay behind those that roll it back.
            kinds = runner.reorder_by
            suite._tests[:] = sorted(tests, key=lambda test: [not isinstance(test, kind) for kind in kinds])
        return suite

    def _run_suite(self, run: Callable[..., Any], *args: Any, **options: Any) -> Any:
        suites: Any = unittest.TestSuite
        plain_run = suites.run

        def run_heard(suite: Any, result: Any, *rest: Any, **more: Any) -> Any:
            """Only here are the final suite and the project's own kind of result both known."""
            self._heard.append(Results(list(each_test(suite)), self.loader.identify))
            self._heard[-1].listen_to(result)
            result.failfast = REQUEST.fail_fast
            suites.run = plain_run
            try:
                return plain_run(suite, result, *rest, **more)
            finally:
                suites.run = run_heard

        suites.run = run_heard
        try:
            result = run(*args, **options)
        finally:
            suites.run = plain_run
        switch(ANY_TEST)
        if REQUEST.canary and (self.loader.has_spared or any(each.has_results for each in self._heard)):
            run_canary(import_module("django.test").TestCase)
        self.has_ended = bool(self._heard) and all(
            each.is_complete or (REQUEST.fail_fast and each.has_failure) for each in self._heard
        )
        return result


def _wrap(runner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    if own := getattr(runner, name, None):
        setattr(runner, name, lambda *args, **options: wrapper(own, *args, **options))


def _enclose_set_up_and_teardown(case: Any) -> None:
    """Django loads fixtures before `startTest`, and checks constraints after `stopTest`."""
    call = case.__call__

    def call_enclosed(test: Any, result: Any = None) -> Any:
        if not (results := results_behind(result)):
            return call(test, result)
        with results.around(test):
            return call(test, result)

    case.__call__ = call_enclosed


def _get_databases(get: Callable[..., Any], suite: Any) -> Any:
    """A plain TestCase may count on the database of tests that we left out, and would get the real one."""
    aliases, guarded = get(suite), import_module("django.test").SimpleTestCase
    is_exposed = not all(isinstance(test, guarded) for test in each_test(suite))
    is_due = REQUEST.is_partial and REQUEST.options["database"] and is_exposed
    if is_due and import_module("django.db").connection.vendor != "unknown":  # as when none is configured
        return {"default": False, **aliases} if isinstance(aliases, dict) else {"default", *aliases}
    return aliases


def _setup_databases(set_up: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """Django drops a test database that it finds: the user's, or that of a run beside this one."""
    ending = "_" + sha256(os.fsencode(REQUEST.checkout)).hexdigest()[:8]
    names = []
    for connection in import_module("django.db").connections.all():
        if connection.vendor in ("postgresql", "mysql"):
            name = connection.creation._get_test_db_name()[: _LONGEST_DATABASE_NAME - len(ending)]
            names.append((connection, name))
        elif connection.vendor == "sqlite":
            name = str(connection.creation._get_test_db_name())
            names += [] if connection.creation.is_in_memory_db(name) else [(connection, name)]
    for connection, name in names:  # only now, as aliases may share their settings
        connection.settings_dict["TEST"]["NAME"] = name + ending
    return set_up(*args, **options)
