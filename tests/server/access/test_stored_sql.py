"""SQL that an account stored keeps the account's rights when the owner runs it."""

import shutil

import pytest

import footsql
from tests.server.support import Served, add_accounts, state

REFUSED = "The account 'ann' wrote"


@pytest.fixture(scope="module")
def repointed(template, tmp_path_factory):
    """An analyst built on the view `feed`, and the owner then pointed it at a file."""
    folder = tmp_path_factory.mktemp("repointed")
    add_accounts(path := shutil.copy(template, folder / "club.duckdb"))
    with footsql.connect(path) as db:
        db.sql("CREATE VIEW feed AS FROM line; CREATE MODEL owners USING ols('y ~ x') AS FROM feed")
    with Served(path) as server, server.connect("ann") as ann:
        ann.execute("""
            CREATE VIEW anns_view AS FROM feed;
            CREATE MODEL anns USING ols('y ~ x') AS FROM feed;
            CREATE MODEL nested USING ols('y ~ x') AS FROM ols('y ~ x', feed), line;
            CREATE MODEL through_owners USING ols('y ~ x') AS SELECT x, y FROM residuals('owners');
            CREATE MODEL harmless USING ols('y ~ x') AS FROM line""")
    with footsql.connect(path) as db:
        db.sql(f"""
            CREATE MODEL over_anns_view USING ols('y ~ x') AS FROM anns_view;
            CREATE VIEW owners_view AS FROM anns_view;
            REFRESH MODEL anns;
            COPY line TO '{folder / "private.csv"}';
            CREATE OR REPLACE VIEW feed AS FROM '{folder / "private.csv"}'""")
        db.prune_models(keep=1)
    return path


@pytest.fixture
def owner(repointed, tmp_path):
    add_accounts(path := shutil.copy(repointed, tmp_path / "club.duckdb"))
    with footsql.connect(path) as db:
        yield db


@pytest.mark.parametrize("name", ["anns", "nested", "through_owners", "over_anns_view"])
def test_the_owner_does_not_lend_a_model_the_right_to_read_files(owner, name):
    for sql in (f"REFRESH MODEL {name}", f"FROM residuals('{name}')", f"FROM cross_validate('{name}')"):
        with pytest.raises(footsql.Error, match=REFUSED):
            owner.sql(sql)
    for kind in ("fit", "residuals", "pairs"):
        with pytest.raises(footsql.Error, match=REFUSED):
            footsql.plot(owner, kind, name)
    assert REFUSED in owner.summary(name)
    assert REFUSED in owner.refresh_models()[name].message


def test_the_report_reads_no_file_for_an_account(owner, tmp_path):
    page = footsql.write_report(owner, tmp_path / "report.html", "anns").read_text(encoding="utf-8")
    assert "This model is broken" in page and "The residuals" not in page


def test_what_the_owner_wrote_still_reads_files(owner):
    assert owner.refresh_models("owners", "harmless") == {"owners": [], "harmless": []}
    owner.sql("CREATE OR REPLACE MODEL anns USING ols('y ~ x') AS FROM feed; REFRESH MODEL anns")
    with pytest.raises(footsql.Error, match=REFUSED):
        owner.sql("FROM residuals('anns@2')")


def test_an_accounts_view_reads_no_file_until_the_owner_takes_it_over(owner):
    for sql in ("FROM anns_view", "CREATE TABLE copied AS FROM owners_view", "FROM query_table('anns_view')"):
        with pytest.raises(footsql.Error, match=REFUSED):
            owner.sql(sql)
    owner.sql("COMMENT ON VIEW anns_view IS NULL")
    assert owner.sql("SELECT count(*) FROM owners_view").fetchone() == (40,)


def test_a_view_is_vetted_again_inside_the_owners_transaction(owner):
    owner.sql("CREATE OR REPLACE VIEW feed AS FROM line; REFRESH MODEL anns; FROM anns_view")
    owner.sql("BEGIN; CREATE OR REPLACE VIEW feed AS FROM line, duckdb_settings()")
    for sql in ("REFRESH MODEL anns", "FROM anns_view"):
        with pytest.raises(footsql.Error, match=REFUSED):
            owner.sql(sql)


def test_rights_and_ownership_hold_while_serving(owner):
    owner.sql("CREATE OR REPLACE VIEW feed AS FROM line, duckdb_settings()")
    owner.close()
    with Served(owner.path) as server, server.connect("ann") as ann, server.connect("bob") as bob:
        done = server.footsql("models", "refresh", "anns", "harmless", check=False)
        assert f"anns was not refreshed: {REFUSED}" in done.stderr and "Refreshed harmless" in done.stderr
        assert state(bob, "DROP MODEL harmless") == "42501"
        ann.execute("DROP MODEL anns; DROP MODEL harmless")  # still hers, after the owner's refits and pruning


@pytest.mark.parametrize("undo", ["ROLLBACK", "ABORT"])
def test_a_view_is_vetted_again_after_the_owner_rolls_back(owner, undo):
    owner.sql("BEGIN; CREATE OR REPLACE VIEW feed AS FROM line")
    assert owner.sql("SELECT count(*) FROM anns_view").fetchone() == (40,)
    owner.sql(undo)
    with pytest.raises(footsql.Error, match=REFUSED):
        owner.sql("FROM anns_view")
