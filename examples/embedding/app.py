"""A booking desk that keeps each customer's own constraints in SQLite. The customers are made up.

Run it with `python app.py`.
"""

import sqlite3
from contextlib import closing

import grouprec_dsl as grc

WALK = {"name": "Ridge walk", "cost": 60, "kilometres": 14}
ORGANISER = """
let score = keenness
choose 3 users
include at least 1 user with first_aid
"""
CUSTOMERS = [
    ("Ada", 34, "no", "no", 80, 10),
    ("Ben", 23, "yes", "no", 90, 9),
    ("Cleo", 58, "no", "yes", 50, 9),
    ("Dev", 41, "no", "no", 70, 8),
    ("Eli", 29, "yes", "yes", 65, 7),
    ("Fay", 47, "no", "yes", 75, 6),
]
TYPED = [
    ("Ada", "others have not smoker; item.kilometres <= 15"),
    ("Cleo", "item.cost <= my.budget"),
    ("Dev", "others have agee > 30"),
    ("Dev", "others have age > 30"),
    ("Ben", "choose 1 user"),
]


def open_database() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    database.execute("create table customers (name primary key, age, smoker, first_aid, budget, keenness, constraints)")
    database.executemany("insert into customers values (?, ?, ?, ?, ?, ?, null)", CUSTOMERS)
    return database


def customers(database: sqlite3.Connection) -> list[dict[str, object]]:
    return [dict(row) for row in database.execute("select * from customers")]


def save_constraints(database: sqlite3.Connection, name: str, text: str) -> list[grc.Diagnostic]:
    """Keeps the text unless it has errors. It goes in a column of its own, never into the organiser's text."""
    diagnostics = grc.check(text, customers(database), owner=name, item=WALK)
    if not any(diagnostic.severity == "error" for diagnostic in diagnostics):
        with database:
            database.execute("update customers set constraints = ? where name = ?", (text, name))
    return diagnostics


def main() -> None:
    with closing(open_database()) as database:
        for name, text in TYPED:
            print(f"{name} types: {text}")
            for diagnostic in save_constraints(database, name, text):
                print(f"  {diagnostic.severity} at column {diagnostic.span.column}: {diagnostic.message}")
                if diagnostic.hint:
                    print(f"  {diagnostic.hint}")
        result = grc.solve(ORGANISER, customers(database), item=WALK, time_limit=5)
    for group in result.groups:
        print(f"{result.status}: {', '.join(group.members)} ({group.objective} points)")
    for culprit in result.conflict:
        print(f"in conflict: {culprit.text}")


if __name__ == "__main__":
    main()
