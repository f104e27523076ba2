-- Matches, shots and players, and the views that turn them into features.

CREATE SEQUENCE footsql_meta.load_ids;
CREATE SEQUENCE footsql_meta.typed_ids;  -- for rows that are inserted in SQL; a loaded row's id is a hash

-- Every load first updates this row, so that two can never run side by side.
CREATE TABLE footsql_meta.load_turn AS SELECT 0::BIGINT AS turn;

CREATE TABLE loads (
    load_id INTEGER PRIMARY KEY,
    kind VARCHAR NOT NULL,
    target VARCHAR NOT NULL,
    file VARCHAR NOT NULL,
    digest VARCHAR NOT NULL,
    options JSON NOT NULL,
    loaded_at TIMESTAMP NOT NULL,
    added BIGINT NOT NULL,
    changed BIGINT NOT NULL,
    unchanged BIGINT NOT NULL,
    problems BIGINT NOT NULL
);

CREATE TABLE load_problems (
    load_id INTEGER NOT NULL,
    file VARCHAR NOT NULL,
    line BIGINT NOT NULL,
    column_name VARCHAR,
    value VARCHAR,
    reason VARCHAR NOT NULL
);

CREATE TABLE matches (
    match_id BIGINT PRIMARY KEY DEFAULT nextval('footsql_meta.typed_ids'),
    league VARCHAR,
    season VARCHAR,
    match_date DATE,
    home_team VARCHAR,
    away_team VARCHAR,
    home_goals INTEGER,
    away_goals INTEGER,
    referee VARCHAR,
    home_shots INTEGER,
    away_shots INTEGER,
    home_shots_ot INTEGER,
    away_shots_ot INTEGER,
    home_fouls INTEGER,
    away_fouls INTEGER,
    home_corners INTEGER,
    away_corners INTEGER,
    home_yellows INTEGER,
    away_yellows INTEGER,
    home_reds INTEGER,
    away_reds INTEGER,
    home_odds DOUBLE,
    draw_odds DOUBLE,
    away_odds DOUBLE,
    odds_source VARCHAR,
    over_odds DOUBLE,
    under_odds DOUBLE,
    extra JSON USING COMPRESSION uncompressed,  -- compressing it would take longer than the rest of a load
    load_id INTEGER
);

CREATE TABLE shots (
    shot_id BIGINT DEFAULT nextval('footsql_meta.typed_ids'),
    match_id BIGINT,
    provider_match_id VARCHAR,
    league VARCHAR,
    season VARCHAR,
    match_date DATE,
    team VARCHAR,
    opponent VARCHAR,
    player VARCHAR,
    player_id VARCHAR,
    period INTEGER,
    minute INTEGER,
    second DOUBLE,
    x DOUBLE,
    y DOUBLE,
    body_part VARCHAR,
    situation VARCHAR,
    is_goal BOOLEAN,
    is_own_goal BOOLEAN DEFAULT false,
    is_shootout BOOLEAN DEFAULT false,
    is_home BOOLEAN,
    provider VARCHAR,
    provider_xg DOUBLE,
    extra JSON,
    -- Worked out at each load, so that shot_features needs no join and no window.
    seconds_since_last_shot DOUBLE,
    goal_lead INTEGER,
    is_preferred BOOLEAN DEFAULT true,
    -- As the file has them. Linking starts from these each time, so it can be taken back.
    provider_match_key BIGINT,
    provider_league VARCHAR,
    provider_season VARCHAR,
    provider_date DATE,
    provider_team VARCHAR,
    provider_opponent VARCHAR,
    provider_rebound BOOLEAN,
    load_id INTEGER
);

CREATE TABLE player_seasons (
    league VARCHAR,
    season VARCHAR,
    team VARCHAR,
    player VARCHAR,
    position VARCHAR,
    primary_position VARCHAR,
    age INTEGER,
    minutes INTEGER,
    goals INTEGER,
    assists INTEGER,
    extra JSON,
    player_season_id BIGINT DEFAULT nextval('footsql_meta.typed_ids'),
    load_id INTEGER
);

CREATE TABLE team_aliases (alias VARCHAR NOT NULL, team VARCHAR NOT NULL, league VARCHAR);
CREATE TABLE league_aliases (alias VARCHAR PRIMARY KEY, league VARCHAR NOT NULL);
CREATE TABLE point_adjustments (
    league VARCHAR NOT NULL,
    season VARCHAR NOT NULL,
    team VARCHAR NOT NULL,
    points INTEGER NOT NULL,
    reason VARCHAR
);

-- What each load said about a row that several loads hold. The row in main is these merged, so any one load can be
-- taken back. A row that only one load holds stands in main alone.
CREATE TABLE footsql_meta.matches_claims AS FROM matches;
CREATE TABLE footsql_meta.shots_claims AS FROM shots;
CREATE TABLE footsql_meta.player_seasons_claims AS FROM player_seasons;

-- The rows of team_aliases that linking wrote. All others are the user's, and stay.
CREATE TABLE footsql_meta.learned_aliases AS FROM team_aliases;

