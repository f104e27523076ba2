"""Files to tables.

Reading turns bytes into Arrow rows and touches no database: `files`, `grid` and `sheet` serve every source, and
`seasons`, `shots`, `players` and `tables` know one source each. Storing takes those rows and touches no file: `loader`
runs a load, `ledger` merges rows so that they can be taken back, `corrections` keeps the user's edits,
`linking` joins shots to matches, and `own_tables` builds the tables of `load table`.
"""
