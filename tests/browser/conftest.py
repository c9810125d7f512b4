import os

import pytest
from jupyter_lab import CHROMIUM, running_lab


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """One JupyterLab and one Chromium for all the browser tests."""
    if CHROMIUM is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("the browser tests need chromium on PATH")
    with running_lab(tmp_path_factory.mktemp("lab")) as running:
        yield running
