-- Who scores more often than their chances deserve? Run data/xg.sql first, or fit any model named xg.
--
-- Each player multiplies the odds of the xG model. ridge is 1 / variance, so 25 says that players differ by about
-- 20% (0.2 in log-odds) until their shots show otherwise. A few lucky goals therefore move nobody far.
SELECT player, exp(estimate) AS odds_ratio, exp(conf_low) AS low, exp(conf_high) AS high
FROM logistic(
    'is_goal ~ player_key + offset(log(xg / (1 - xg)))',
    (FROM predict('xg', shot_features, name := 'xg') WHERE NOT is_penalty),
    ridge := 25, ridge_terms := ['player_key']
)
JOIN (SELECT player_key, min(player) AS player FROM shot_features GROUP BY ALL)
  ON term = 'player_key[' || player_key || ']'
ORDER BY odds_ratio DESC;
