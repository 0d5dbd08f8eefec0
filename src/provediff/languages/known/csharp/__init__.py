"""C#, as xUnit, NUnit and MSTest test it."""

import re

from provediff.languages.base import Language
from provediff.languages.known.csharp.mutations import CSharpMutations
from provediff.languages.known.csharp.outline import outline
from provediff.languages.known.csharp.source import CSharpRules

LANGUAGE = Language(
    name="csharp",
    suffixes=(".cs",),
    test_paths=re.compile(r"Tests?\.cs$"),
    read_outline=outline,
    rules=CSharpRules(),
    mutations=CSharpMutations(),
)
