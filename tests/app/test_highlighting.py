import json
import re
from importlib.resources import files

from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String

from grouprec_dsl.syntax.completion import keywords
from grouprec_dsl.syntax.tokens import NAME_PATTERN, TEXT_PATTERN


def test_pygments_finds_the_lexer_and_loses_no_text():
    text = 'Prefer  avg(my.key) > 1.5 or “#” # why\n"open \n'
    styled = list(get_lexer_for_filename("trip.grc").get_tokens(text))
    assert "".join(part for _, part in styled) == text
    assert {part: style for style, part in styled if part.strip()} == {
        **dict.fromkeys(["Prefer", "or"], Keyword),
        **dict.fromkeys(["avg", "my"], Name.Builtin),
        **dict.fromkeys("(.)", Punctuation),
        **dict.fromkeys(["“#”", '"open '], String),
        "key": Name,
        ">": Operator,
        "1.5": Number,
        "# why": Comment.Single,
    }


def test_the_textmate_grammar_has_the_languages_keywords_and_quotes():
    grammar = json.loads(files("grouprec_dsl_grammar").joinpath("grc.tmLanguage.json").read_text("utf-8"))
    patterns = [rule["match"] for rule in grammar["patterns"]]
    word_lists = re.findall(r"\(([a-z|]+)\)\\b", " ".join(patterns))
    assert set("|".join(word_lists).split("|")) == keywords()
    assert {TEXT_PATTERN, NAME_PATTERN} <= set(patterns)
