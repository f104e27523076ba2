-- More about each match, more names of leagues, and a view of how complete each season is.

-- A column of the user's that already has such a name and type stays, and its values count as corrections.
ALTER TABLE matches ADD COLUMN IF NOT EXISTS is_neutral BOOLEAN;
ALTER TABLE matches ADD COLUMN IF NOT EXISTS stage VARCHAR;
ALTER TABLE matches ADD COLUMN IF NOT EXISTS home_provider_xg DOUBLE;
ALTER TABLE matches ADD COLUMN IF NOT EXISTS away_provider_xg DOUBLE;

ALTER TABLE footsql_meta.matches_loaded ADD COLUMN is_neutral BOOLEAN;
ALTER TABLE footsql_meta.matches_loaded ADD COLUMN stage VARCHAR;
ALTER TABLE footsql_meta.matches_loaded ADD COLUMN home_provider_xg DOUBLE;
ALTER TABLE footsql_meta.matches_loaded ADD COLUMN away_provider_xg DOUBLE;

ALTER TABLE footsql_meta.matches_claims ADD COLUMN is_neutral BOOLEAN;
ALTER TABLE footsql_meta.matches_claims ADD COLUMN stage VARCHAR;
ALTER TABLE footsql_meta.matches_claims ADD COLUMN home_provider_xg DOUBLE;
ALTER TABLE footsql_meta.matches_claims ADD COLUMN away_provider_xg DOUBLE;

COMMENT ON COLUMN matches.is_neutral IS 'Whether it was played on neutral ground. NULL if the file does not say.';
COMMENT ON COLUMN matches.stage IS 'The stage or round, as the file has it.';
COMMENT ON COLUMN matches.home_provider_xg IS 'The home side''s expected goals, as the file has them.';
COMMENT ON COLUMN matches.away_provider_xg IS 'The away side''s expected goals, as the file has them.';
COMMENT ON COLUMN matches.odds_source IS 'Whose odds, and whether they are closing or pre-closing.';

-- football-data collects these odds a day or more before the match, which is well after the market opens.
UPDATE matches SET odds_source = replace(odds_source, ' opening', ' pre-closing')
WHERE (match_id, odds_source) IN (
    SELECT (match_id, odds_source) FROM footsql_meta.matches_loaded WHERE odds_source LIKE '% opening'
);
UPDATE footsql_meta.matches_loaded SET odds_source = replace(odds_source, ' opening', ' pre-closing')
WHERE odds_source LIKE '% opening';
UPDATE footsql_meta.matches_claims SET odds_source = replace(odds_source, ' opening', ' pre-closing')
WHERE odds_source LIKE '% opening';

-- A name under which matches are already stored stays a league of its own, so that newer files still join them.
INSERT OR IGNORE INTO league_aliases
FROM (
    SELECT unnest(aliases) AS alias, league
    FROM (VALUES
        ('E0', ['ENG', 'Barclays Premier League']),
        ('E1', ['English League Championship', 'English Championship']),
        ('E2', ['English League One', 'England League 1']),
        ('E3', ['English League Two', 'England League 2']),
        ('SC0', ['SCO', 'Scotland Premiership', 'SCO Premiership', 'Scottish Premier League']),
        ('D1', ['GER', 'German Bundesliga', 'Fußball-Bundesliga', '1. Fußball-Bundesliga']),
        ('D2', ['German 2. Bundesliga', '2. Fußball-Bundesliga']),
        ('SP1', ['ESP', 'Spanish La Liga', 'Spanish Primera Division', 'Spain Primera Division']),
        ('SP2', ['Spanish Segunda Division']),
        ('I1', ['ITA', 'Italian Serie A', 'Italy Serie A']),
        ('I2', ['Italian Serie B', 'Italy Serie B']),
        ('F1', ['FRA', 'French Ligue 1']),
        ('F2', ['French Ligue 2']),
        ('N1', ['NED', 'Dutch Eredivisie']),
        ('B1', ['BEL', 'Belgian Jupiler League', 'Belgian Pro League']),
        ('P1', ['POR', 'Portuguese Liga']),
        ('T1', ['TUR', 'Turkish Super Lig', 'Turkish Turkcell Super Lig']),
        ('G1', ['GRE', 'Greek Super League', 'Super League Greece', 'Greece Super League']),
        ('ARG', ['Argentina Liga Profesional', 'Argentina Primera Division']),
        ('AUT', ['Austria Bundesliga', 'Austrian Bundesliga', 'Austrian T-Mobile Bundesliga']),
        ('BRA', ['Brazil Serie A', 'BRA Serie A', 'Brasileiro Série A', 'Campeonato Brasileiro Série A']),
        ('CHN', ['China Super League', 'Chinese Super League']),
        ('DNK', ['Denmark Superliga', 'Danish Superliga', 'Danish SAS-Ligaen']),
        ('IRL', ['Ireland Premier Division']),
        ('JPN', ['J1 League', 'Japanese J League']),
        ('NOR', ['Norwegian Tippeligaen']),
        ('ROU', ['Romania Liga 1', 'Romania Superliga']),
        ('RUS', ['Russia Premier League', 'Russian Premier League', 'Russian Premier Liga']),
        ('SWE', ['Swedish Allsvenskan']),
        ('SWZ', ['Switzerland Super League', 'Swiss Super League', 'Swiss Raiffeisen Super League'])
    ) AS known (league, aliases)
)
WHERE lower(alias) NOT IN (
    SELECT lower(league) FROM matches WHERE league IS NOT NULL UNION SELECT lower(alias) FROM league_aliases
);

CREATE VIEW coverage AS
SELECT league, season,
       count(*) AS matches,
       count(*) FILTER (home_goals IS NOT NULL AND away_goals IS NOT NULL) AS played,
       count(*) FILTER (home_odds IS NOT NULL AND draw_odds IS NOT NULL AND away_odds IS NOT NULL) AS with_odds,
       count(*) FILTER (match_id IN (SELECT match_id FROM shots)) AS with_shots
FROM matches
GROUP BY league, season
ORDER BY league, season;

COMMENT ON VIEW coverage IS 'How much has been loaded of each league and season.';
COMMENT ON COLUMN coverage.league IS 'The league''s code, such as E0.';
COMMENT ON COLUMN coverage.season IS 'Such as 2021-22, or 2021 in a calendar-year league.';
COMMENT ON COLUMN coverage.matches IS 'Matches, played or not.';
COMMENT ON COLUMN coverage.played IS 'Matches that have a result.';
COMMENT ON COLUMN coverage.with_odds IS 'Matches that have odds of a home win, a draw and an away win.';
COMMENT ON COLUMN coverage.with_shots IS 'Matches to which rows of shots are linked.';
