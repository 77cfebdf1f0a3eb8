import pytest
from lake_builder import LakeBuilder


@pytest.fixture
def lake_builder(tmp_path):
    return LakeBuilder(tmp_path / "lake")
