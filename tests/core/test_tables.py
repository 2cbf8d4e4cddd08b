import openpyxl
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from calcmap.core.errors import CalcMapError
from calcmap.core.files.tables import csv_bytes, read_table

HEADER = ["image", "patient_id", "pathology"]


def save_xlsx(path, sheets, merges=()):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for top, bottom, left, right in merges:
        sheet.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    book.save(path)


def save_xls(path, sheets, merges=()):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name, cell_overwrite_ok=True)
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                sheet.write(y, x, cell)
    for span in merges:
        sheet.merge(*span)
    book.save(path)


@pytest.fixture(params=[save_xlsx, save_xls])
def workbook(request, tmp_path):
    def read(sheets, merges=(), **options):
        request.param(tmp_path / "book", sheets, merges)
        return read_table(tmp_path / "book", ["image"], **options)

    return read


def read_text(folder, text, encoding="utf-8"):
    (folder / "table.xls").write_bytes(text.encode(encoding))  # the ending that ImageJ gives to text
    return read_table(folder / "table.xls", ["image"])


def values(table):
    return [[row.text(column) for column in table.columns] for row in table.rows]


def test_every_sheet_with_the_header_is_read(workbook):
    table = workbook(
        {
            "Read me": [["Collected in 2026"]],
            "Benign": [HEADER, ["a", 1234567, "benign"]],
            "Malignant": [["Cancers"], ["Pathology", "Image", "Age"], ["malignant", "b", 50.5]],
        }
    )
    assert values(table) == [["a", "1234567", "benign", ""], ["b", "", "malignant", "50.5"]]
    assert [row.where for row in table.rows] == ["sheet Benign, line 2", "sheet Malignant, line 3"]
    assert table.other_sheets == ("Read me",)


def test_sheets_with_headings_of_their_own_are_all_read(workbook):
    table = workbook({name: [["Datei", "Befund"], [name, 1]] for name in "ab"}, any_header=True)
    assert values(table) == [["a", "1"], ["b", "1"]]


def test_a_sheet_that_lacks_a_needed_column_is_not_passed_over(workbook):
    good, bad = workbook({"A": [HEADER, ["a", 1, "benign"]], "B": [["file", *HEADER[1:]], ["b", 2, "benign"]]}).rows
    assert (good.text("image"), bad.where) == ("a", "sheet B, line 1")
    with pytest.raises(CalcMapError, match="no column 'image'"):
        bad.text("image")


def test_a_merged_cell_stands_in_every_row_that_it_covers(workbook):
    rows = [["Our cases"], HEADER, ["a", 1, "benign"], ["b"], ["c", 2, "malignant"], [], ["d", 3]]
    merges = [(0, 0, 0, 2), (2, 3, 1, 1), (2, 3, 2, 2), *((4, 5, x, x) for x in range(3))]
    assert values(workbook({"A": rows}, merges)) == [
        ["a", "1", "benign"],
        ["b", "1", "benign"],
        ["c", "2", "malignant"],
        ["d", "3", ""],
    ]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-8", "utf-8-sig"])
def test_text_as_excel_on_windows_saves_it(tmp_path, encoding):
    for word in ("Adénose", "Größe", "pequeño", "Åsa", "50 µm", "it’s", "œdème", "è benigno"):
        table = read_text(tmp_path, f"image\thistology\r\na.png\t{word}\r\n", encoding)
        assert values(table) == [["a.png", word]]


def test_an_accent_far_down_a_long_table(tmp_path):
    table = read_text(tmp_path, "image,note\n" + f"a,{'x' * 300}\n" * 1000 + "b,Adénose", "cp1252")
    assert table.rows[-1].text("note") == "Adénose"


@pytest.mark.parametrize(
    "rows",
    [
        'b,benign,"popcorn\nc,malignant,x\n',
        'b,benign,"popcorn\nc,malignant,"x"\nd,benign,x\n',
        'b,benign,"popcorn\nc,malignant,2"\nd,benign,x\n',
        'b,"benign,x\n',
        'b,"benign,"x"\nc,malignant,x\n',
        'b,benign,"popcorn\n' + "c,malignant,x\n" * 20_000,
    ],
    ids=range(6),
)
def test_a_quote_that_swallows_cells_is_named_by_its_line(tmp_path, rows):
    with pytest.raises(CalcMapError, match="line 3 opens a quote"):
        read_text(tmp_path, f"image,pathology,note\na,benign,x\n{rows}")


def test_quotes_that_swallow_nothing_are_text(tmp_path):
    table = read_text(tmp_path, 'image,size,note\na,2" wide,"one, two" \nb,1,"first\nsecond, third"\nc,1,"open\n')
    assert values(table) == [["a", '2" wide', "one, two"], ["b", "1", "first\nsecond, third"], ["c", "1", "open"]]


@given(st.lists(st.text(st.sampled_from('aé線",;\n µ'), max_size=8), min_size=1, max_size=4))
def test_what_calcmap_writes_is_read_back(tmp_path_factory, notes):
    rows = [["a", note.strip(), "b", "c", "d"] for note in notes]
    (path := tmp_path_factory.getbasetemp() / "written.csv").write_bytes(csv_bytes([["image", *"wxyz"], *rows]))
    assert values(read_table(path, ["image"])) == rows


def test_thousands_separators_are_read_or_called_ambiguous(tmp_path):
    rows = read_text(tmp_path, "image;x\na;1.278,5\nb;1,278.5\nc;1 278.5\nd;240.500").rows
    assert [row.number("x") for row in rows] == [1278.5, 1278.5, 1278.5, 240.5]
    with pytest.raises(CalcMapError, match=r"'1\.250' is ambiguous"):
        read_text(tmp_path, "image;x;spacing\na;1.250;\nb;20;0,05").rows[0].number("x")
