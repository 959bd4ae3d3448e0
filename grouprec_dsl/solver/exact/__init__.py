"""The exact search: branch on statistics of the group, over a small LP into which users are priced."""
