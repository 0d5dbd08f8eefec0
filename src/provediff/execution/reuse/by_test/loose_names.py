"""Finds the functions for which it matters that a module has gained or lost a loose name."""

from collections.abc import Callable, Iterable, Set

from provediff.model.run import Place
from provediff.toolkit.units import Units

_MOST_PARSED_BYTES = 1 << 20  # about a second's work


def users_elsewhere(
    owner: Units,
    names: Set[str],
    others: Iterable[tuple[str, bytes]],
    units_of: Callable[[str, bytes], Units | None],
) -> list[Place] | None:
    """Looks through the other files. Gives None if such a name may matter to every test."""
    signs = owner.signs_of_reaching(names)
    likely = {file: content for file, content in others if signs.search(content)}
    if sum(map(len, likely.values())) > _MOST_PARSED_BYTES:
        return None
    found: list[Place] = []
    for file, content in likely.items():
        if not (units := units_of(file, content)) or (users := units.reaching(names)) is None:
            return None
        found += (Place(file, each.first) for each in users)
    return found
