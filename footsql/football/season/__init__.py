"""The rest of a season, played many times from the ratings.

`simulation` shows the steps: find the season's `schedule`, settle its `remaining` fixtures, draw their scores in
`monte_carlo`, and order each run's `standings`.
"""
