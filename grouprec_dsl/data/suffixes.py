"""The endings by which a table's format is known."""

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
NOT_DELIMITED = (*WORKBOOKS, ".json", ".jsonl", ".ndjson", ".parquet")
TABLE_SUFFIXES = (*NOT_DELIMITED, ".csv", ".tsv")
