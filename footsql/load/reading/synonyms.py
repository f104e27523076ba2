"""The usual headings of each role, parted by spaces, the most telling first. Case and punctuation do not count."""

from itertools import product

# What files call the two sides.
_SIDES = (
    "home/away home_team/away_team h/a home/visitor home/visiting h/v team1/team2 1/2 team_h/team_a team_a/team_b "
    "a/b ht/at host/guest home/guest home_club/away_club localteam/visitorteam heim/gast heim/auswärts "
    "local/visitante local/visita local/visitor mandante/visitante man/vis casa/fora casa/trasferta casa/ospite "
    "domicile/extérieur dom/ext thuis/uit hemma/borta hjemme/borte"
)


def _sided(role: str, patterns: str, home: str = "", away: str = "") -> dict[str, str]:
    """Return a role of each side. In a pattern, * stands for the side. `home` and `away` are other headings."""
    headings = {"home": [f"home_{role}", *home.split()], "away": [f"away_{role}", *away.split()]}
    for pattern, sides in product(patterns.split(), _SIDES.split()):
        for side, word in zip(headings, sides.split("/")):
            headings[side].append(pattern.replace("*", word))
    return {f"{side}_{role}": " ".join(names) for side, names in headings.items()}


MATCHES = {
    "match_date": (
        "date match_date game_date date_time utc_date local_date fixture.date event_date start_date kickoff_date "
        "date_gmt date_utc match_date_time match_date_time_utc kickoff kickoff_time kickoff_utc kickoff_at starting_at "
        "start_time commence_time status.utc_time utc_time date_event played_at played_on start_timestamp timestamp "
        "date_unix datum spieldatum fecha data data_partida data_jogo dato tarih päivämäärä дата "
        "match_time match_day day dia jour time"
    ),
    "league": (
        "div league_name competition_name competition.competition_name league competition comp "
        "tournament.unique_tournament.name tournament_name tournament str_league division liga ligue lega wettbewerb "
        "competición competição competizione competitie campeonato championnat torneo torneio "
        "league_code competition_code"
    ),
    "season": (
        "season season_name season.season_name season_year league.season season_end_year season_start_year "
        "saison temporada stagione seizoen säsong sezon"
    ),
    **_sided(
        "team",
        "*_team_name *_team.*_team_name teams.*.name *_name *.title *.team_name *_team team_* team_name_* name_* "
        "str_*_team equipo_* equipe_* time_* clube_* squadra_* *_mannschaft *_ploeg *_lag *_side club_* *",
        home="hosts heimverein gospodarz ev_sahibi хозяева",
        away="visitors guests gastverein gość deplasman гости",
    ),
    "teams": "teams match fixture game match_name matchup label event partido partida jogo partita spiel begegnung",
    "year": "year yr jahr año ano année anno",
    "month": "month monat mes mois mese",
    "day": "day day_of_month tag dia jour giorno",
    "country": "country league.country country_name area.name tournament.category.name land país pays",
    "league_id": "league_id competition_id tournament_id",
    "tier": "division tier level",
    "gender": "gender competition_gender home_team_gender home_team.home_team_gender sex",
    "stage": (
        "stage stage_name competition_stage.name competition_stage phase fase round round_name league.round "
        "round_info.name round_number round_info.round matchweek wk week gameweek gw matchday match_round "
        "group.group_name runde spieltag jornada rodada rodata giornata journée speelronde"
    ),
    **_sided(
        "goals",
        "*_goals goals_* ft_*_goals *_goals_ft full_time_*_goals *_goals_full_time full_time_* ft_*_score *_score_ft "
        "*_ft_score score.full_time.* score.ft.* ft_* *_ft *_goal goal_* *_goal_count *_score score_* scores.*_score "
        "scores.* *_score.display *_score.current int_*_score *_goals_scored *_final_score final_score_* "
        "number_of_goals_* goals_scored_* full_time_score_* full_time_goals_* *_full_time_score *_full_time_goals "
        "tore_* *_tore goles_* gols_* golos_* gol_* *_goles *_gols *_placar placar_* buts_* doelpunten_* mål_*",
        home="fthg hg",
        away="ftag ag",
    ),
    "score": (
        "score ft full_time ft_score score.ft score.full_time full_time_score final_score scoreline status.score_str "
        "result ft_result full_time_result final_result results scores ergebnis endstand resultado marcador placar "
        "risultato résultat uitslag wynik skor счёт res"
    ),
    # The score after 90 minutes, where the main one may hold more.
    **_sided("regular_time", "score.regular_time.* *_score.normaltime regular_time_* *_score_regular"),
    **_sided(
        "extra_time", "score.extra_time.* *_score.overtime extra_time_* *_extra_time et_* *_et *_goals_et *_score_et"
    ),
    "extra_time": "et aet score.et extra_time after_extra_time et_score",
    **_sided(
        "shootout",
        "score.penalties.* score.penalty.* *_score.penalties *_penalty_score *_score_penalties *_shootout shootout_* "
        "*_penalties penalties_* *_penalty *_pens pens_* *_pen pen_*",
    ),
    "status": (
        "status.type fixture.status.short status.short status.description status.name status match_status game_status "
        "str_status state estado"
    ),
    "is_played": "is_result finished is_finished match_is_finished status.finished played is_played completed",
    "notes": "notes note comments comment remarks",
    "is_neutral": "is_neutral neutral neutral_venue neutral_site neutral_ground neutral_location",
    "venue": "venue stadium location ground",
    **_sided("provider_xg", "*_xg xg_* *_expected_goals expected_goals_*"),
    "referee": "referee referee.name fixture.referee schiedsrichter árbitro arbitre arbitro",
    **_sided("shots", "*_shots shots_* *_total_shots", home="hs", away="as"),
    **_sided("shots_ot", "*_shots_on_target shots_on_target_* *_sot", home="hst", away="ast"),
    **_sided("fouls", "*_fouls fouls_*", home="hf", away="af"),
    **_sided("corners", "*_corners corners_* *_corner_count", home="hc", away="ac"),
    **_sided("yellows", "*_yellow_cards yellow_cards_* *_yellow", home="hy", away="ay"),
    **_sided("reds", "*_red_cards red_cards_* *_red", home="hr", away="ar"),
    # Where a row is one team's view of a match.
    "team": "team team_name squad club equipo",
    "opponent": "opponent opponent_name opponent_team opp opposition gegner rival adversario",
    "side": "side h_a home_away home_or_away is_home was_home venue location ground",
    "goals_for": "goals_for gf goals_scored scored team_goals team_score goals",
    "goals_against": "goals_against ga goals_conceded conceded missed opponent_goals opponent_score opp_score",
    "xg_for": "xg_for xg team_xg",
    "xg_against": "xg_against xga opponent_xg",
}

