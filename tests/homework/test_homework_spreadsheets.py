import pytest

from symprob.errors import InputError
from symprob.language.formats.spreadsheets import parse_sheet


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('name,a\nann,"0,5"\nbo,\n', [2, 3]),
        ("name;a\r\nann;0,5\r\nbo;\r\n", [2, 3]),
        ("\ufeffname\ta\rann\t0,5\rbo\r", [2, 3]),
        ("```csv\nname;a\nann;0,5\nbo;\n```\n", [3, 4]),
        ("sep=;\nname;a\nann;0,5\nbo;\n", [3, 4]),
        ("Week 3, Monday\n\nname;a\n;\nann;0,5\n\nbo;\n;\n", [5, 7]),
        (',Week 3,,\n,,,\n,name,a,\n,ann, "0,5",\n,bo,,\n', [4, 5]),
    ],
)
def test_each_way_of_saving_gives_the_same_rows(text, lines):
    sheet = parse_sheet(text, "class.csv")
    assert sheet.header.cells == ("name", "a")
    assert [row.cells for row in sheet.rows] == [("ann", "0,5"), ("bo", "")]
    assert [row.line for row in sheet.rows] == lines


def test_a_cell_of_several_lines_moves_the_next_row_down():
    sheet = parse_sheet('name,a\nann,"P(a; b)\n= 1"\nbo,2\n', "class.csv")
    assert [(row.line, row.cells[1]) for row in sheet.rows] == [(2, "P(a; b)\n= 1"), (4, "2")]


def test_cells_beyond_the_header_are_kept_apart():
    assert parse_sheet("name,a\nann,0,5\nbo,1\ncy,1\n", "class.csv").rows[0].surplus == ("5",)


def test_one_column_and_a_blank_first_heading():
    assert parse_sheet("x\n1\n2\n", "x.csv").header.cells == ("x",)
    assert parse_sheet(",x,y\n0,1,2\n1,3,4\n", "x.csv").header.cells == ("", "x", "y")


@pytest.mark.parametrize(("text", "message"), [('name,a\nann,"1\nbo,2\n', "class.csv:2: "), ("\n,,\n", "empty")])
def test_what_cannot_be_read_is_refused_with_its_place(text, message):
    with pytest.raises(InputError, match=message):
        parse_sheet(text, "class.csv")
