import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.text import Text
from scipy.stats import mannwhitneyu

import footsql
from footsql.load.sample import load_sample
from footsql.report import plot
from footsql.report.pictures.points import Bins, cells_of

EVERY_KIND = [
    ("pairs", "goals_passes"),
    ("fit", "age_curve"),
    ("residuals", "goals_ols", "goals_wls"),
    ("qq", "goals_ols"),
    ("coefficients", "goals_ols", "goals_wls"),
    ("binned", "xg"),
    ("calibration", "xg"),
    ("roc", "xg"),
    ("pitch", "xg"),
    ("shots",),
]


def words(figure):
    return " ".join(" ".join(text.get_text() for text in figure.findobj(Text)).split())


def by_statsmodels(db, formula, table):
    return smf.ols(formula, db.sql(f"FROM {table}").df().astype(float, errors="ignore")).fit()


@pytest.mark.parametrize("arguments", EVERY_KIND, ids=lambda arguments: arguments[0])
def test_every_kind_says_it_is_simulated_and_its_frame_does_not_overlap(sample, arguments):
    figure = plot(sample, *arguments)
    figure.draw_without_rendering()
    assert "Simulated data" in words(figure)
    parts = [text for text in figure.texts if text.get_text()] + figure.legends + figure.axes[:1] + figure.axes[1:][-1:]
    boxes = [part.get_tightbbox() for part in parts]
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes)


def test_fit_draws_the_curve_band_and_peak_of_statsmodels(sample):
    truth = by_statsmodels(sample, "minutes ~ age + I(age**2)", "(SELECT minutes, age FROM player_seasons)")
    panel = plot(sample, "fit", "age_curve").axes[0]
    curve, peak = panel.lines
    expected = truth.get_prediction(pd.DataFrame({"age": curve.get_xdata()}))
    assert curve.get_ydata() == pytest.approx(expected.predicted_mean)
    band = panel.collections[1].get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == pytest.approx((expected.conf_int().min(), expected.conf_int().max()))
    assert peak.get_xdata()[0] == pytest.approx(-truth.params.iloc[1] / (2 * truth.params.iloc[2]))
    assert panel.get_xlabel() == "Age (years)"


def test_fit_holds_the_other_columns_and_says_where(sample):
    truth = by_statsmodels(
        sample, "goals ~ shots + shots_ot + cards", "(SELECT goals, shots, shots_ot, cards FROM match_totals)"
    )
    figure = plot(sample, "fit", "goals_ols", x="SHOTS", at={"shots_ot": 7.5, "cards": 2})
    x, y = figure.axes[0].lines[0].get_data()
    assert y == pytest.approx(truth.params @ np.array([1 + 0 * x, x, 7.5 + 0 * x, 2 + 0 * x]))
    assert "shots_ot = 7.5, cards = 2" in words(figure)


def test_residuals_are_the_studentised_ones(sample):
    truth = by_statsmodels(sample, "minutes ~ age + I(age**2)", "(SELECT minutes, age FROM player_seasons)")
    drawn = plot(sample, "qq", "age_curve").axes[0].collections[0].get_offsets()[:, 1]
    assert np.asarray(drawn) == pytest.approx(np.sort(truth.get_influence().resid_studentized_internal))


def test_roc_gives_the_auc_of_the_rows_that_were_asked_for(sample):
    rows = sample.sql("FROM predict('xg', shot_features) WHERE is_header").df()
    goals, misses = rows.predicted[rows.is_goal], rows.predicted[~rows.is_goal]
    auc = mannwhitneyu(goals, misses).statistic / len(goals) / len(misses)
    assert f"AUC {auc:.3f}" in words(plot(sample, "roc", "xg", source="shot_features", where="is_header"))


def test_a_contour_is_where_the_model_gives_its_level(sample):
    panel = plot(sample, "pitch", "xg", levels=[0.15], at={"is_header": True}).axes[0]
    across, along = panel.collections[-1].get_paths()[0].vertices.T
    depth, distance = 105 - along, np.hypot(105 - along, across - 34)
    b = [row[0] for row in sample.sql("SELECT estimate FROM model_coefficients WHERE model = 'xg'")]
    odds = np.exp(b[0] + b[1] * np.arctan2(7.32 * depth, distance**2 - 3.66**2) + b[2] * distance + b[3])
    assert np.median(odds / (1 + odds)) == pytest.approx(0.15, abs=0.002)


