"""JavaScript and TypeScript."""

from provediff.toolchains.javascript.source import components
from provediff.toolchains.javascript.source.mutations import JavaScriptMutations
from provediff.toolchains.javascript.source.names import read_names
from provediff.toolchains.javascript.source.outline import outline
from provediff.toolchains.javascript.source.source import JavaScriptRules
from provediff.toolchains.javascript.source.units import read_units
from provediff.toolkit.language import Language

LANGUAGES = (
    Language(
        name="javascript",
        suffixes=(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"),
        import_suffixes=(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".json"),
        read_outline=outline,
        rules=JavaScriptRules(),
        mutations=JavaScriptMutations(),
        read_names=read_names,
        read_units=read_units,
    ),
    Language(
        name="javascript",  # its edits are grouped with those of the modules that it uses
        suffixes=(".vue", ".svelte"),
        read_outline=components.outline,
        rules=components.ComponentRules(),
        mutations=components.ComponentMutations(),
    ),
)
