import io
from pathlib import Path

import pytest

from igda.formats.files import File, load

SHARED_FORMATS = Path(__file__).parents[3] / "shared" / "formats"


@pytest.fixture
def file():
    """Makes a file of text."""
    return lambda name, text, encoding="utf-8": File(name, text.encode(encoding))


@pytest.fixture
def workbook():
    """Makes a workbook with one sheet for each list of rows."""
    import openpyxl

    def make(*sheets):
        book = openpyxl.Workbook()
        for rows in sheets:
            tab = book.create_sheet()
            for row in rows:
                tab.append(row)
        book.save(content := io.BytesIO())
        return File("book.xlsx", content.getvalue())

    return make


@pytest.fixture
def published():
    """Other people's graph files, which are not ours to ship."""
    if not SHARED_FORMATS.is_dir():
        pytest.skip("the published graph files are not beside this checkout")
    return lambda name: load(SHARED_FORMATS / name)
