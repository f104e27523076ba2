-- The standard expected-goals model. Run it with: footsql sql -f data/xg.sql
--
-- Every term is known before the ball is struck. Penalties are left out, as they are all alike:
-- expected_points() counts them at the rate at which they are scored.
-- Distance is capped because the rare shots from beyond 35 m score no less often. The angle still narrows there.
-- The last term is a header's bearing: 0 from straight in front, and pi / 2 from the goal line.
CREATE OR REPLACE MODEL xg USING logistic('
    is_goal ~ sqrt(angle) + least(distance, 35) + is_header + is_free_kick + goal_lead
            + least(distance, 35):is_counter + angle:is_rebound + atan2(centre_distance, goal_line_distance):is_header
') AS
SELECT * FROM shot_features WHERE NOT is_penalty;
