import pytest

import footsql

ALIASES = "INSERT INTO team_aliases VALUES ('Aldermoor FC', 'Aldermoor', NULL), ('The Marrows', 'Dunmarrow', 'SIM')"


def fixture(home, away):
    return f"(SELECT '{home}' AS home_team, '{away}' AS away_team)"


def test_forecast_reads_aliases_and_keeps_the_given_names(sample):
    query = f"FROM forecast('r', {fixture('aldermoor fc', 'The Marrows')})"
    with pytest.raises(footsql.Error, match="team_aliases"):
        sample.sql(query)
    sample.sql(ALIASES)
    plain = sample.sql(f"FROM forecast('r', {fixture('Aldermoor', 'Dunmarrow')})").fetchone()
    assert sample.sql(query).fetchone() == ("aldermoor fc", "The Marrows", *plain[2:])


def test_an_alias_never_hides_a_rated_team(sample):
    query = f"FROM forecast('r', {fixture('Aldermoor', 'Dunmarrow')})"
    before = sample.sql(query).fetchall()
    sample.sql("INSERT INTO team_aliases (alias, team) VALUES ('Aldermoor', 'Juniper Vale')")
    assert sample.sql(query).fetchall() == before


def test_simulated_fixtures_are_read_through_aliases(sample):
    sample.sql(ALIASES)
    tables = [
        sample.sql(f"FROM simulate_season('r', fixtures := {fixture(*teams)}, simulations := 50)").fetchall()
        for teams in [("Aldermoor FC", "The Marrows"), ("Aldermoor", "Dunmarrow")]
    ]
    assert tables[0] == tables[1]
