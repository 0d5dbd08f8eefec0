"""Keeps the values of the user's `.env` files out of a receipt."""

import re
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from provediff.model.receipt import Receipt, Witness

# The fields that quote what ran. The others hold paths, names and the project's own source.
_QUOTING = ("title", "detail", "message", "x-next", "x-not-checked", "x-output-tail", "call", "old", "new")


def without_secrets(receipt: Receipt, names: Mapping[str, str]) -> Receipt:
    """Puts `$NAME` in place of each value in `names`, also in the text of a witness's tests."""
    if not names:
        return receipt
    values = sorted(names, key=len, reverse=True)
    pattern = re.compile("|".join(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])" for value in values))

    def masked(text: str) -> str:
        return pattern.sub(lambda found: f"${names[found[0]]}", text)

    def within(node: object, is_quoting: bool) -> object:
        if isinstance(node, dict):
            return {key: within(value, key in _QUOTING) for key, value in node.items()}
        if isinstance(node, list | tuple):
            return [within(each, is_quoting) for each in node]
        return masked(node) if is_quoting and isinstance(node, str) else node

    def with_masked_tests(witness: Witness) -> Witness:
        if not pattern.search(f"{witness.call}\n{witness.old}\n{witness.new}"):
            return witness
        return replace(witness, pins_old=masked(witness.pins_old), pins_new=masked(witness.pins_new))

    receipt = replace(receipt, witnesses=tuple(map(with_masked_tests, receipt.witnesses)))
    return msgspec.convert(within(msgspec.to_builtins(receipt), False), Receipt)
