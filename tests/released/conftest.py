import shutil

import pytest

from .programs import STORED


@pytest.fixture
def stored(tmp_path):
    """A fresh copy of the files that the first release wrote."""
    shutil.unpack_archive(STORED / "files.tar.xz", tmp_path, filter="data")
    return tmp_path
