"""What every form of the receipt says of witnesses. The text is raw: each makes it safe in its own way."""

from collections.abc import Sequence

from provediff.model.receipt import Finding, Receipt, Witness
from provediff.render.summary import count, place, proof_groups

UNCOVERED = "Differences that the tests do not cover"
HOW_TO_PIN = "`provediff pin KEY` writes the test. With `--old` it expects the old result."

_PAST = {"raises": "raised", "throws": "threw", "panics": "panicked"}


def behind(finding: Finding, witnesses: Sequence[Witness]) -> list[Witness]:
    """Picks the witnesses that a finding rests on."""
    return [witness for witness in witnesses if witness.key in finding.witnesses]


def uncovered(receipt: Receipt) -> list[Witness]:
    """Lists the witnesses that no finding rests on."""
    named = {key for finding in receipt.findings for key in finding.witnesses}
    return [witness for witness in receipt.witnesses if witness.key not in named]


def other_detail(finding: Finding, witnesses: Sequence[Witness]) -> str:
    """Gives a finding's evidence without its first lines, which repeat its witnesses."""
    detail = finding.detail or ""
    lines = [_as_in_detail(witness) for witness in behind(finding, witnesses)]
    while line := next((line for line in lines if f"{detail}\n".startswith(f"{line}\n")), None):
        detail = detail[len(line) + 1 :]
    return detail


def verb_and_value(old: str) -> tuple[str, str]:
    """Splits the old result for a sentence in the past: "was" 499, or "raised" ValueError."""
    verb, _, rest = old.partition(" ")
    return (_PAST[verb], rest) if verb in _PAST and rest else ("was", old)


def in_the_past(old: str) -> str:
    return " ".join(verb_and_value(old))


def results(witness: Witness) -> str:
    return f"{in_the_past(witness.old)}, now {witness.new}"


def _as_in_detail(witness: Witness) -> str:
    return f"{witness.call}   was {witness.old}, now {witness.new}   {place(witness.file, witness.line)}"


def as_line(witness: Witness) -> str:
    return f"{witness.call}   {results(witness)}   {place(witness.file, witness.line)}"


def search_note(receipt: Receipt) -> list[str]:
    """Says how many inputs were tried, if any were."""
    if not (receipt.search and receipt.search.inputs):
        return []
    inputs = count(receipt.search.inputs, "input")
    if receipt.witnesses:
        return [f"{inputs} tried"]
    # A proof is itself a difference.
    return [f"no {'other ' if proof_groups(receipt, 'proves-change') else ''}difference on {inputs}"]
