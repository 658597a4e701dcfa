from pathlib import Path

import pytest

SHARED_FORMATS = Path(__file__).parents[3] / "shared" / "formats"


@pytest.fixture
def saved(tmp_path):
    """Writes a file and gives its path."""

    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    """Writes a workbook with one sheet for each list of rows, and gives its path."""
    import openpyxl

    def save(*sheets):
        book = openpyxl.Workbook()
        for rows in sheets:
            tab = book.create_sheet()
            for row in rows:
                tab.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.fixture
def published():
    """Other people's graph files, which are not ours to ship."""
    if not SHARED_FORMATS.is_dir():
        pytest.skip("the published graph files are not beside this checkout")
    return SHARED_FORMATS