SHOTS = {
    "shot_id": "shot_id id event_id original_event_id action_id",
    "provider_match_id": "provider_match_id match_id game_id match_info.id general.match_id",
    "league": "league league_name competition competition_name general.league_name",
    "season": "season season_name league_season year",
    "match_date": "match.dateutc match_date date game_date datetime match_time_utc_date match_time_utc "
    "match_info.local_date general.match_time_utc_date",
    "team": "team team_name squad team_id contestant_id",
    "opponent": "opponent opponent_name opponent_team_name vs_team_name",
    "side": "side h_a home_away is_home",
    "home_team": "home_team h_team home_team_name general.home_team.name",
    "away_team": "away_team a_team away_team_name general.away_team.name",
    "team_id": "team_id",
    "home_team_id": "home_team_id general.home_team.id",
    "player": "player player_name full_name",
    "player_id": "player_id",
    "period": "period period_id match_period period_display_name period_value half",
    "minute": "minute min time_min",
    "added_minutes": "min_added added_time",
    "second": "second event_sec time_seconds seconds sec time_sec",
    "timestamp": "timestamp",
    "x": "x shot_x location_x start_x coordinates_x x_start start_location_x pos_x positions_0_x player_coordinates_x "
    "x_coordinate x_coord x_location shot_location_x x_loc loc_x x_pos position_x x_m x1",
    "y": "y shot_y location_y start_y coordinates_y y_start start_location_y pos_y positions_0_y player_coordinates_y "
    "y_coordinate y_coord y_location shot_location_y y_loc loc_y y_pos position_y y_m y1",
    "location": "location positions coordinates player_coordinates",
    "event": "sub_event sub_event_name type_name event_type type_display_name type event_name type_primary",
    "outcome": "shot_outcome shot_outcome_name result result_name outcome_name outcome",
    "body_part": "body_part body_part_name shot_body_part shot_body_part_name body_part_type foot",
    "situation": "situation set_piece_type sub_type_name shot_type_name",
    "shot_type": "shot_type",  # a body part to Understat and FotMob, a situation to StatsBomb
    "play_pattern": "play_pattern play_pattern_name",
    "qualifiers": "qualifiers qualifier tags",
    "attack_types": "possession_types",
    "goal_type": "goal_type",
    "last_action": "last_action",
    "is_shot": "is_shot",
    "is_goal": "is_goal goal shot_is_goal",
    "is_own_goal": "is_own_goal own_goal goal_own",
    "is_shootout": "is_shootout shootout is_penalty_shootout penalty_shootout",
    "provider_xg": "provider_xg xg shot_statsbomb_xg statsbomb_xg expected_goals shot_xg",
}
# Headings that have a role only in one provider's files.
SHOTS_BY_PROVIDER = {
    "sofascore": {
        "outcome": "shot_type",
        "minute": "time",
        "player": "name",
        "league": "tournament",
    },
    "wyscout": {"qualifiers": "type_secondary", "player": "name"},
}

PLAYERS = {
    "player": "player player_name player.name full_name name spieler jugador joueur giocatore jogador speler "
    "last_name second_name surname family_name web_name",
    "team": "team_within_selected_timeframe squad team team_title team_name club verein equipo équipe squadra",
    "league": "comp league competition league_name competition_name",
    "season": "season season_name year saison temporada stagione",
    "position": "pos position primary_position player_position positions posición",
    "age": "age player_age alter edad età",
    "minutes": "min minutes playing_time_min min_playing min_playing_time min_time mins minutes_played mins_played "
    "total_minutes minutes_played_overall minuten minutos minuti time",
    "goals": "gls goals performance_gls standard_gls gls_standard gls_performance goals_scored total_goals "
    "goals_overall tore goles buts gols",
    "assists": "ast assists performance_ast ast_performance goal_assists total_assists assists_overall vorlagen "
    "asistencias",
}
