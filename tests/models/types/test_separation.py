"""The advice on separation, followed word for word."""

import re

import numpy as np
import pandas as pd
import pytest

import footsql


@pytest.fixture
def shots(db):
    random, count = np.random.default_rng(3), 3000
    rows = pd.DataFrame(
        {
            "small": random.normal(0, 0.01, count),
            "x": random.normal(0, 1, count),
            "foot": random.choice(["head", "left", "right"], count),
            "league": random.choice(["A", "B"], count),
            "player": random.integers(0, 40, count),
        }
    )
    rows["scored"] = random.random(count) < 1 / (1 + np.exp(-80 * rows.small))
    rows["goals"] = random.poisson(np.exp(50 * rows.small))
    db.register("shots", rows)
    return db


def advice(db, call):
    with pytest.raises(footsql.Error, match="Separation") as raised:
        db.sql(f"FROM {call})")
    return re.search(r"ridge := \S+, ridge_terms := \[.*?'\]", raised.value.message)[0]


def estimates(db, call):
    return dict(db.sql(f"SELECT term, estimate FROM {call})").fetchall())


@pytest.mark.parametrize(
    ("kind", "response", "terms", "never", "named"),
    [
        ("logistic", "scored", "foot + league", "foot = 'left'", "['foot']"),
        ("logistic", "scored", "foot + league", "foot = 'head'", "['foot']"),
        ("poisson", "goals", "foot + x", "foot = 'left'", "['foot']"),
        ("negative_binomial", "goals", "foot + x", "foot = 'left'", "['foot']"),
        ("poisson", "goals", "factor(player) + foot", "player = 7", "['factor(player)']"),
        ("logistic", "scored", "foot * league", "foot = 'left' AND league = 'B'", "['foot:league']"),
        ("logistic", "scored", "foot * league", "foot = 'head' AND league = 'A'", "['foot:league']"),
        ("logistic", "scored", "foot * league", "foot = 'left'", "['foot', 'foot:league']"),
        ("logistic", "scored", "foot + factor(player)", "foot = 'left' OR player = 7", "['foot', 'factor(player)']"),
        ("logistic", "scored", "I(x > 2) + foot", "x > 2", "['I(x > 2)']"),
    ],
)
def test_only_the_separating_terms_shrink(shots, kind, response, terms, never, named):
    rows = f"(SELECT * REPLACE (if({never}, 0, {response}::INT) AS {response}) FROM shots)"
    call = f"{kind}('{response} ~ small + {terms}', {rows}"
    options = advice(shots, call)
    assert options == f"ridge := 1, ridge_terms := {named}"
    # In the limit, the rows that are predicted perfectly say nothing about the other terms.
    limit = estimates(shots, f"{kind}('{response} ~ small + {terms}', (FROM shots WHERE NOT ({never}))")
    assert estimates(shots, f"{call}, {options}")["small"] == pytest.approx(limit["small"], rel=0.03)


@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
def test_the_penalty_suits_the_scale_of_a_number(shots, scale):
    call = f"logistic('x > 0 ~ small + foot + distance', (SELECT *, x * {scale} AS distance FROM shots)"
    options = advice(shots, call)
    assert options.endswith("ridge_terms := ['distance']")
    unscaled = estimates(shots, "logistic('x > 0 ~ small + foot + x', shots, ridge := 1, ridge_terms := ['x']")
    assert estimates(shots, f"{call}, {options}")["distance"] * scale == pytest.approx(unscaled["x"])


def test_a_penalty_already_given_is_kept(shots):
    call = "logistic('scored AND foot <> ''left'' ~ foot + factor(player)', shots"
    options = advice(shots, f"{call}, ridge := 25, ridge_terms := ['factor(player)']")
    assert options == "ridge := 25, ridge_terms := ['foot', 'factor(player)']"
    assert estimates(shots, f"{call}, {options}")["foot[left]"] < 0


def test_a_group_gets_advice_that_mends_it(shots):
    call = "logistic('scored AND (league, foot) <> (''B'', ''left'') ~ small + foot', shots, group_by := 'league'"
    assert "ridge := 1, ridge_terms := ['foot']" in shots.sql(f"FROM {call})").notes[-1]
    assert shots.sql(f"FROM {call}, ridge := 1, ridge_terms := ['foot'])").notes == []
