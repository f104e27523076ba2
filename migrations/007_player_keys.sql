-- One key for each person, in every source. footsql fills the keys once the migrations have run.
-- Keys that the user had already made stay, as corrections.

ALTER TABLE shots ADD COLUMN IF NOT EXISTS player_key VARCHAR;
ALTER TABLE footsql_meta.shots_loaded ADD COLUMN player_key VARCHAR;
ALTER TABLE footsql_meta.shots_claims ADD COLUMN player_key VARCHAR;

ALTER TABLE player_seasons ADD COLUMN IF NOT EXISTS player_key VARCHAR;
ALTER TABLE footsql_meta.player_seasons_loaded ADD COLUMN player_key VARCHAR;
ALTER TABLE footsql_meta.player_seasons_claims ADD COLUMN player_key VARCHAR;

-- The team as the file has it. Linking starts from this each time, so it can be taken back.
ALTER TABLE player_seasons ADD COLUMN provider_team VARCHAR;
ALTER TABLE footsql_meta.player_seasons_loaded ADD COLUMN provider_team VARCHAR;
ALTER TABLE footsql_meta.player_seasons_claims ADD COLUMN provider_team VARCHAR;
UPDATE footsql_meta.player_seasons_loaded SET provider_team = team;
UPDATE footsql_meta.player_seasons_claims SET provider_team = team;
UPDATE player_seasons shown SET provider_team = loaded.team
FROM footsql_meta.player_seasons_loaded loaded WHERE shown.player_season_id = loaded.player_season_id;

CREATE TABLE player_aliases (
    alias VARCHAR NOT NULL,
    player VARCHAR NOT NULL,
    team VARCHAR,
    season VARCHAR,
    provider VARCHAR,
    is_same BOOLEAN NOT NULL DEFAULT true
);

-- The rows of player_aliases that linking wrote. All others are the user's, and stay.
CREATE TABLE footsql_meta.learned_player_aliases AS FROM player_aliases;

-- The key comes last, so that the other columns keep their places.
CREATE OR REPLACE MACRO footsql_meta.features_of(source) AS TABLE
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
       coalesce(goal_lead, 0) AS goal_lead,
       player_key
FROM query_table(source);

CREATE VIEW unlinked_players AS
WITH listed AS (
    SELECT player_key, min(player) AS player, provider, min(player_id) AS player_id, league, season, team,
           count(*) AS shots, count(*) FILTER (is_goal AND is_shootout IS NOT TRUE) AS goals
    FROM shots WHERE player_key IS NOT NULL AND is_own_goal IS NOT TRUE
    GROUP BY player_key, provider, league, season, team
    UNION ALL BY NAME
    SELECT player_key, player, 'player_seasons' AS provider, league, season, team, goals
    FROM player_seasons WHERE player_key IS NOT NULL
), squads AS (
    SELECT DISTINCT provider AS missing_from, league, season, team FROM listed
), expected AS (
    SELECT DISTINCT listed.*, missing_from
    FROM listed JOIN squads ON listed.season = squads.season AND listed.team = squads.team
    WHERE provider <> missing_from AND coalesce(listed.league = squads.league, true)
    UNION
    -- player_seasons may have the whole team under a name that is not linked.
    SELECT listed.*, missing_from
    FROM listed SEMI JOIN (SELECT DISTINCT league, season FROM player_seasons) USING (league, season),
         (VALUES ('player_seasons')) AS sources (missing_from)
    WHERE provider <> missing_from
)
SELECT * FROM expected ours
WHERE (shots > 0 OR goals > 0)  -- a player with no goals need not have had a shot
  AND NOT EXISTS (
      FROM listed theirs
      WHERE theirs.player_key = ours.player_key AND theirs.provider = ours.missing_from AND theirs.season = ours.season
  );

COMMENT ON COLUMN shots.player_key IS 'Identifies the shooter, in every source.';
COMMENT ON COLUMN player_seasons.player_key IS 'Identifies the player, in every source.';
COMMENT ON COLUMN player_seasons.team IS 'The team, spelled as in matches once linked.';
COMMENT ON COLUMN player_seasons.provider_team IS 'The team before linking.';
COMMENT ON TABLE team_aliases IS 'Other spellings of teams. An edit takes effect at the next load.';
COMMENT ON COLUMN team_aliases.alias IS 'The spelling in a shot or player file, or in fixtures.';

COMMENT ON TABLE player_aliases IS 'Names that are, or are not, one player. An edit takes effect at the next load.';
COMMENT ON COLUMN player_aliases.alias IS 'A name as a file has it, or a player_id.';
COMMENT ON COLUMN player_aliases.player IS 'The name or player_id in another file.';
COMMENT ON COLUMN player_aliases.team IS 'The team in which the alias holds. NULL for all.';
COMMENT ON COLUMN player_aliases.season IS 'The season in which the alias holds. NULL for all.';
COMMENT ON COLUMN player_aliases.provider IS 'Whose name the alias is: a provider, or player_seasons. NULL for all.';
COMMENT ON COLUMN player_aliases.is_same IS 'False keeps the two apart.';

COMMENT ON VIEW unlinked_players IS 'One row for each player, team and season that another source of that team lacks.';
COMMENT ON COLUMN unlinked_players.player_key IS 'The key that the player has for now.';
COMMENT ON COLUMN unlinked_players.player IS 'The name in this source.';
COMMENT ON COLUMN unlinked_players.provider IS 'The source that has the player: a provider, or player_seasons.';
COMMENT ON COLUMN unlinked_players.player_id IS 'The provider''s id of the player.';
COMMENT ON COLUMN unlinked_players.league IS 'The league''s code, such as E0.';
COMMENT ON COLUMN unlinked_players.season IS 'Such as 2021-22, or 2021 in a calendar-year league.';
COMMENT ON COLUMN unlinked_players.team IS 'The team.';
COMMENT ON COLUMN unlinked_players.shots IS 'The player''s shots in this source. NULL for player_seasons.';
COMMENT ON COLUMN unlinked_players.goals IS 'The player''s goals in this source.';
COMMENT ON COLUMN unlinked_players.missing_from IS 'The source in which nobody has this key.';
