"""The environment in which the Python runners are tested: this interpreter, with its pytest and xdist."""

import os
import sys

from provediff.model.project import Environment

# Set PROVEDIFF_TEST_PYTHON to try the injected code with another Python or another pytest.
PYTHON = Environment(
    "this interpreter",
    tools={"python": os.environ.get("PROVEDIFF_TEST_PYTHON", sys.executable)},
    # Installed plug-ins would only slow each start; a test that wants one names it with `-p`.
    variables={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
    unset=("PYTEST_ADDOPTS", "PYTEST_CURRENT_TEST", "PYTHONPATH"),
)