-- The loads of `load table`. Each one's rows are kept in footsql_meta.rows_<load_id>.
CREATE TABLE footsql_meta.table_loads (
    load_id INTEGER NOT NULL,
    replaced_by INTEGER,
    fingerprint VARCHAR  -- of the whole table as last built, to tell when it has been edited
);
CREATE TABLE footsql_meta.table_rows (load_id INTEGER NOT NULL, row_hash UBIGINT NOT NULL, copies BIGINT NOT NULL);

INSERT INTO league_aliases
SELECT unnest(aliases), league
FROM (VALUES
    ('E0', ['England', 'EPL', 'Premier League', 'English Premier League', 'eng Premier League']),
    ('E1', ['Championship', 'EFL Championship', 'eng Championship']),
    ('E2', ['League One', 'EFL League One']),
    ('E3', ['League Two', 'EFL League Two']),
    ('EC', ['National League']),
    ('SC0', ['Scotland', 'Scottish Premiership']),
    ('SC1', ['Scottish Championship']),
    ('SC2', ['Scottish League One']),
    ('SC3', ['Scottish League Two']),
    ('D1', ['Germany', 'Bundesliga', '1. Bundesliga', 'de Bundesliga', 'GER-Bundesliga']),
    ('D2', ['2. Bundesliga', 'Bundesliga 2']),
    ('SP1', ['Spain', 'La Liga', 'es La Liga', 'ESP-La Liga']),
    ('SP2', ['La Liga 2', 'Segunda Division']),
    ('I1', ['Italy', 'Serie A', 'it Serie A', 'ITA-Serie A']),
    ('I2', ['Serie B']),
    ('F1', ['France', 'Ligue 1', 'fr Ligue 1', 'FRA-Ligue 1']),
    ('F2', ['Ligue 2']),
    ('N1', ['Netherlands', 'Eredivisie']),
    ('B1', ['Belgium', 'Jupiler Pro League']),
    ('P1', ['Portugal', 'Primeira Liga', 'Liga Portugal']),
    ('T1', ['Turkey', 'Super Lig']),
    ('G1', ['Greece']),
    ('ARG', ['Argentina']),
    ('AUT', ['Austria']),
    ('BRA', ['Brazil']),
    ('CHN', ['China']),
    ('DNK', ['Denmark']),
    ('FIN', ['Finland', 'Veikkausliiga']),
    ('IRL', ['Ireland']),
    ('JPN', ['Japan']),
    ('MEX', ['Mexico', 'Liga MX']),
    ('NOR', ['Norway', 'Eliteserien']),
    ('POL', ['Poland', 'Ekstraklasa']),
    ('ROU', ['Romania']),
    ('RUS', ['Russia', 'RFPL']),
    ('SWE', ['Sweden', 'Allsvenskan']),
    ('SWZ', ['Switzerland']),
    ('USA', ['MLS', 'Major League Soccer'])
) AS known (league, aliases);

CREATE VIEW match_totals AS
SELECT match_id, league, season, match_date, home_team, away_team, referee,
       home_goals + away_goals AS goals,
       home_fouls + away_fouls AS fouls,
       home_shots + away_shots AS shots,
       home_corners + away_corners AS corners,
       home_yellows + away_yellows + home_reds + away_reds AS cards,
       home_shots_ot + away_shots_ot AS shots_ot
FROM matches
WHERE home_goals IS NOT NULL AND away_goals IS NOT NULL;

CREATE VIEW team_matches AS
WITH sides AS (
    SELECT match_id, league, season, match_date,
           CASE WHEN is_home THEN home_team ELSE away_team END AS team,
           CASE WHEN is_home THEN away_team ELSE home_team END AS opponent,
           is_home,
           CASE WHEN is_home THEN home_goals ELSE away_goals END AS goals_for,
           CASE WHEN is_home THEN away_goals ELSE home_goals END AS goals_against,
           CASE WHEN goals_for < goals_against THEN 0
                WHEN goals_for = goals_against THEN 1
                -- These leagues still gave two points for a win.
                WHEN season = '1993-94' AND league IN ('F1', 'F2', 'I1', 'I2', 'SC0', 'SC1', 'SC2') THEN 2
                WHEN season IN ('1993-94', '1994-95') AND league IN ('B1', 'D1', 'D2', 'N1', 'P1', 'SP1', 'SP2') THEN 2
                ELSE 3 END AS points,
           CASE WHEN is_home THEN home_shots ELSE away_shots END AS shots_for,
           CASE WHEN is_home THEN away_shots ELSE home_shots END AS shots_against,
           CASE WHEN is_home THEN home_shots_ot ELSE away_shots_ot END AS shots_ot_for,
           CASE WHEN is_home THEN away_shots_ot ELSE home_shots_ot END AS shots_ot_against,
           CASE WHEN is_home THEN home_fouls ELSE away_fouls END AS fouls_for,
           CASE WHEN is_home THEN away_fouls ELSE home_fouls END AS fouls_against,
           CASE WHEN is_home THEN home_corners ELSE away_corners END AS corners_for,
           CASE WHEN is_home THEN away_corners ELSE home_corners END AS corners_against,
           CASE WHEN is_home THEN home_yellows ELSE away_yellows END AS yellows_for,
           CASE WHEN is_home THEN away_yellows ELSE home_yellows END AS yellows_against,
           CASE WHEN is_home THEN home_reds ELSE away_reds END AS reds_for,
           CASE WHEN is_home THEN away_reds ELSE home_reds END AS reds_against,
           referee
    FROM matches, (VALUES (true), (false)) AS side (is_home)
    WHERE home_goals IS NOT NULL AND away_goals IS NOT NULL
)
SELECT *,
       count(*) OVER last_five AS form_matches,
       avg(points) OVER last_five AS form_points,
       avg(goals_for) OVER last_five AS form_goals_for,
       avg(goals_against) OVER last_five AS form_goals_against,
       avg(shots_ot_for) OVER last_five AS form_shots_ot_for,
       avg(shots_ot_against) OVER last_five AS form_shots_ot_against
