-- Keeps what users change in SQL apart from what files say.

-- Each loaded row as the loads alone would have it. Where the row in main differs, the user has corrected it.
-- `extra` is too large to keep twice, so its MD5 stands for it. A row that outlived its loads has no load_id.
-- An inherited row was copied from an older format, and may hold corrections that have not been recognised yet.
CREATE TABLE footsql_meta.matches_loaded AS
SELECT match_id, league, season, match_date, home_team, away_team, home_goals, away_goals, referee,
       home_shots, away_shots, home_shots_ot, away_shots_ot, home_fouls, away_fouls, home_corners, away_corners,
       home_yellows, away_yellows, home_reds, away_reds, home_odds, draw_odds, away_odds, odds_source,
       over_odds, under_odds, md5(extra::VARCHAR) AS extra, load_id, true AS is_inherited
FROM matches WHERE load_id IS NOT NULL;

CREATE TABLE footsql_meta.shots_loaded AS
SELECT shot_id, match_id, provider_match_id, league, season, match_date, team, opponent, player, player_id,
       period, minute, second, x, y, body_part, situation, is_goal, is_own_goal, is_shootout, is_home,
       provider, provider_xg, md5(extra::VARCHAR) AS extra, seconds_since_last_shot, goal_lead, is_preferred,
       provider_match_key, provider_league, provider_season, provider_date, provider_team, provider_opponent,
       provider_rebound, load_id, true AS is_inherited
FROM shots WHERE load_id IS NOT NULL AND rowid IN (SELECT min(rowid) FROM shots GROUP BY shot_id);

CREATE TABLE footsql_meta.player_seasons_loaded AS
SELECT league, season, team, player, position, primary_position, age, minutes, goals, assists,
       md5(extra::VARCHAR) AS extra, player_season_id, load_id, true AS is_inherited
FROM player_seasons
WHERE load_id IS NOT NULL AND rowid IN (SELECT min(rowid) FROM player_seasons GROUP BY player_season_id);

-- The cells that no load may write. One stays listed when a file comes to agree with it, as the next may not.
CREATE TABLE footsql_meta.corrections (
    target VARCHAR NOT NULL,
    row_id BIGINT NOT NULL,
    column_name VARCHAR NOT NULL,
    value VARCHAR
);

-- Holds a row until the inherited rows have been searched for corrections, which the next load or unload does.
CREATE TABLE footsql_meta.search_pending AS SELECT true AS is_pending FROM loads LIMIT 1;

-- How each file of `load table` meets the earlier ones: compare, key, append or replace. An inherited load keeps
-- the place that it was given at the time.
ALTER TABLE footsql_meta.table_loads ADD COLUMN method VARCHAR DEFAULT 'inherited';
ALTER TABLE footsql_meta.table_loads ADD COLUMN key_columns VARCHAR[];
ALTER TABLE footsql_meta.table_loads ADD COLUMN defaulted_columns VARCHAR[];

-- Tables whose last load was taken back, and which stayed for the sake of their keys or comments.
CREATE TABLE footsql_meta.emptied_tables (name VARCHAR NOT NULL, fingerprint VARCHAR NOT NULL);
