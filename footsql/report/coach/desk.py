"""Finds or fits the models that a report's queries name."""

import datetime
from collections.abc import Sequence
from functools import cached_property

from footsql.errors import Error, counted
from footsql.football.whole_matches import WHOLE_MATCHES
from footsql.models.store.model import Model, load_model
from footsql.models.store.provider import PROVIDER, model_or_provider
from footsql.report.coach import missing
from footsql.report.coach.missing import Missing, NothingToShow
from footsql.report.coach.queries import Queries
from footsql.report.coach.topics import League, Match, Player
from footsql.report.coach.unsaved import Scratch
from footsql.report.default_xg import default_xg_model
from footsql.report.rows import SAMPLE_LEAGUE, Row
from footsql.sql.quoting import literal

_MOST_BIAS = 0.1  # of a saved model's total xG, beyond chance
_MOST_REFITTED = 20_000  # matches, whose history takes over a second
_RATED_YEARS = 3  # older matches have faded


class Desk(Queries):
    """`named` are the models that the user chose. `xg` and `ratings` give a name in SQL quotes."""

    def __init__(self, scratch: Scratch, topic: League, named: Sequence[str] = ()) -> None:
        super().__init__(scratch)
        self.topic = topic
        self.used: dict[str, str] = {}  # a sentence on each kind of model that was used
        self._named = [model_or_provider(self.engine, name) for name in named]
        self._ratings: dict[datetime.date | None, str] = {}
        for model in self._named:
            if not _is_of_goals(model) and model.model_type not in ("team_ratings", "expected_threat"):
                raise Error(f"'{model.label}' is not a model of xG, ratings or threat, so it has no use here.")

    @property
    def simulated(self) -> str | None:
        return "Simulated data" if self.topic.league == SAMPLE_LEAGUE else None

    # xG

    def chances(self, condition: str, shown: str) -> str:
        """SQL for these shots with their xG. `shown` is what cannot be shown without them."""
        condition = f"({condition}) AND distance IS NOT NULL"
        if not self.has("shot_features", condition):
            raise self.no_shots(shown)
        return f"chances({self.xg}, (FROM main.shot_features WHERE {condition}))"

    def no_shots(self, shown: str) -> Error:
        if isinstance(self.topic, Player) and self.has("shot_features", self.topic.in_season):
            return NothingToShow(f"{self.topic.name} has no shot from play among those of {self.topic.season_name}.")
        return Missing(missing.SHOTS, shown)

    @property
    def xg_option(self) -> str:
        """For the functions that can do without."""
        has_shots = self.has("shot_features", f"{self.topic.in_season} AND distance IS NOT NULL")
        return f", xg := {self.xg}" if has_shots else ""

    @cached_property
    def xg(self) -> str:
        chosen = next((model for model in self._named if model.link == "logit"), None)
        if chosen and not self._scores_every_shot(chosen):
            raise Error(f"'{chosen.label}' gives no xG for some of these shots. Name another model, or none.")
        saved = chosen or default_xg_model(self.engine)
        if saved and (chosen or (self._scores_every_shot(saved) and self._matches_the_goals(saved))):
            return self._use("xG", saved)
        [counts] = self.rows(f"""
            SELECT count(*) AS shots, avg((match_id IN ({WHOLE_MATCHES}))::INTEGER) AS share_whole
            FROM main.shot_features WHERE distance IS NOT NULL""")
        provider = model_or_provider(self.engine, PROVIDER)
        # A model of one player's shots would take his skill for the norm.
        if counts["share_whole"] < 0.5 and self._scores_every_shot(provider):
            return self._use("xG", provider)
        name = self.scratch.fit("expected_goals()", "FROM main.shot_features")
        why = f" The saved model, {saved.label}, does not suit these shots." if saved else ""
        fitted_on = f"the {counted(counts['shots'], 'shot')} loaded"
        self.used["xG"] = f"xG is from the standard model, expected_goals(), fitted on {fitted_on} and not saved.{why}"
        return literal(name)

    def _scores_every_shot(self, model: Model) -> bool:
        return not self._totals(model)["unscored"]

    def _matches_the_goals(self, model: Model) -> bool:
        """A study of headers alone, say, is no model of every shot."""
        totals = self._totals(model)
        return bool(abs(totals["goals"] - totals["xg"]) <= _MOST_BIAS * totals["xg"] + 3 * totals["xg"] ** 0.5)

    def _totals(self, model: Model) -> Row:
        shots = f"(FROM main.shot_features WHERE {self.topic.in_season} AND distance IS NOT NULL)"
        [totals] = self.rows(f"""
            SELECT count(*) - count(xg) AS unscored, count(*) FILTER (is_goal) AS goals, coalesce(sum(xg), 0) AS xg
            FROM chances({literal(model.label)}, {shots})""")
        return totals

    # Threat

    @cached_property
    def threat(self) -> Model:
        for model in self._of_type("expected_threat"):
            self._use("Threat", model)
            return model
        name = self.scratch.fit("expected_threat()", "FROM main.events")
        self.used["Threat"] = (
            "Threat is from the standard model, expected_threat(), fitted on all events and not saved."
        )
        return load_model(self.engine, name)

    # Ratings

    def ratings(self, shown: str, before: datetime.date | None = None, *, with_history: bool = False) -> str:
        """Ratings that know the league's latest result or, with `before`, nothing from that day on."""
        if before not in self._ratings:
            self._ratings[before] = self._find_ratings(shown, before, with_history)
        return self._ratings[before]

    def _find_ratings(self, shown: str, before: datetime.date | None, with_history: bool) -> str:
        played = f"{self.leagues} AND home_goals IS NOT NULL"
        # A team's or a league's report on an old season needs nothing later.
        until = "true" if isinstance(self.topic, Match) else f"season <= {literal(self.topic.season)}"
        if before:
            until = f"match_date < {literal(before)}"
        [latest] = self.rows(f"SELECT max(match_date) AS day FROM main.matches WHERE {played} AND {until}")
        if latest["day"] is None:
            raise Missing(missing.RESULTS, shown)
        passed_over = ""
        for model in self._of_type("team_ratings"):
            [rated] = self.rows(f"""
                SELECT max(last_played) FILTER ({self.leagues}) AS day, max(last_played) AS last_day
                FROM ratings({literal(model.label)})""")
            has_hindsight = bool(before and rated["last_day"] >= before)
            is_current = bool(rated["day"] and rated["day"] >= latest["day"])
            is_too_large = with_history and (model.n or 0) > _MOST_REFITTED
            if not has_hindsight and ((is_current and not is_too_large) or model in self._named):
                return self._use("The ratings", model)
            if rated["day"] and not passed_over:
                why = "has seen later results" if has_hindsight else f"ends on {rated['day']}"
                why = "is too large to refit week by week" if is_current and is_too_large else why
                passed_over = f" The saved model, {model.label}, {why}."
        since = latest["day"] - datetime.timedelta(days=365 * _RATED_YEARS)
        query = f"FROM main.matches WHERE {played} AND match_date BETWEEN {literal(since)} AND {literal(latest['day'])}"
        name = self.scratch.fit("team_ratings()", query)
        self.used[f"Ratings to {latest['day']}"] = (
            f"The ratings are the standard ones, team_ratings(), fitted on results up to {latest['day']} and not saved."
            + passed_over
        )
        return literal(name)

    @property
    def leagues(self) -> str:
        """A condition. A fixture's away side may have played elsewhere of late, as a promoted one has."""
        own = f"league = {literal(self.topic.league)}"
        if not isinstance(self.topic, Match):
            return own
        teams = literal(list(self.topic.teams))
        latest = self.rows(f"""
            SELECT arg_max(league, match_date) AS league
            FROM (SELECT *, unnest([home_team, away_team]) AS team FROM main.matches WHERE home_goals IS NOT NULL)
            WHERE team IN {teams} GROUP BY team""")
        return f"league IN {literal([self.topic.league, *(row['league'] for row in latest)])}"

    def _of_type(self, model_type: str) -> list[Model]:
        """The named ones, and then the saved ones from the newest."""
        query = """SELECT model FROM main.models WHERE model_type = ? AND NOT starts_with(model, 'unsaved_')
                   ORDER BY fitted_at DESC"""
        saved = [load_model(self.engine, name) for (name,) in self.engine.execute(query, [model_type])]
        return [model for model in [*self._named, *saved] if model.model_type == model_type]

    def _use(self, what: str, model: Model) -> str:
        verb = "are" if what.endswith("s") else "is"
        origin = "the data provider's own" if model.version == 0 else f"from the saved model {model.label}"
        self.used[what] = f"{what} {verb} {origin}."
        return literal(model.label)


def _is_of_goals(model: Model) -> bool:
    if model.link != "logit":
        return False
    response = model.design.spec.formula.response
    return response is not None and any("goal" in column.lower() for column in response.columns)
