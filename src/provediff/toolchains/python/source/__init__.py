"""Python, as pytest and unittest test it."""

from provediff.toolchains.python.source.mutations import PythonMutations
from provediff.toolchains.python.source.names import read_names
from provediff.toolchains.python.source.outline import outline
from provediff.toolchains.python.source.source import PythonRules
from provediff.toolchains.python.source.units import read_units
from provediff.toolkit.language import Language

LANGUAGES = (
    Language(
        name="python",
        suffixes=(".py", ".pyi"),
        read_outline=outline,
        rules=PythonRules(),
        mutations=PythonMutations(),
        read_names=read_names,
        read_units=read_units,
        submodule_separator=".",
    ),
)
