import zipfile

import pytest

from igda.formats.tables import Row, read_sheets, read_table
from igda.formats.text import MAX_BYTES, read_text
from igda.graphs.errors import IgdaError


def test_rows_keep_their_lines_under_a_title(saved):
    path = saved("t.csv", 'Trial 4;;\n\na;b;c\n1,5;"two\nlines";3\n;;\n4;5\n')
    assert read_table(path) == (
        Row(3, ["a", "b", "c"]),
        [Row(4, ["1,5", "two\nlines", "3"]), Row(7, ["4", "5", ""])],
    )


def test_workbook_cells_become_text_from_the_longest_sheet(workbook):
    path = workbook([["Read me"]], [["a", "b", "c"], [4711.0, True, 0.25]])
    assert read_table(path) == (Row(1, ["a", "b", "c"]), [Row(2, ["4711", "TRUE", "0.25"])])


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(IgdaError, match=r"gone\.csv: There is no such file"):
        read_text(tmp_path / "gone.csv")
    with pytest.raises(IgdaError, match="a folder"):
        read_text(tmp_path)


def test_large_file_is_refused_unread(tmp_path):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(IgdaError, match="limit is 20 MB"):
        read_sheets(tmp_path / "t.csv")


def test_workbook_that_unpacks_too_large_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(MAX_BYTES + 1))
    with pytest.raises(IgdaError, match="20 MB, unpacked"):
        read_sheets(tmp_path / "t.xlsx")


@pytest.mark.parametrize("text", ["aα", "a;Δa\n", "é²µ中<>{}", "Größe"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_short_text_keeps_its_letters(saved, text, encoding):
    assert read_text(saved("t.txt", text, encoding)) == text
