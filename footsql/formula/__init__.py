"""Turns an R formula into terms made of SQL expressions. Never sees a number from the data."""