FROM sides
WINDOW last_five AS (
    PARTITION BY league, season, team ORDER BY match_date, match_id ROWS BETWEEN 5 PRECEDING AND 1 PRECEDING
);

CREATE VIEW league_table AS
WITH results AS (
    SELECT league, season, team, opponent, goals_for, goals_against, points FROM team_matches
), adjustments AS (
    SELECT league, season, team, sum(points) AS adjustment FROM point_adjustments GROUP BY ALL
), totals AS (
    SELECT league, season, team,
           count(*)::INTEGER AS played,
           count_if(goals_for > goals_against)::INTEGER AS won,
           count_if(goals_for = goals_against)::INTEGER AS drawn,
           count_if(goals_for < goals_against)::INTEGER AS lost,
           sum(goals_for)::INTEGER AS goals_for,
           sum(goals_against)::INTEGER AS goals_against,
           sum(goals_for - goals_against)::INTEGER AS goal_difference,
           coalesce(any_value(adjustment), 0)::INTEGER AS adjustment,
           (sum(points) + coalesce(any_value(adjustment), 0))::INTEGER AS points
    FROM results LEFT JOIN adjustments USING (league, season, team)
    GROUP BY league, season, team
), among_level_teams AS (
    SELECT us.league, us.season, us.team, us.points AS level,
           sum(r.points) AS tie_points,
           sum(r.goals_for - r.goals_against) AS tie_difference,
           count(r.points) >= 2 * count(DISTINCT them.team) AS met_twice
    FROM totals us
    JOIN totals them
      ON us.league = them.league AND us.season = them.season AND us.points = them.points AND us.team <> them.team
    LEFT JOIN results r
      ON r.league = us.league AND r.season = us.season AND r.team = us.team AND r.opponent = them.team
    WHERE us.league IN ('G1', 'I1', 'I2', 'P1', 'SP1', 'SP2', 'T1')
    GROUP BY us.league, us.season, us.team, us.points
), head_to_head AS (
    -- It counts only once all the level teams have met home and away.
    FROM among_level_teams QUALIFY bool_and(met_twice) OVER (PARTITION BY league, season, level)
)
SELECT league, season,
       row_number() OVER (
           PARTITION BY league, season
           ORDER BY points DESC, tie_points DESC, tie_difference DESC, goal_difference DESC, goals_for DESC, team
       )::INTEGER AS position,
       team, played, won, drawn, lost, goals_for, goals_against, goal_difference, adjustment, points
FROM totals LEFT JOIN head_to_head USING (league, season, team)
ORDER BY league, season, position;

CREATE VIEW unlinked_matches AS
SELECT match_id, provider, provider_match_id, league, season, match_date,
       min(least(team, opponent)) AS team, nullif(max(greatest(team, opponent)), min(least(team, opponent))) AS opponent,
       count(*) AS shots
FROM shots ANTI JOIN matches USING (match_id)
GROUP BY match_id, provider, provider_match_id, league, season, match_date;

-- The one definition of a shot's features, for real shots and made-up ones.
CREATE MACRO footsql_meta.features_of(source) AS TABLE
SELECT shot_id, match_id, provider_match_id, league, season, match_date, team, opponent, is_home, player, player_id,
       period, minute, second, x, y, body_part, situation, is_goal, provider, provider_xg,
       105 - x AS goal_line_distance,
       abs(y - 34) AS centre_distance,
       sqrt(goal_line_distance * goal_line_distance + centre_distance * centre_distance) AS distance,
       atan2(
           7.32 * abs(goal_line_distance),
           goal_line_distance * goal_line_distance + centre_distance * centre_distance - 3.66 * 3.66
       ) AS angle,
       degrees(angle) AS angle_degrees,
       body_part IS NOT DISTINCT FROM 'head' AS is_header,
       situation IS NOT DISTINCT FROM 'penalty' AS is_penalty,
       situation IS NOT DISTINCT FROM 'free_kick' AS is_free_kick,
       situation IS NOT DISTINCT FROM 'counter' AS is_counter,
       seconds_since_last_shot,
       coalesce(provider_rebound OR seconds_since_last_shot <= 5, false) AS is_rebound,
       coalesce(goal_lead, 0) AS goal_lead
FROM query_table(source);

