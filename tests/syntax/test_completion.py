from dataclasses import replace

import pytest

from grouprec_dsl.syntax.completion import Expected, expected_at
from grouprec_dsl.syntax.nodes import Column, ItemAttribute, MyColumn

VALUE_WORDS = "abs avg count false item max min my split sum true"
CONSTRAINT_WORDS = f"{VALUE_WORDS} if not everyone others include exclude prefer"
SET_UP_WORDS = "users user items scores ratings constraints let choose maximize minimize every"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", f"{CONSTRAINT_WORDS} {SET_UP_WORDS}"),
        ('user "A" { wrong wrong\n in', CONSTRAINT_WORDS),
        ("age > ", VALUE_WORDS),
        ("choose 2 users; include at ", "least most"),
        ("include at least 3 users ", "with per"),
        ("prefer age > 3 ", "and or contains priority worth"),
        ("avg(age\n ", "and or between contains in is not where"),
        ("others ", "have and or between contains in is not"),
        ('users from "f" ', "sheet encoding dates decimal key with"),
        ("age > 3 # and ", ""),
        ("age age ", ""),
        ('x = "a', ""),
    ],
)
def test_keywords(text, words):
    assert expected_at(text).keywords == set(words.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a and\n ag", Expected("ag", user_column=True)),
        ("avg(`Start D", Expected("`Start D", user_column=True)),
        ("x < my.", Expected(user_column=True)),
        ("item.co", Expected("co", item_attribute=True)),
        ('item "A" { ', Expected(item_attribute=True)),
        ('prefer include "A", "B', Expected('"B', user_key=True)),
        ("user ", Expected(user_key=True)),
        ("choose 2 users for ", Expected(item_key=True)),
        ('users from "', Expected('"')),
        ("city = ", Expected(user_column=True, values_of=Column("city"))),
        ("`Home Town` != “New Y", Expected("“New Y", values_of=Column("Home Town"))),
        ('my.city not in ["a",\n "', Expected('"', values_of=MyColumn("city"))),
        ("item.place in [", Expected(user_column=True, values_of=ItemAttribute("place"))),
        ("let x = ", Expected(user_column=True)),
        ("let ", Expected()),
        ("a # ci", Expected()),
    ],
)
def test_names(text, expected):
    assert replace(expected_at(text), keywords=frozenset()) == expected
