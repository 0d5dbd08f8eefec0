"""Notices the plain values that a test puts in place of a variable or of a module's or class's member."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from unittest import mock

from .describing import Origins, UnknownValueError
from .names import own_name
from .terms import Term, plain, term


class Patches:
    """Gives each test's patches as steps, so that they are in force when its calls are repeated."""

    def __init__(self, origins: Origins) -> None:
        self._origins = origins
        self._usual: dict[str, str | None] = {}  # the earlier values of the variables that tests set
        self._members: list[tuple[Any, str, Any]] = []  # the holder, the name and the value
        self._test: object = None
        self._told: set[Term] = set()
        self._follow_variables()
        self._follow_mock()
        self._follow_monkeypatch()

    def new_in(self, test: object) -> list[Term]:
        """Lists those in force that this test has not been given yet. `test` is None outside any test."""
        if test is None:
            self._usual.clear()
            return []
        if test != self._test:
            self._test, self._told = test, set()
        found = [each for each in (*self._of_variables(), *self._of_members()) if each not in self._told]
        self._told.update(found)
        return found

    def _of_variables(self) -> Iterator[Term]:
        for name, usual in self._usual.items():
            if (value := os.environ.get(name, usual)) != usual and not name.startswith("PYTEST_"):
                with suppress(UnknownValueError):
                    yield term("patch-variable", name, *self._origins.describe(value))

    def _of_members(self) -> Iterator[Term]:
        self._members = [each for each in self._members if vars(each[0]).get(each[1], self) is each[2]]
        for holder, name, value in self._members:
            # As code, which is never varied: another value might be one that the project never has.
            yield term("patch-member", name, term("name", own_name(holder)), term("code", repr(value)))

    def _note(self, holder: Any, name: str) -> None:
        if own_name(holder) and not name.startswith("_") and plain(value := vars(holder).get(name, self)):
            self._members.append((holder, name, value))

    def _follow_variables(self) -> None:
        put = os.putenv  # which `os.environ` calls before it changes

        def followed(name: Any, value: Any) -> None:
            self._usual.setdefault(os.fsdecode(name), os.environ.get(os.fsdecode(name)))
            put(name, value)

        os.putenv = followed

    def _follow_mock(self) -> None:
        enter = mock._patch.__enter__

        def followed(patch: Any) -> Any:
            new = enter(patch)
            self._note(patch.target, patch.attribute)
            return new

        mock._patch.__enter__ = followed  # type: ignore[method-assign]

    def _follow_monkeypatch(self) -> None:
        if not (patcher := getattr(sys.modules.get("_pytest.monkeypatch"), "MonkeyPatch", None)):
            return
        set_member = patcher.setattr

        def followed(patch: Any, *arguments: Any, **named: Any) -> None:
            set_member(patch, *arguments, **named)
            self._note(*patch._setattr[-1][:2])

        patcher.setattr = followed