CREATE VIEW shot_features AS
WITH counted AS (
    FROM shots WHERE is_preferred IS NOT FALSE AND is_own_goal IS NOT TRUE AND is_shootout IS NOT TRUE
)
FROM footsql_meta.features_of(counted);

CREATE VIEW goal_line_misses AS
WITH made_up AS (
    (FROM shots LIMIT 0)
    UNION ALL BY NAME
    SELECT 105 - depth::DOUBLE AS x, 34 + side * (4 + step / 2) AS y,
           'right_foot' AS body_part, 'open_play' AS situation, false AS is_goal
    FROM (VALUES (0), (0.5)) AS depths (depth), (VALUES (-1), (1)) AS sides (side), range(61) AS steps (step)
)
FROM footsql_meta.features_of(made_up);

CREATE VIEW pitch_grid AS
WITH made_up AS (
    (FROM shots LIMIT 0)
    UNION ALL BY NAME
    SELECT 70.5::DOUBLE + along AS x, 0.5::DOUBLE + across AS y, 'right_foot' AS body_part, 'open_play' AS situation
    FROM range(35) AS lengths (along), range(68) AS widths (across)
)
FROM footsql_meta.features_of(made_up);

COMMENT ON TABLE loads IS 'One row for each file loaded.';
COMMENT ON COLUMN loads.load_id IS 'The number that unload takes.';
COMMENT ON COLUMN loads.kind IS 'seasons, shots, players or table.';
COMMENT ON COLUMN loads.target IS 'The table that the rows went to.';
COMMENT ON COLUMN loads.file IS 'The path or address of the file.';
COMMENT ON COLUMN loads.digest IS 'SHA-256 of its content.';
COMMENT ON COLUMN loads.options IS 'The options that were given.';
COMMENT ON COLUMN loads.loaded_at IS 'When it was loaded, in UTC.';
COMMENT ON COLUMN loads.added IS 'Rows that were new.';
COMMENT ON COLUMN loads.changed IS 'Rows that it changed.';
COMMENT ON COLUMN loads.unchanged IS 'Rows that were already there.';
COMMENT ON COLUMN loads.problems IS 'Its rows in load_problems.';

COMMENT ON TABLE load_problems IS 'One row for each row or cell that a load set aside.';
COMMENT ON COLUMN load_problems.load_id IS 'The load.';
COMMENT ON COLUMN load_problems.file IS 'The file.';
COMMENT ON COLUMN load_problems.line IS 'The line in the file, from 1.';
COMMENT ON COLUMN load_problems.column_name IS 'The heading of the cell. NULL for a whole row.';
COMMENT ON COLUMN load_problems.value IS 'What stood there.';
COMMENT ON COLUMN load_problems.reason IS 'Why it was set aside.';

COMMENT ON TABLE matches IS 'One row for each match, played or not. A missing statistic is NULL.';
COMMENT ON COLUMN matches.match_id IS 'Identifies the match. It stays when a fixture is moved.';
COMMENT ON COLUMN matches.league IS 'The league''s code, such as E0.';
COMMENT ON COLUMN matches.season IS 'Such as 2021-22, or 2021 in a calendar-year league.';
COMMENT ON COLUMN matches.match_date IS 'The day of the match.';
COMMENT ON COLUMN matches.home_team IS 'The home side.';
COMMENT ON COLUMN matches.away_team IS 'The away side.';
COMMENT ON COLUMN matches.home_goals IS 'Full-time goals of the home side. NULL until played.';
COMMENT ON COLUMN matches.away_goals IS 'Full-time goals of the away side. NULL until played.';
COMMENT ON COLUMN matches.referee IS 'The referee.';
COMMENT ON COLUMN matches.home_shots IS 'Shots, home side.';
COMMENT ON COLUMN matches.away_shots IS 'Shots, away side.';
COMMENT ON COLUMN matches.home_shots_ot IS 'Shots on target, home side.';
COMMENT ON COLUMN matches.away_shots_ot IS 'Shots on target, away side.';
COMMENT ON COLUMN matches.home_fouls IS 'Fouls committed, home side.';
COMMENT ON COLUMN matches.away_fouls IS 'Fouls committed, away side.';
COMMENT ON COLUMN matches.home_corners IS 'Corners, home side.';
COMMENT ON COLUMN matches.away_corners IS 'Corners, away side.';
COMMENT ON COLUMN matches.home_yellows IS 'Yellow cards, home side.';
COMMENT ON COLUMN matches.away_yellows IS 'Yellow cards, away side.';
COMMENT ON COLUMN matches.home_reds IS 'Red cards, home side.';
COMMENT ON COLUMN matches.away_reds IS 'Red cards, away side.';
COMMENT ON COLUMN matches.home_odds IS 'Decimal odds of a home win.';
COMMENT ON COLUMN matches.draw_odds IS 'Decimal odds of a draw.';
COMMENT ON COLUMN matches.away_odds IS 'Decimal odds of an away win.';
COMMENT ON COLUMN matches.odds_source IS 'Whose odds: Pinnacle closing, else other closing, else opening.';
COMMENT ON COLUMN matches.over_odds IS 'Decimal odds of over 2.5 goals, by the same preference.';
COMMENT ON COLUMN matches.under_odds IS 'Decimal odds of under 2.5 goals, by the same preference.';
COMMENT ON COLUMN matches.extra IS 'The file''s other columns.';
COMMENT ON COLUMN matches.load_id IS 'The last load that held this row.';

