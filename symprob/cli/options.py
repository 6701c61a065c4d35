"""Options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from contextlib import suppress

from symprob.limits import TIME_LIMIT


def new_parser(name: str, description: str, epilog: str = "") -> ArgumentParser:
    return ArgumentParser(name, description=description, epilog=epilog, formatter_class=RawDescriptionHelpFormatter)


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if float(text) > 0:
            return float(text)
    raise ArgumentTypeError(f"{text!r} is not a number of seconds above 0")


def add_time_limit(parser: ArgumentParser) -> None:
    advice = "for each question (default: %(default)g)"
    parser.add_argument("--time-limit", type=_seconds, default=TIME_LIMIT, metavar="SECONDS", help=advice)


def _key(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise ArgumentTypeError("a key is some text on one line, such as a student's ID")
    return text.strip()


def add_variant(parser: ArgumentParser, advice: str = "the numbers of this key, such as a student's ID") -> None:
    parser.add_argument("--variant", type=_key, metavar="KEY", help=advice)


def add_handouts(parser: ArgumentParser) -> None:
    parser.add_argument("--hide-solutions", action="store_true", help="make the handout: questions with no answers")
    add_variant(parser)
    parser.add_argument("--roster", metavar="CSV", help="a handout for each student listed, in the folder OUT")


def add_detail(parser: ArgumentParser) -> None:
    advice = "the answer only, the usual steps (the default), or every step"
    parser.add_argument("--detail", choices=("answer", "normal", "full"), default="normal", help=advice)
