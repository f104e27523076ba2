"""Mixed models and smooths, against R's glmmTMB, lme4 and mgcv. R times its own fit, without starting or reading."""

import statistics
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

import footsql
from benchmarks.jobs import seasons_folder
from benchmarks.race import Race, timed

_LEAGUES = ("england", "france", "germany", "italy", "spain")
_PLAYERS = "is_goal ~ angle + distance + is_header + is_free_kick + (1 | player) + (1 | team)"
_TEACHERS = "y ~ service * factor(dept) + (1 | s) + (1 | d)"
_CURVES = 'is_goal ~ s(distance, bs = "cr") + s(angle, bs = "cr")'
_TOLERANCES = {"gam": 0.01, "bam": 3}  # of the log-likelihood. bam rounds the rows, and approximates REML


def mixed_models(folder: Path) -> Iterator[Race]:
    shots, teachers = folder / "shots.csv", folder / "teachers.csv"
    _run_r(f"write.csv(lme4::InstEval, '{teachers}', row.names = FALSE)")
    with footsql.connect(folder / "mixed.duckdb") as db:
        db.load_shots([seasons_folder().parent / "shots" / f"wyscout-{league}.csv" for league in _LEAGUES])
        rows = "FROM shot_features WHERE NOT is_penalty AND player IS NOT NULL"
        db.sql(f"COPY (SELECT is_goal, angle, distance, is_header, is_free_kick, player, team {rows}) TO '{shots}'")

        peers = {"glmmTMB": f"glmmTMB::glmmTMB({_PLAYERS}, d, binomial)"}
        yield _race(db, "logistic, players and teams, 42,496 shots", f"logistic('{_PLAYERS}')", shots, peers)
        peers = {"lmer": f"lme4::lmer({_TEACHERS}, d)"}
        yield _race(db, "linear, lme4's InstEval", f"ols('{_TEACHERS}')", teachers, peers)
        peers = {
            "gam": f"mgcv::gam({_CURVES}, binomial, d, method = 'REML')",
            "bam": f"mgcv::bam({_CURVES}, binomial, d, discrete = TRUE)",
        }
        model = "logistic('is_goal ~ s(distance) + s(angle)')"
        yield _race(db, "two smooths, the same shots", model, shots, peers)


def _race(db: footsql.Database, job: str, model: str, file: Path, peers: Mapping[str, str]) -> Race:
    """The log-likelihoods must agree. footsql's time is a median of three, and R's is one run."""
    db.sql("CREATE OR REPLACE TABLE d AS FROM read_csv(?)", [str(file)])
    runs = [timed(lambda: db.sql(f"CREATE OR REPLACE MODEL m USING {model} AS FROM d")) for _ in range(4)]
    ((ours,),) = db.sql("SELECT value FROM model_diagnostics WHERE metric = 'log_likelihood'")
    seconds = {"footsql": statistics.median(elapsed for elapsed, _ in runs[1:])}
    for name, call in peers.items():
        package, _, _ = call.partition("::")
        elapsed, theirs = _run_r(f"""
            library({package}); d <- read.csv('{file}')
            for (flag in grep('^is_', names(d))) d[[flag]] <- as.integer(d[[flag]] == 'true')
            cat(system.time(fit <- {call})[['elapsed']], format(logLik(fit)[1], digits = 12))
        """).split()
        if abs(float(theirs) - ours) > _TOLERANCES.get(name, 1e-3):
            raise AssertionError(f"{name} disagrees on {job}: {theirs} against {ours}")
        seconds[name] = float(elapsed)
    return Race(job, seconds)


def _run_r(code: str) -> str:
    return subprocess.run(["Rscript", "-"], input=code, capture_output=True, text=True, check=True).stdout
