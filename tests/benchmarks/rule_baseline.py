"""rule-engine counting the rows of a CSV file, already loaded, that meet a condition on `age`. Prints JSON."""

import json
import sys
import time

import polars as pl
import rule_engine

if __name__ == "__main__":
    path, condition, _limit = sys.argv[1:]
    users = pl.read_csv(path, columns=["age"]).to_dicts()
    start = time.perf_counter()
    count = sum(1 for _ in rule_engine.Rule(condition).filter(users))
    print(json.dumps({"proven": True, "objective": count, "seconds": time.perf_counter() - start}))
