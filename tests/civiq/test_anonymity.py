"""After a whole run, from the survey to the desk, what can an insider read?"""

import re
from datetime import datetime

import pytest
from django.apps import apps
from django.db import connection, models
from django.test import Client

from surveys import keys
from tests.coins.conftest import fair  # noqa: F401
from tests.fixtures.classes import CLASSES, COINS, PEOPLE, RESPONDENTS
from tests.fixtures.study import JOIN, Phone

ADDRESS, AGENT, ID_NUMBER = "203.0.113.77", "TellTalePhone/9.1", "ZX9-4471-8825"
LEASES = (
    "surveys.CoinWait.ends_at",
    "surveys.Stopwatch.started_at",
    "surveys.Lease.expires_at",
)


def models_in(*classes):
    return [apps.get_model(label) for label, (kind, _) in CLASSES.items() if kind in classes]


def test_every_field_is_classed():
    found = {
        model._meta.label: sorted(field.name for field in model._meta.concrete_fields)
        for model in apps.get_models()
    }
    assert found == {label: sorted(names.split()) for label, (_, names) in CLASSES.items()}


def test_rows_about_people_have_random_keys_no_time_of_day_and_no_link_between_the_sides():
    for side, other in ((RESPONDENTS, COINS), (COINS, RESPONDENTS)):
        for model in models_in(side):
            assert isinstance(model._meta.pk, keys.RandomKeyField), model
            for field in model._meta.concrete_fields:
                is_clock = isinstance(field, models.DateTimeField | models.TimeField)
                assert not is_clock or str(field) in LEASES, field
                assert field.related_model not in models_in(other), field
    for model in set(apps.get_models()) - set(models_in(*PEOPLE)):
        assert not {field.related_model for field in model._meta.fields} & set(models_in(*PEOPLE))


# SQLite's full-text index of items keeps these two tables in the order of their keys.
WITHOUT_ROWID = ("items_search_config", "items_search_idx")


def read_everything():
    """Each table's rows, with the column that tells in which order or transaction they came."""
    hidden = "rowid" if connection.vendor == "sqlite" else "xmin::text"
    with connection.cursor() as cursor:
        tables = {}
        for table in connection.introspection.table_names():
            order = "NULL" if table in WITHOUT_ROWID else hidden
            cursor.execute(f'SELECT {order}, * FROM "{table}"')
            tables[table] = cursor.fetchall()
        return tables


def rows_of(tables, side):
    return [row for model in models_in(side) for row in tables[model._meta.db_table]]


@pytest.mark.django_db(transaction=True)
def test_a_whole_run_leaves_nothing_that_joins_a_wallet_to_a_respondent(
    link,
    fair,  # noqa: F811
    staff,
    caplog,
    capfd,
):
    caplog.set_level("DEBUG")
    volunteer = Client(REMOTE_ADDR=ADDRESS, HTTP_USER_AGENT=AGENT)
    volunteer.force_login(staff.field)
    before, codes, secrets = read_everything(), [], []
    for age in ("Under 40", "40 or over", "Under 40"):
        phone = Phone(REMOTE_ADDR=ADDRESS, HTTP_USER_AGENT=AGENT)
        phone.join()
        phone.describe(age=age)
        phone.finish(q1=4, q2=1)
        page = phone.get(JOIN).context
        codes.append(page["wallet"].earned.voucher.code)
        secrets.append(keys.as_typed(page["code"]))
    phone.post(f"{JOIN}withdraw/", {"confirm": 1})
    answered = read_everything()
    assert {table.split("_")[0] for table in before if before[table] != answered[table]} == {
        "surveys"
    }

    desk = f"/studies/harbour/desk/{fair.venue.pk}"
    for code in codes:
        shown = {"reward": fair.pin.pk, "number": ID_NUMBER, "checked": "photo"}
        for step, verdict in (("admit", "Let them in"), ("redeem", "Hand over")):
            form = {"code": code, "nonce": keys.random_key(), **shown}
            assert verdict in volunteer.post(f"{desk}/{step}/", form).text
    after = read_everything()
    assert {table.split("_")[0] for table in after if after[table] != answered[table]} == {"coins"}

    people, coins = rows_of(after, RESPONDENTS), rows_of(after, COINS)
    assert not {row[0] for row in people} & {row[0] for row in coins}
    assert not telling_values(people) & telling_values(coins)
    assert len(telling_values(coins)) > len(codes)
    if connection.vendor == "sqlite":
        assert all(row[0] > 2**32 for row in people + coins)
    assert not any(isinstance(cell, datetime) for row in people + coins for cell in row)
    everything = (repr(after) + caplog.text + "".join(capfd.readouterr())).upper()
    wallets = [code[:11] for code in codes]
    for trace in (ADDRESS, AGENT, ID_NUMBER, ID_NUMBER.replace("-", ""), *secrets, *wallets):
        assert trace.upper() not in everything


def telling_values(rows):
    """Those that could single a row out. Small numbers and dates are shared by everyone."""
    return {str(cell) for row in rows for cell in row if re.search(r"\w{12}", str(cell))}
