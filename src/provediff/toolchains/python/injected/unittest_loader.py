"""unittest's own loader, narrowed to the selection and reporting what does not import."""

from __future__ import annotations

import os
import sys
import unittest
from collections.abc import Iterator
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType
from typing import Any

from .describe import definition, failure, portable
from .events import emit
from .request import REQUEST

# Discovery has no public hooks. The two private methods used here are the same from 3.9 to 3.14.
_TestLoader: Any = unittest.TestLoader


def each_test(suite: Any) -> Iterator[Any]:
    if isinstance(suite, unittest.BaseTestSuite):
        for member in suite:
            yield from each_test(member)
    elif suite is not None:
        yield suite


def definition_of(test: Any) -> Any:
    method = getattr(test, "_testMethodName", "")
    return definition(getattr(type(test), method, None), method)


class Loader(_TestLoader):  # type: ignore[misc]  # the base is untyped, for its private methods
    """A unittest loader that notes where each test was found and what failed to load."""

    def __init__(self) -> None:
        super().__init__()
        self.has_failed = False
        self.has_spared = False
        self._file = ""  # being imported
        self._unloaded: set[str] = set()
        self._found_in: dict[int, tuple[Any, str]] = {}  # by identity, as equal tests can be in two files

    def _find_test_path(self, full_path: str, *args: Any, **options: Any) -> Any:
        is_folder = os.path.isdir(full_path)
        if not (REQUEST.wants_folder(full_path) if is_folder else _may_give_wanted_tests(full_path)):
            return None, False
        self._file = os.path.join(full_path, "__init__.py") if is_folder else full_path
        found, recurse = super()._find_test_path(full_path, *args, **options)
        self._note(found, self._file)
        return found, recurse

    def _get_module_from_name(self, name: str) -> ModuleType:
        file = self._file
        try:
            return _import(name, file)
        except BaseException as error:
            self._did_not_load(file, error)
            raise

    def loadTestsFromName(self, name: str, module: ModuleType | None = None) -> Any:
        file = os.path.abspath(name.replace(".", os.sep) + ".py")
        if module is None and os.path.isfile(file):
            if not _may_give_wanted_tests(file):
                return self.suiteClass()
            try:
                import_module(name)
            except (Exception, SystemExit) as error:
                self._did_not_load(file, error)
                return self.suiteClass()
        return super().loadTestsFromName(name, module)

    def loadTestsFromModule(self, module: ModuleType, *args: Any, **options: Any) -> Any:
        suite = super().loadTestsFromModule(module, *args, **options)
        self._note(suite, getattr(module, "__file__", None) or "")
        return suite

    def _note(self, suite: Any, file: str) -> None:
        for test in each_test(suite):
            self._found_in.setdefault(id(test), (test, file))

    def _did_not_load(self, file: str, error: BaseException) -> None:
        if file in self._unloaded:
            return
        self._unloaded.add(file)
        if isinstance(error, unittest.SkipTest):
            emit("result", file=file, name="", outcome="skip", message=str(error))
        else:
            self.has_failed = True
            emit("load-error" if file else "problem", file=file, **failure(error))

    def identify(self, test: Any) -> tuple[str, str]:
        """Gives the file in which the test was found, and the test's name."""
        kind = type(test)
        _, file = self._found_in.get(id(test), (test, ""))
        if not file and kind.__module__ != "unittest.loader":
            file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        name, prefix = str(test.id()), f"{kind.__module__}.{kind.__qualname__}."
        return file, portable(f"{kind.__name__}::{name[len(prefix) :]}" if name.startswith(prefix) else name)

    def narrow(self, suite: Any) -> Any:
        """Removes the unwanted tests from a suite.

        It works in place, so that a project's own kind of suite still runs its tests.
        """
        suite._tests[:] = [member for member in suite if self._keeps(member)]
        return suite

    def _keeps(self, member: Any) -> bool:
        if isinstance(member, unittest.BaseTestSuite):
            self.narrow(member)
            return True
        file, name = self.identify(member)
        if type(member).__module__ != "unittest.loader":
            return REQUEST.wants_test(file, name) and not self._spares(member, file, name)
        # The loader's stand-in for what failed to load or skipped itself.
        if hasattr(member, "_exception"):
            self._did_not_load(file, member._exception)
        return False

    def _spares(self, test: Any, file: str, name: str) -> bool:
        if not REQUEST.spares(file, name):
            return False
        emit("result", file=file, name=name, defined=definition_of(test), reused=True)
        self.has_spared = True
        return True


def _may_give_wanted_tests(file: str) -> bool:
    """A module with `load_tests` can bring in tests from any other."""
    if REQUEST.wants_file(file):
        return True
    if not file.endswith(".py") or not os.path.isfile(file):
        return False
    with open(file, "rb") as source:
        text = source.read()
    return b"def load_tests" in text and b"loadTestsFrom" in text


def _import(name: str, file: str) -> ModuleType:
    """A file in a folder without __init__.py gets its whole path as its name, where its own will not do."""
    try:
        module = import_module(name)
    except ImportError as error:
        if "." in name or "no known parent package" not in str(error):
            raise
        return import_module(_dotted(file))
    found = getattr(module, "__file__", None) or file
    if "." in name or os.path.basename(file) == "__init__.py" or os.path.samefile(found, file):
        return module
    # Another folder has a module of this name, and unittest finds setUpModule by the name.
    spec: Any = spec_from_file_location(_dotted(file), file)
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _dotted(file: str) -> str:
    return os.path.splitext(os.path.relpath(file))[0].replace(os.sep, ".")
