"""Loading the Lark grammar."""

from contextlib import suppress
from functools import cache
from importlib import resources

from lark import Lark
from lark.lexer import BasicLexer
from platformdirs import user_cache_path

from symprob.terms.spelling import NAME


@cache
def lexer() -> BasicLexer:
    """`Lark.lex` would build this again for each text."""
    return BasicLexer(lark().lexer_conf)


def grammar_text() -> str:
    text = resources.files("symprob.grammar").joinpath("symprob.lark").read_text(encoding="utf-8")
    return f"{text}\nNAME: /{NAME}/\n"


@cache
def lark() -> Lark:
    """Building the tables takes longer than all the rest of a first answer, so Lark keeps them on disk."""
    store: str | bool = False
    with suppress(OSError):
        store = str(user_cache_path("symprob", ensure_exists=True) / "grammar.cache")
    return Lark(grammar_text(), parser="lalr", lexer="basic", keep_all_tokens=True, cache=store)
