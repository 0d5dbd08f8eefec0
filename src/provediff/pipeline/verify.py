"""Takes a snapshot of the change, and gives its receipt: an earlier one if nothing has changed since."""

import time
from pathlib import Path

from msgspec.structs import replace

from provediff.change import Snapshot, open_snapshot
from provediff.change.commits import acceptances_in
from provediff.change.listing import list_change
from provediff.execution.carried_files import carried_state
from provediff.host.memo import recall, remember
from provediff.host.sandbox import require_sandbox
from provediff.model.change import FileDiff
from provediff.model.errors import ProvediffError
from provediff.model.options import Options, Progress
from provediff.model.receipt import Receipt
from provediff.model.timings import Stopwatch
from provediff.pipeline.acceptances import stored_acceptances
from provediff.pipeline.latest import keep_latest
from provediff.pipeline.policy import read_policy
from provediff.pipeline.refactor_claim import claim_refactor
from provediff.pipeline.rulings import with_acceptances, with_severities
from provediff.toolchains import all_conventions


def verify_change(
    start: Path, options: Options, progress: Progress, diffs: list[FileDiff] | None = None
) -> Receipt:
    """Verifies the change that the options name, in the repository that holds `start`.

    `diffs` is filled with the very change that was checked, for a receipt that shows it.
    """
    started, stopwatch = time.monotonic(), Stopwatch()
    if options.probes < 0:
        raise ProvediffError(f"--probes is {options.probes}.", "Give 0 or more.")
    if options.time_limit is not None and not options.time_limit > 0:
        raise ProvediffError(f"--time-limit is {options.time_limit:g}.", "Give a number of seconds above 0.")
    if options.sandbox:
        require_sandbox()
    progress("reading the change")
    with open_snapshot(start, options, all_conventions().install_layout) as snapshot:
        policy = read_policy(snapshot, start, options)
        if diffs is not None:
            diffs += list_change(snapshot)
        options = replace(options, refactor=options.refactor or claim_refactor(snapshot.subjects()))
        asked = (options.quick, options.probes, options.sandbox, options.output_tail, options.refactor)
        key = [str(snapshot.repository), replace(snapshot.change, files=()), policy, asked]
        key += [carried_state(policy.settings["head"].carry, snapshot.repository)]
        is_self_contained = all(settings.is_self_contained for settings in policy.settings.values())
        if options.may_reuse and is_self_contained and (earlier := recall(key, Receipt)):
            receipt = replace(earlier, reused=True)
        else:
            from provediff.pipeline.stages import (
                run_stages,  # slow to import, and a reused receipt needs none
            )

            outcome = run_stages(snapshot, policy, options, progress, stopwatch)
            receipt = outcome.receipt
            if options.install and is_self_contained and outcome.is_steady:
                remember(key, receipt, outcome.installs, all_conventions().install_layout)
            receipt = replace(receipt, changed_since=snapshot.edited_since())
        receipt = with_severities(receipt, policy.settings["base"].severity)
        if not options.reverted:
            keep_latest(snapshot.repository, receipt, snapshot.tree("head"))
        if options.accepts and receipt.verdict != "pass":
            receipt = _accepted(receipt, snapshot, options, policy.settings["base"].trailers)
    timings = stopwatch.seconds() if options.timings else None
    return replace(receipt, seconds=round(time.monotonic() - started, 2), timings=timings)


def _accepted(receipt: Receipt, snapshot: Snapshot, options: Options, takes_trailers: bool) -> Receipt:
    trailers = [*acceptances_in(snapshot.commits), *options.accepted]
    try:
        stored, gaps = stored_acceptances(snapshot.repository), receipt.not_checked
    except ProvediffError as error:  # the runs must not be lost for it
        stored, gaps = [], (*receipt.not_checked, f"{error.cause} {error.fix}")
    receipt = with_acceptances(receipt, [*(trailers if takes_trailers else ()), *stored])
    used = " ".join(each.accepted or "" for each in receipt.findings)
    why = "it names no finding that can be accepted, or its code has changed"
    why = why if takes_trailers else "the settings turn trailers off"
    unused = (
        f"The acceptance {each.key} {each.where}: {why}."
        for each in trailers
        if each.reason not in used and receipt.verdict != "pass"
    )
    return replace(receipt, not_checked=(*gaps, *unused))