def test_pitch_never_guesses_a_column_that_may_depend_on_the_place(sample):
    sample.sql(
        "CREATE MODEL own USING logistic('is_goal ~ angle + far') AS SELECT *, ln(distance) AS far FROM shot_features"
    )
    with pytest.raises(footsql.Error, match="reads 'far', which the grid lacks"):
        plot(sample, "pitch", "own")
    assert "over 30%" in words(plot(sample, "pitch", "own", source="SELECT *, ln(distance) AS far FROM pitch_grid"))


def test_shots_are_sized_by_xg_with_the_attackers_right_on_the_right(sample):
    shots = "(FROM shot_features WHERE is_goal AND NOT is_penalty AND distance < 30 ORDER BY shot_id LIMIT 20)"
    panel = plot(sample, "shots", "xg", source=shots).axes[0]
    dots = panel.collections[-1]
    drawn = sorted(zip(*dots.get_offsets().T, dots.get_sizes() / dots.get_sizes().sum()))
    expected = sample.sql(f"SELECT y, x, predicted / sum(predicted) OVER () FROM predict('xg', {shots}) ORDER BY ALL")
    assert np.array(drawn) == pytest.approx(np.array(expected.fetchall()))
    assert panel.xaxis_inverted()


def test_pairs_shows_repeats_by_area(db):
    figure = plot(db, "pairs", "FROM (VALUES (1, 1), (1, 1), (1, 1), (2, 3), (3, 2), (4, NULL)) t(a, b)")
    sizes = figure.axes[2].collections[0].get_sizes()
    assert list(sizes / sizes.min()) == [3, 1, 1]
    assert f"{np.corrcoef([1, 1, 1, 2, 3], [1, 1, 1, 3, 2])[0, 1]:.2f}" in words(figure)
    assert "imulated" not in words(figure)


def test_many_rows_are_binned_and_all_counted(db):
    db.sql("CREATE MODEL m USING ols('y ~ x') AS SELECT i % 977 AS x, hash(i) % 1000 / 7 AS y FROM range(30000) t(i)")
    figure = plot(db, "fit")
    assert figure.axes[0].collections[0].get_array().sum() == 30000
    assert "binned into cells" in words(figure)
    assert "Of 30,000 residuals" in words(plot(db, "qq"))


def test_each_group_has_its_own_rows_and_curve(sample):
    figure = plot(sample, "fit", "by_season")
    assert [panel.get_title("left")[-7:] for panel in figure.axes] == ["2022-23", "2023-24", "2024-25"]
    x, y = plot(sample, "fit", "by_season", group="2024-25").axes[0].lines[0].get_data()
    rows = sample.sql("FROM match_totals WHERE season = '2024-25'").df()[["goals", "shots_ot"]].astype(float)
    truth = smf.poisson("goals ~ shots_ot", rows).fit(disp=False)
    assert y == pytest.approx(np.asarray(truth.predict(pd.DataFrame({"shots_ot": x}))))
    assert (x[0], x[-1]) == (rows.shots_ot.min(), rows.shots_ot.max())


def test_rows_of_zero_weight_are_not_drawn(db):
    db.sql("""
        CREATE MODEL m USING wls('y ~ x', weights := 'w') AS
        SELECT i AS x, i % 3 AS y, (i < 9)::INT AS w FROM range(20) t(i)""")
    assert len(plot(db, "fit", "m").axes[0].collections[0].get_offsets()) == 9


def test_names_stay_text(awkward):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        plot(awkward, "coefficients", r"<i>$\m$", title="$a^2$\x1b").savefig(svg := io.BytesIO(), format="svg")
    texts = set(ElementTree.fromstring(svg.getvalue()).itertext())
    assert {"$x", r"Model <i>$\m$", r"$a^2$\u001b", "kind[<script>x</script>]", "Estimate (change in <b>)"} <= texts


def test_threads_draw_the_same_picture_and_leave_no_trace(sample):
    def pixels(_):
        with sample.session() as db:
            plot(db, "fit", "age_curve").savefig(png := io.BytesIO(), format="raw", dpi=40)
        return png.getvalue()

    settings = dict(matplotlib.rcParams.copy())
    with ThreadPoolExecutor(2) as pool:
        assert len(set(pool.map(pixels, range(2)))) == 1
    assert dict(matplotlib.rcParams.copy()) == settings
    assert plot(sample, "roc", "xg").canvas.manager is None  # pyplot does not hold it