COMMENT ON TABLE shots IS 'One row for each shot of each provider, with own goals and shoot-outs.';
COMMENT ON COLUMN shots.shot_id IS 'Identifies the shot.';
COMMENT ON COLUMN shots.match_id IS 'The match once linked, and until then an id of its own.';
COMMENT ON COLUMN shots.provider_match_id IS 'The provider''s id of the match.';
COMMENT ON COLUMN shots.league IS 'The league''s code, such as E0.';
COMMENT ON COLUMN shots.season IS 'Such as 2021-22, or 2021 in a calendar-year league.';
COMMENT ON COLUMN shots.match_date IS 'The day of the match.';
COMMENT ON COLUMN shots.team IS 'The shooter''s team, spelled as in matches once linked.';
COMMENT ON COLUMN shots.opponent IS 'The other team.';
COMMENT ON COLUMN shots.player IS 'The shooter.';
COMMENT ON COLUMN shots.player_id IS 'The provider''s id of the shooter.';
COMMENT ON COLUMN shots.period IS '1 and 2 are the halves, 3 and 4 extra time, 5 a shoot-out.';
COMMENT ON COLUMN shots.minute IS 'The minute of the match.';
COMMENT ON COLUMN shots.second IS 'Seconds since the period began.';
COMMENT ON COLUMN shots.x IS 'Metres along the pitch. The goal is at 105.';
COMMENT ON COLUMN shots.y IS 'Metres across the pitch, from 0 on the attacker''s right to 68.';
COMMENT ON COLUMN shots.body_part IS 'left_foot, right_foot, foot, head or other.';
COMMENT ON COLUMN shots.situation IS 'open_play, counter, corner, set_piece, free_kick or penalty.';
COMMENT ON COLUMN shots.is_goal IS 'True if it scored. False for an own goal.';
COMMENT ON COLUMN shots.is_own_goal IS 'True for an own goal.';
COMMENT ON COLUMN shots.is_shootout IS 'True for a kick in a shoot-out.';
COMMENT ON COLUMN shots.is_home IS 'True for the home side.';
COMMENT ON COLUMN shots.provider IS 'Whose data it is.';
COMMENT ON COLUMN shots.provider_xg IS 'The provider''s own expected goals.';
COMMENT ON COLUMN shots.extra IS 'The file''s other columns.';
COMMENT ON COLUMN shots.seconds_since_last_shot IS 'Since the team''s last shot in this period.';
COMMENT ON COLUMN shots.goal_lead IS 'The team''s goals less the opponent''s, among the earlier shots.';
COMMENT ON COLUMN shots.is_preferred IS 'False where another provider''s shots stand for this match.';
COMMENT ON COLUMN shots.provider_match_key IS 'The id that the match has until it is linked.';
COMMENT ON COLUMN shots.provider_league IS 'The league before linking.';
COMMENT ON COLUMN shots.provider_season IS 'The season before linking.';
COMMENT ON COLUMN shots.provider_date IS 'The date before linking.';
COMMENT ON COLUMN shots.provider_team IS 'The team before linking.';
COMMENT ON COLUMN shots.provider_opponent IS 'The opponent before linking.';
COMMENT ON COLUMN shots.provider_rebound IS 'True if the file calls it a rebound.';
COMMENT ON COLUMN shots.load_id IS 'The last load that held this row.';

COMMENT ON TABLE player_seasons IS 'One row for each player, team and season.';
COMMENT ON COLUMN player_seasons.league IS 'The league''s code, such as E0.';
COMMENT ON COLUMN player_seasons.season IS 'Such as 2021-22, or 2021 in a calendar-year league.';
COMMENT ON COLUMN player_seasons.team IS 'The team, as the file spells it.';
COMMENT ON COLUMN player_seasons.player IS 'The player''s name.';
COMMENT ON COLUMN player_seasons.position IS 'As in the file, such as FW,MF.';
COMMENT ON COLUMN player_seasons.primary_position IS 'The first position listed.';
COMMENT ON COLUMN player_seasons.age IS 'Age in whole years.';
COMMENT ON COLUMN player_seasons.minutes IS 'Minutes played.';
COMMENT ON COLUMN player_seasons.goals IS 'Goals scored.';
COMMENT ON COLUMN player_seasons.assists IS 'Assists.';
COMMENT ON COLUMN player_seasons.extra IS 'The file''s other columns.';
COMMENT ON COLUMN player_seasons.player_season_id IS 'Identifies the row.';
COMMENT ON COLUMN player_seasons.load_id IS 'The last load that held this row.';

COMMENT ON TABLE team_aliases IS 'Shot files'' spellings of teams. An edit takes effect at the next load.';
COMMENT ON COLUMN team_aliases.alias IS 'The spelling in a shot file.';
COMMENT ON COLUMN team_aliases.team IS 'The spelling in matches.';
COMMENT ON COLUMN team_aliases.league IS 'The league in which it holds. NULL for all.';

