"""The table of widths, against the font that it describes."""

from fontTools.ttLib import TTFont
from matplotlib import get_data_path

from symprob.render.pictures.scene import widths


def test_the_widths_are_those_of_the_font():
    with TTFont(f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf") as font:
        assert widths() == {chr(code): font["hmtx"][glyph][0] for code, glyph in font.getBestCmap().items()}
