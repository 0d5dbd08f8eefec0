"""Sets pytest's options, and registers the rest of the plug-in. PYTEST_DONT_REWRITE

Wrappers are written in the old style throughout, which every pluggy since pytest 6 accepts.
"""

from __future__ import annotations

from typing import Any

import pytest
from _pytest.assertion import rewrite

from . import pytest_leniency
from .events import emit
from .pytest_collection import Collection, load_error
from .pytest_items import Wrapper, outermost
from .pytest_progress import Progress
from .pytest_watching import Owners, join_assertion_rewriting
from .request import REQUEST, leave_sys_path
from .tracing import LOADING
from .watching import LISTENERS, RECORDER

SEED = 1
# Options that stop a run early, wait for a person, or choose tests by what happened last time.
SWITCHED_OFF = (
    *("maxfail", "usepdb", "trace", "looponfail"),
    *("lf", "failedfirst", "newfirst", "stepwise", "stepwise_skip", "stepwise_reset", "testmon"),
)

pytest_leniency.install()  # for xdist's workers
if LOADING:
    LOADING.join_pytest(rewrite, pytest.__version__)
if RECORDER:
    join_assertion_rewriting()  # now, before the project's plug-ins load


@outermost
def pytest_load_initial_conftests(early_config: Any) -> Wrapper:
    if REQUEST.is_partial:
        # pytest-cov starts in this hook. Part of a suite would miss the project's coverage threshold.
        early_config.known_args_namespace.no_cov = True
    outcome = yield
    if outcome.excinfo and type(outcome.excinfo[1]).__name__ == "ConftestImportFailure":
        emit("load-error", **load_error(outcome.excinfo[1], ""))


@outermost
def pytest_cmdline_main(config: Any) -> Wrapper:
    if not hasattr(config, "workerinput"):  # xdist's workers are handed the finished options
        _set_options(vars(config.option))
    yield


def _set_options(options: dict[str, Any]) -> None:
    options.update({name: 0 for name in SWITCHED_OFF if options.get(name)})
    options.update(continue_on_collection_errors=True, basetemp=REQUEST.options["basetemp"])
    if REQUEST.fail_fast:
        options.update(maxfail=1, tbstyle="no")  # pytest is slow to format a traceback
    if REQUEST.options["workers"] == "off" and "numprocesses" in options:
        options.update(numprocesses=0, dist="no", distload=False, tx=[])
    if options.get("randomly_seed") in ("default", "last"):
        options["randomly_seed"] = SEED
    if str(options.get("random_order_seed")).startswith("default:"):
        options["random_order_seed"] = f"default:{SEED}"


@pytest.hookimpl(trylast=True)
def pytest_configure(config: Any) -> None:
    pytest_leniency.drop_absent_paths(config)
    leave_sys_path()  # by now xdist has copied it for its workers
    config.pluginmanager.register(Collection(), "provediff-collection")
    if LISTENERS:
        config.pluginmanager.register(Owners(), "provediff-owners")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Progress(), "provediff-progress")