COMMENT ON TABLE league_aliases IS 'Other names of leagues. An edit holds for later loads.';
COMMENT ON COLUMN league_aliases.alias IS 'The name. Case, accents and punctuation do not matter.';
COMMENT ON COLUMN league_aliases.league IS 'The league''s code, such as E0.';

COMMENT ON TABLE point_adjustments IS 'Points that league_table adds or takes away.';
COMMENT ON COLUMN point_adjustments.league IS 'The league''s code, such as E0.';
COMMENT ON COLUMN point_adjustments.season IS 'Such as 2021-22, or 2021 in a calendar-year league.';
COMMENT ON COLUMN point_adjustments.team IS 'The team, as in matches.';
COMMENT ON COLUMN point_adjustments.points IS 'Negative for a deduction.';
COMMENT ON COLUMN point_adjustments.reason IS 'Why.';

COMMENT ON VIEW match_totals IS 'One row for each played match, with both teams added.';
COMMENT ON COLUMN match_totals.match_id IS 'The match, as in matches.';
COMMENT ON COLUMN match_totals.league IS 'The league''s code, such as E0.';
COMMENT ON COLUMN match_totals.season IS 'Such as 2021-22, or 2021 in a calendar-year league.';
COMMENT ON COLUMN match_totals.match_date IS 'The day of the match.';
COMMENT ON COLUMN match_totals.home_team IS 'The home side.';
COMMENT ON COLUMN match_totals.away_team IS 'The away side.';
COMMENT ON COLUMN match_totals.referee IS 'The referee.';
COMMENT ON COLUMN match_totals.goals IS 'Goals.';
COMMENT ON COLUMN match_totals.fouls IS 'Fouls.';
COMMENT ON COLUMN match_totals.shots IS 'Shots.';
COMMENT ON COLUMN match_totals.corners IS 'Corners.';
COMMENT ON COLUMN match_totals.cards IS 'Yellow cards plus red cards.';
COMMENT ON COLUMN match_totals.shots_ot IS 'Shots on target.';

COMMENT ON VIEW team_matches IS 'One row for each team in each played match, with its form before it.';
COMMENT ON COLUMN team_matches.match_id IS 'The match, as in matches.';
COMMENT ON COLUMN team_matches.league IS 'The league''s code, such as E0.';
COMMENT ON COLUMN team_matches.season IS 'Such as 2021-22, or 2021 in a calendar-year league.';
COMMENT ON COLUMN team_matches.match_date IS 'The day of the match.';
COMMENT ON COLUMN team_matches.team IS 'The team.';
COMMENT ON COLUMN team_matches.opponent IS 'The other team.';
COMMENT ON COLUMN team_matches.is_home IS 'True for the home side.';
COMMENT ON COLUMN team_matches.goals_for IS 'Goals scored.';
COMMENT ON COLUMN team_matches.goals_against IS 'Goals conceded.';
COMMENT ON COLUMN team_matches.points IS 'Points won.';
COMMENT ON COLUMN team_matches.shots_for IS 'Shots, this team.';
COMMENT ON COLUMN team_matches.shots_against IS 'Shots, the opponent.';
COMMENT ON COLUMN team_matches.shots_ot_for IS 'Shots on target, this team.';
COMMENT ON COLUMN team_matches.shots_ot_against IS 'Shots on target, the opponent.';
COMMENT ON COLUMN team_matches.fouls_for IS 'Fouls committed, this team.';
COMMENT ON COLUMN team_matches.fouls_against IS 'Fouls committed, the opponent.';
COMMENT ON COLUMN team_matches.corners_for IS 'Corners, this team.';
COMMENT ON COLUMN team_matches.corners_against IS 'Corners, the opponent.';
COMMENT ON COLUMN team_matches.yellows_for IS 'Yellow cards, this team.';
COMMENT ON COLUMN team_matches.yellows_against IS 'Yellow cards, the opponent.';
COMMENT ON COLUMN team_matches.reds_for IS 'Red cards, this team.';
COMMENT ON COLUMN team_matches.reds_against IS 'Red cards, the opponent.';
COMMENT ON COLUMN team_matches.referee IS 'The referee.';
COMMENT ON COLUMN team_matches.form_matches IS 'How many earlier matches of the season the form covers: 0 to 5.';
COMMENT ON COLUMN team_matches.form_points IS 'Mean points in those matches.';
COMMENT ON COLUMN team_matches.form_goals_for IS 'Mean goals scored in those matches.';
COMMENT ON COLUMN team_matches.form_goals_against IS 'Mean goals conceded in those matches.';
COMMENT ON COLUMN team_matches.form_shots_ot_for IS 'Mean shots on target in those matches.';
COMMENT ON COLUMN team_matches.form_shots_ot_against IS 'Mean shots on target faced in those matches.';

