import pytest

from grouprec_dsl.data.loading import ReadOptions, load_table


@pytest.fixture
def write(tmp_path):
    def write(content, name="t.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def load(write):
    def load(content, name="t.csv", role="users", **options):
        return load_table(write(content, name), role, ReadOptions(**options))

    return load


@pytest.fixture
def values():
    def values(table, name, kind=None):
        vector = table.column(name) if kind is None else table.column_as(name, kind)
        return [vector.value(row) for row in range(len(table))]

    return values
