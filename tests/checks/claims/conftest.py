import pytest

from tests.checks.claims.replies import case_with


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return case_with(tmp_path_factory.mktemp("suite"))