COMMENT ON VIEW league_table IS 'One row for each team in each league and season.';
COMMENT ON COLUMN league_table.league IS 'The league''s code, such as E0.';
COMMENT ON COLUMN league_table.season IS 'Such as 2021-22, or 2021 in a calendar-year league.';
COMMENT ON COLUMN league_table.position IS 'By points, head-to-head where used, goal difference, then goals.';
COMMENT ON COLUMN league_table.team IS 'The team.';
COMMENT ON COLUMN league_table.played IS 'Matches played.';
COMMENT ON COLUMN league_table.won IS 'Matches won.';
COMMENT ON COLUMN league_table.drawn IS 'Matches drawn.';
COMMENT ON COLUMN league_table.lost IS 'Matches lost.';
COMMENT ON COLUMN league_table.goals_for IS 'Goals scored.';
COMMENT ON COLUMN league_table.goals_against IS 'Goals conceded.';
COMMENT ON COLUMN league_table.goal_difference IS 'Goals scored less goals conceded.';
COMMENT ON COLUMN league_table.adjustment IS 'The sum of its point_adjustments.';
COMMENT ON COLUMN league_table.points IS 'Points, with the adjustment.';

COMMENT ON VIEW unlinked_matches IS 'One row for each provider''s match whose shots are linked to no row of matches.';
COMMENT ON COLUMN unlinked_matches.match_id IS 'The id that its shots have for now.';
COMMENT ON COLUMN unlinked_matches.provider IS 'Whose data it is.';
COMMENT ON COLUMN unlinked_matches.provider_match_id IS 'The provider''s id of the match.';
COMMENT ON COLUMN unlinked_matches.league IS 'The league''s code, such as E0.';
COMMENT ON COLUMN unlinked_matches.season IS 'Such as 2021-22, or 2021 in a calendar-year league.';
COMMENT ON COLUMN unlinked_matches.match_date IS 'The day of the match.';
COMMENT ON COLUMN unlinked_matches.team IS 'One of the teams.';
COMMENT ON COLUMN unlinked_matches.opponent IS 'The other team.';
COMMENT ON COLUMN unlinked_matches.shots IS 'How many shots it has.';

COMMENT ON VIEW shot_features IS 'Shots from one provider per match, less own goals and shoot-outs.';
COMMENT ON COLUMN shot_features.shot_id IS 'Identifies the shot.';
COMMENT ON COLUMN shot_features.match_id IS 'The match once linked, and until then an id of its own.';
COMMENT ON COLUMN shot_features.provider_match_id IS 'The provider''s id of the match.';
COMMENT ON COLUMN shot_features.league IS 'The league''s code, such as E0.';
COMMENT ON COLUMN shot_features.season IS 'Such as 2021-22, or 2021 in a calendar-year league.';
COMMENT ON COLUMN shot_features.match_date IS 'The day of the match.';
COMMENT ON COLUMN shot_features.team IS 'The shooter''s team, spelled as in matches once linked.';
COMMENT ON COLUMN shot_features.opponent IS 'The other team.';
COMMENT ON COLUMN shot_features.is_home IS 'True for the home side.';
COMMENT ON COLUMN shot_features.player IS 'The shooter.';
COMMENT ON COLUMN shot_features.player_id IS 'The provider''s id of the shooter.';
COMMENT ON COLUMN shot_features.period IS '1 and 2 are the halves, 3 and 4 extra time, 5 a shoot-out.';
COMMENT ON COLUMN shot_features.minute IS 'The minute of the match.';
COMMENT ON COLUMN shot_features.second IS 'Seconds since the period began.';
COMMENT ON COLUMN shot_features.x IS 'Metres along the pitch. The goal is at 105.';
COMMENT ON COLUMN shot_features.y IS 'Metres across the pitch, from 0 on the attacker''s right to 68.';
COMMENT ON COLUMN shot_features.body_part IS 'left_foot, right_foot, foot, head or other.';
COMMENT ON COLUMN shot_features.situation IS 'open_play, counter, corner, set_piece, free_kick or penalty.';
COMMENT ON COLUMN shot_features.is_goal IS 'True if it scored.';
COMMENT ON COLUMN shot_features.provider IS 'Whose data it is.';
COMMENT ON COLUMN shot_features.provider_xg IS 'The provider''s own expected goals.';
COMMENT ON COLUMN shot_features.goal_line_distance IS 'Metres from the goal line.';
COMMENT ON COLUMN shot_features.centre_distance IS 'Metres to the side of the middle of the goal.';
COMMENT ON COLUMN shot_features.distance IS 'Metres from the middle of the goal.';
COMMENT ON COLUMN shot_features.angle IS 'Radians between the posts.';
COMMENT ON COLUMN shot_features.angle_degrees IS 'Degrees between the posts.';
COMMENT ON COLUMN shot_features.is_header IS 'True for a header.';
COMMENT ON COLUMN shot_features.is_penalty IS 'True for a penalty.';
COMMENT ON COLUMN shot_features.is_free_kick IS 'True for a direct free kick.';
COMMENT ON COLUMN shot_features.is_counter IS 'True on a counter-attack.';
COMMENT ON COLUMN shot_features.seconds_since_last_shot IS 'Since the team''s last shot in this period.';
COMMENT ON COLUMN shot_features.is_rebound IS 'True within 5 seconds of the team''s last shot, or if the file says so.';
COMMENT ON COLUMN shot_features.goal_lead IS 'The team''s lead before the shot. 0 where the file cannot tell.';