def test_real_rows_beside_the_sample_are_not_called_simulated(sample):
    rows = "SELECT {} range AS a, range % 3 AS b FROM range(9)"
    assert "imulated" not in words(plot(sample, "pairs", rows.format("'E0' AS league,")))
    assert "a database with simulated data" in words(plot(sample, "pairs", rows.format("")))


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["residual", "xg"], {}, "Did you mean 'residuals'"),
        (["fit"], {}, "Name the model"),
        (["fit", "age_curv"], {}, "Did you mean 'age_curve'"),
        (["fit", "xg"], {"x": "distanse"}, "Did you mean 'distance'"),
        (["fit", "xg"], {"where": "false"}, "no complete rows"),
        (["fit", "xg"], {"group": "a"}, "has no groups"),
        (["fit", "by_season"], {"group": "1999"}, "2022-23"),
        (["roc", "xg"], {"x": "angle"}, "no option 'x'"),
        (["roc", "goals_ols"], {}, "yes-or-no"),
        (["qq", "xg"], {}, "never normal"),
        (["pitch", "goals_ols"], {}, "no chance from a place"),
        (["pitch", "xg"], {"levels": [7]}, "between 0 and 1"),
        (["pitch", "xg"], {"at": {"body_part": "head"}}, "angle, distance, is_header"),
        (["shots"], {"source": "passes"}, "lack 'x'"),
        (["pairs", "passes"], {"columns": ["goals"]}, "2 to 10"),
        (["pairs", "passes; DROP TABLE passes"], {}, "syntax error"),
    ],
)
def test_mistakes_name_their_cause(sample, arguments, options, message):
    with pytest.raises(footsql.Error, match=message):
        plot(sample, *arguments, **options)


@given(st.lists(st.integers(-50, 50) | st.floats(-1e6, 1e6, width=32), min_size=1), st.integers(1, 30))
def test_bins_and_cells_hold_every_value(values, most):
    x = np.array(values, float)
    bins, (edges, cells) = Bins.of(x, most), cells_of(x, most)
    assert bins.counts.sum() == len(x) and bins.counts.min() > 0 and len(bins.counts) <= most
    assert len(set(zip(x, bins.members))) == len(set(x))
    assert (edges[cells] <= x + 1e-6).all() and (x <= edges[cells + 1] + 1e-6).all()


def test_the_command_writes_each_format_and_keeps_a_file_on_failure(run, tmp_path):
    run("sql", "CREATE MODEL m USING ols('y ~ x + z') AS SELECT i AS x, i % 3 AS y, i % 4 AS z FROM range(20) t(i)")
    run("plot", "fit", "m", "-o", "a.PDF", "--at", "z=1", "-x", "x")
    run("plot", "qq")
    assert (tmp_path / "qq.png").read_bytes().startswith(b"\x89PNG")
    assert "yes-or-no" in run("plot", "roc", "m", "-o", "a.PDF", check=False).stderr
    assert (tmp_path / "a.PDF").read_bytes().startswith(b"%PDF")
    assert ".png, .svg or .pdf" in run("plot", "fit", "-o", "footsql.duckdb", check=False).stderr


def test_a_shot_map_knows_the_standard_model_by_any_name(db):
    load_sample(db.engine)
    standard = (Path(__file__).parents[2] / "data" / "xg.sql").read_text(encoding="utf-8")
    db.sql(standard.replace("MODEL xg ", "MODEL chances "))
    db.sql("CREATE MODEL later USING logistic('is_goal ~ angle') AS FROM shot_features")
    assert "from the model chances" in " ".join(" ".join(text.get_text() for text in plot(db, "shots").texts).split())


@pytest.mark.parametrize("kind", ["binned", "fit"])
def test_penalties_make_no_spike_in_a_curve(db, shared, kind):
    db.load_shots([shared / "data/shots/understat-r-snake-serie-a-2019.csv"])
    db.sql("CREATE MODEL xg USING expected_goals() AS FROM shot_features")
    [(others,)] = db.sql("SELECT count(*) FROM shot_features WHERE NOT is_penalty").fetchall()
    figure = plot(db, kind, "xg", x="angle")
    assert "Penalties are left out." in words(figure) and f"The {others:,} rows are binned." in words(figure)
    assert "left out" not in words(plot(db, "binned", "xg", x="minute", where="is_penalty"))
