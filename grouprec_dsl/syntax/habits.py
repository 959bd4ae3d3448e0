"""What people bring from other languages and from prose, and how it is written here."""

import re
from collections.abc import Callable
from decimal import Decimal

from grouprec_dsl.names import as_typed
from grouprec_dsl.syntax.tokens import TEXT_PATTERN


def _plain_number(match: re.Match[str]) -> str:
    digits = re.sub(r"[^0-9.,]", "", match[0])
    if re.search(r",([0-9]{1,2}|[0-9]{4,})$|^0,|\..*,", digits):
        return digits.replace(".", "").replace(",", ".")
    return re.sub(r"[.,]" if re.fullmatch(r"[1-9][0-9]{0,2}(\.[0-9]{3})+", digits) else ",", "", digits)


_DIGITS = r"[0-9]+(?:[.,_][0-9]+|[ \u00a0\u202f][0-9]{3}\b)*"
_VALUE = rf"(?:{TEXT_PATTERN}|[^\s(),\"'“”„‘’‚]+)"
_ONE_TO_TEN = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMERALS = {word: str(number) for number, word in enumerate(_ONE_TO_TEN, 1)} | {"half": "50%"}

# The pattern, what to put in its place, and why.
HABITS: list[tuple[str, str | Callable[[re.Match[str]], str], str]] = [
    (rf"\b(in\s*)\(({_VALUE}(?:,\s*{_VALUE})*)\)", r"\1[\2]", "a list goes in square brackets"),
    (
        r"\b(min|max)\(([\w.]+), *([\w.]+)\)",
        lambda m: f"(if {m[2]} {'<' if m[1].lower() == 'min' else '>'} {m[3]} then {m[2]} else {m[3]})",
        "`min` and `max` run over the group's members, and do not compare two values",
    ),
    (rf"[€$£¥₹] ?{_DIGITS}|{_DIGITS} ?[€$£¥₹]", _plain_number, "a number is written without a currency sign"),
    (rf"\b{_DIGITS}", _plain_number, "a number is written with digits and a decimal point only"),
    (r"\b[0-9]+(\.[0-9]+)?e[-+]?[0-9]{1,2}\b", lambda m: f"{Decimal(m[0]):f}", "a number is written out in full"),
    (r"[！-～]+", lambda m: as_typed(m[0]), "signs and digits are written in their narrow forms"),
    (r"=([<>])", r"\1=", "the `=` comes second in `<=` and `>=`"),
    (r"([<>!]) +=", r"\1=", "there is no space inside `<=`, `>=` or `!=`"),
    (r" *&&? *", " and ", "conditions are joined by `and`"),
    (r" *\|\|? *", " or ", "alternatives are joined by `or`"),
    (r"!(?!=) *", "not ", "a condition is negated by `not`"),
    (r"\b(is( not)?) (null|none|empty|blank|na)\b", r"\1 missing", "an absent value is called `missing`"),
    (r"\beveryone is +", "everyone has ", "this is written `everyone has`"),
    (r"\bothers are\b", "others have", "this is written `others have`"),
    (r"\bis not (?! *mis)", "!= ", "`is not` goes only with `missing`"),
    (r"\bis (?! *(not|mis))", "= ", "`is` goes only with `missing`"),
    (r"([\w.]+) not (contains|between)\b", r"not \1 \2", "`not` goes before the whole comparison"),
    (r"\bat[-_]?(least|most)\b", r"at \1", "`at least` and `at most` are two words"),
    (r"\binclude (?:all|only) \w+ with\b", "everyone has", "a condition on all members starts with `everyone has`"),
    (r"\b(every one|everybody|every user|all users) ha(s|ve)\b", "everyone has", "this is written `everyone has`"),
    (r"\bmean\(", "avg(", "the mean is called `avg`"),
    (r"\btotal\(", "sum(", "a total is called `sum`"),
    (r"^(max|min) (?=\w+\()", r"\1imize ", "an objective starts with `maximize` or `minimize`"),
    (r"\b(avg|average|sum|min|max) (?:of )?(?!of\b)(\w+)", r"\1(\2)", "an aggregate's column goes in parentheses"),
    (r"\b(my|item) (\w+)", r"\1.\2", "a dot joins `my` or `item` to the column"),
    (r"^(?:select|pick|find|take) (?=\d|at\b|between\b)", "choose ", "the size is stated with `choose`"),
    (r"\b(choose|include) (\d+)(?: to | ?[-–] ?)(\d+)", r"\1 between \2 and \3", "a range is written with `between`"),
    (r"(?<=include )(?:(?:>=|≥|min(?:imum)?) *(\d+)|(\d+)\+)", r"at least \1\2", "this is written `at least`"),
    (r"(?<=include )(?:<=|≤|max(?:imum)?|up to) *", "at most ", "this is written `at most`"),
    (rf"\b({'|'.join(_NUMERALS)})\b", lambda m: _NUMERALS[m[0].lower()], "a number is written in digits"),
    (r"^(prefer )?(?=(at|exactly|more|fewer|between) )(\w+ \w+)", r"\1include \3", "a quota starts with `include`"),
    (r"\b(?:for|from|in|of) (?:each|every)\b", "per", "a quota for each value is written with `per`"),
    (rf"^(include|exclude) \[?({TEXT_PATTERN}) and ", r"\1 \2, ", "keys are separated by commas"),
    (r"^(include|exclude) \[(.*)\]$", r"\1 \2", "keys are listed without brackets"),
    (r"\b(\w+) *([<>]=?) *([\w.-]+) (and|or) (?=[<>])", r"\g<0>\1 ", "each comparison names its column"),
    (rf"^(?:load|import|read|use) (?={TEXT_PATTERN})(.*)", r"users from \1", "a table is read with `users from`"),
    (rf"^(users) ({TEXT_PATTERN})$", r"\1 from \2", "`from` is missing here"),
    (r"\bwhere\b", "with", "`include` and `exclude` select users by `with`"),
    (r"\bwith\b", "where", "`where` selects users here; `with` is for `include` and `exclude`"),
    (r"\b(per [\w, ]+?) (with .*)", r"\2 \1", "`with` comes before `per`"),
    (r"\bcount\(\)", "count(*)", "`count` needs `*` or a column"),
    (r"\bcount\(where +", "count(* where ", "`count` needs `*` or a column"),
    (r"(?<=[-+*/<>=] )if\b.*", r"(\g<0>)", "an `if` inside a comparison or a sum needs parentheses"),
    (r" *: *", " = ", "a value is given with `=`"),
    (r", *", " and ", "conditions are joined by `and`"),
]  # fmt: skip