COMMENT ON VIEW goal_line_misses IS 'Made-up misses along the goal line outside the posts, to add to a fit.';
COMMENT ON COLUMN goal_line_misses.shot_id IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.match_id IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.provider_match_id IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.league IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.season IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.match_date IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.team IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.opponent IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.is_home IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.player IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.player_id IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.period IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.minute IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.second IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.x IS 'Metres along the pitch. The goal is at 105.';
COMMENT ON COLUMN goal_line_misses.y IS 'Metres across the pitch, from 0 on the attacker''s right to 68.';
COMMENT ON COLUMN goal_line_misses.body_part IS 'Always right_foot.';
COMMENT ON COLUMN goal_line_misses.situation IS 'Always open_play.';
COMMENT ON COLUMN goal_line_misses.is_goal IS 'Always false.';
COMMENT ON COLUMN goal_line_misses.provider IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.provider_xg IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.goal_line_distance IS 'Metres from the goal line.';
COMMENT ON COLUMN goal_line_misses.centre_distance IS 'Metres to the side of the middle of the goal.';
COMMENT ON COLUMN goal_line_misses.distance IS 'Metres from the middle of the goal.';
COMMENT ON COLUMN goal_line_misses.angle IS 'Radians between the posts.';
COMMENT ON COLUMN goal_line_misses.angle_degrees IS 'Degrees between the posts.';
COMMENT ON COLUMN goal_line_misses.is_header IS 'Always false.';
COMMENT ON COLUMN goal_line_misses.is_penalty IS 'Always false.';
COMMENT ON COLUMN goal_line_misses.is_free_kick IS 'Always false.';
COMMENT ON COLUMN goal_line_misses.is_counter IS 'Always false.';
COMMENT ON COLUMN goal_line_misses.seconds_since_last_shot IS 'NULL.';
COMMENT ON COLUMN goal_line_misses.is_rebound IS 'Always false.';
COMMENT ON COLUMN goal_line_misses.goal_lead IS 'Always 0.';

COMMENT ON VIEW pitch_grid IS 'The middle of each square metre within 35 m of the goal line, for maps.';
COMMENT ON COLUMN pitch_grid.shot_id IS 'NULL.';
COMMENT ON COLUMN pitch_grid.match_id IS 'NULL.';
COMMENT ON COLUMN pitch_grid.provider_match_id IS 'NULL.';
COMMENT ON COLUMN pitch_grid.league IS 'NULL.';
COMMENT ON COLUMN pitch_grid.season IS 'NULL.';
COMMENT ON COLUMN pitch_grid.match_date IS 'NULL.';
COMMENT ON COLUMN pitch_grid.team IS 'NULL.';
COMMENT ON COLUMN pitch_grid.opponent IS 'NULL.';
COMMENT ON COLUMN pitch_grid.is_home IS 'NULL.';
COMMENT ON COLUMN pitch_grid.player IS 'NULL.';
COMMENT ON COLUMN pitch_grid.player_id IS 'NULL.';
COMMENT ON COLUMN pitch_grid.period IS 'NULL.';
COMMENT ON COLUMN pitch_grid.minute IS 'NULL.';
COMMENT ON COLUMN pitch_grid.second IS 'NULL.';
COMMENT ON COLUMN pitch_grid.x IS 'Metres along the pitch. The goal is at 105.';
COMMENT ON COLUMN pitch_grid.y IS 'Metres across the pitch, from 0 on the attacker''s right to 68.';
COMMENT ON COLUMN pitch_grid.body_part IS 'Always right_foot.';
COMMENT ON COLUMN pitch_grid.situation IS 'Always open_play.';
COMMENT ON COLUMN pitch_grid.is_goal IS 'NULL.';
COMMENT ON COLUMN pitch_grid.provider IS 'NULL.';
COMMENT ON COLUMN pitch_grid.provider_xg IS 'NULL.';
COMMENT ON COLUMN pitch_grid.goal_line_distance IS 'Metres from the goal line.';
COMMENT ON COLUMN pitch_grid.centre_distance IS 'Metres to the side of the middle of the goal.';
COMMENT ON COLUMN pitch_grid.distance IS 'Metres from the middle of the goal.';
COMMENT ON COLUMN pitch_grid.angle IS 'Radians between the posts.';
COMMENT ON COLUMN pitch_grid.angle_degrees IS 'Degrees between the posts.';
COMMENT ON COLUMN pitch_grid.is_header IS 'Always false.';
COMMENT ON COLUMN pitch_grid.is_penalty IS 'Always false.';
COMMENT ON COLUMN pitch_grid.is_free_kick IS 'Always false.';
COMMENT ON COLUMN pitch_grid.is_counter IS 'Always false.';
COMMENT ON COLUMN pitch_grid.seconds_since_last_shot IS 'NULL.';
COMMENT ON COLUMN pitch_grid.is_rebound IS 'Always false.';
COMMENT ON COLUMN pitch_grid.goal_lead IS 'Always 0.';
