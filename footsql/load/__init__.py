"""Files to tables. `loader.run_load` shows the steps of a load, and `kind.Kind` what differs between kinds.

`reading/` serves every file. `seasons/`, `shots/`, `players/` and `tables/` are one kind of load each. `ledger/` merges
rows so that a load can be taken back and the user's corrections survive, and `linking/` joins shots to matches.
"""
