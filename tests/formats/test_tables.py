import zipfile

import pytest

from igda.formats.data import read_cells
from igda.formats.files import MAX_BYTES, load
from igda.formats.tables import read_sheets
from igda.formats.variables import read_variables
from igda.graphs.errors import IgdaError


def test_rows_keep_their_lines_under_a_title(file):
    cells = read_cells(file("t.csv", 'Trial 4;;\n\na;b;c\n1,5;"two\nlines";3\n;;\n4;5\n'))
    assert cells.columns == [("a", ["1,5", "4"]), ("b", ["two\nlines", "5"]), ("c", ["3", ""])]
    assert cells.lines == [4, 7]


def test_workbook_cells_become_text_from_the_longest_sheet(workbook):
    cells = read_cells(workbook([["Read me"]], [["a", "b", "c"], [4711.0, True, 0.25]]))
    assert cells.columns == [("a", ["4711"]), ("b", ["TRUE"]), ("c", ["0.25"])]
    assert cells.lines == [2]


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(IgdaError, match=r"gone\.csv: There is no such file"):
        load(tmp_path / "gone.csv")
    with pytest.raises(IgdaError, match="a folder"):
        load(tmp_path)


def test_large_file_is_refused_unread(tmp_path):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(IgdaError, match="limit is 20 MB"):
        load(tmp_path / "t.csv")


def test_yaml_has_a_lower_limit(file):
    with pytest.raises(IgdaError, match=r"v\.yaml: .* limit is 2 MB"):
        read_variables(file("v.yaml", "- rain\n" * 300_000))


def test_workbook_that_unpacks_too_large_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(MAX_BYTES + 1))
    with pytest.raises(IgdaError, match="20 MB, unpacked"):
        read_sheets(load(tmp_path / "t.xlsx"))


@pytest.mark.parametrize("text", ["aα", "a;Δa\n", "é²µ中<>{}", "Größe"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_short_text_keeps_its_letters(file, text, encoding):
    assert file("t.txt", text, encoding).text == text
