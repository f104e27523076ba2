"""From a formula and a query to the columns of a model matrix, in R's steps and with R's words.

`spec` binds the formula to the query. `model_frame` reads its variables' values. `coding` finds the groups, the levels
and the contrasts, which make a `design`. From a design, `model_matrix` builds columns as arrays, and `column_sql`
writes the same columns as SQL.
"""
