import pickle

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from grouprec_dsl.data.loading import load_table
from grouprec_dsl.data.ratings import Ratings
from grouprec_dsl.data.scores import listed_scores
from grouprec_dsl.diagnostics import GrcError

USERS = load_table([{"id": key} for key in ("ann", "bob", "cy")])


@pytest.mark.parametrize(
    ("content", "items"),
    [
        ("user,score\nbob,2\nANN,1.5\ncy,\n", ()),
        ("id,user,score,comment\n1,bob,2,x\n2,ann,1.5,y\n3,ann,1.50,z\n", ()),
        ("who;points\nbob;2\nann;1,5\n", ()),
        ("Score,Item,User\n2,Rome,bob\n9,Oslo,cy\n1.5,rome,ann\n", ("Oslo", "Rome")),
        ("userID,placeID,rating,food_rating\nbob,Rome,2,0\nann,Rome,1.5,0\n", ("Rome",)),
        ("who,what,stars\nbob,Rome,2\nann,Rome,1.5\n", ("Rome",)),
        ("bob\tRome\t2\t881250949\nann\tRome\t1.5\t891717742\n", ("Rome",)),
    ],
)
def test_columns_go_by_name_or_else_by_position(content, items, load):
    scores = listed_scores(load(content, role="scores"), USERS)
    assert (scores.item_keys, scores.warnings) == (items, ())
    assert_array_equal(scores.for_item(" ROME").values, [1.5, 2, np.nan])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("user,score\nann,1\nbob,2\nAnn,3\n", 'row 4, column score: error: "3" contradicts "1" in row 2'),
        ("user,score\nann,high\n", 'row 2.*"high" is not a number'),
        ("user,item,score\nann,,1\n", "row 2, column item"),
        ("user\nann\n", "no score column"),
        ("item,score\nRome,1\n", "no user column"),
        ("user,item,score\nann,a,1\nann,b,1\n", "2 items.*none is chosen"),
    ],
)
def test_faulty_scores_are_refused(content, message, load):
    with pytest.raises(GrcError, match=message):
        listed_scores(load(content, role="scores"), USERS).for_item(None)


def test_strangers_are_reported_and_unknown_items_have_no_scores(load):
    scores = listed_scores(load("user,item,score\nann,a,1\nzed,a,2\n", role="scores"), USERS)
    assert scores.warnings[0].message.endswith('"zed"')
    assert np.isnan(scores.for_item("b").values).all()


def test_a_catalogue_keeps_items_apart_that_differ_by_case(load):
    items = load_table([{"id": "aB"}, {"id": "Ab"}], "items")
    scores = listed_scores(load("user,item,score\nann,aB,1\nbob,Ab,2\n", role="scores"), USERS, items)
    assert_array_equal(scores.for_item("Ab").values, [np.nan, 2, np.nan])


@pytest.fixture(scope="module")
def camps():
    """Even raters love even items and odd raters odd ones, which biases alone cannot express."""
    rng = np.random.default_rng(0)
    raters, items = np.nonzero(rng.random((120, 60)) < 0.4)
    ratings = np.where(raters % 2 == items % 2, 4.5, 1.5) + rng.choice([-0.5, 0.5], len(raters))
    frame = pl.DataFrame({"user": raters, "item": items, "rating": ratings})
    users = load_table([{"id": key} for key in [*range(10), "new"]])
    return frame, users, Ratings(load_table(frame, "ratings"), users)


def test_predictions_learn_from_raters_who_are_not_users(camps):
    frame, _, ratings = camps
    assert ratings.rmse < 0.6 < 1.5 < ratings.mean_rmse
    scores, known = ratings.for_item("0"), frame.filter(pl.col("user") < 10, item=0)
    assert_array_equal(np.flatnonzero(~scores.predicted), known["user"])
    assert_array_equal(scores.values[~scores.predicted], known["rating"])
    assert scores.values == pytest.approx([4.5, 1.5] * 5 + [3], abs=0.6)


def test_an_unrated_item_falls_back_to_the_biases(camps):
    scores = camps[2].for_item("unheard of")
    assert scores.predicted.all()
    assert scores.values == pytest.approx(3, abs=0.3)


def test_neither_the_order_of_rows_nor_pickling_changes_the_model(camps):
    frame, users, ratings = camps
    again = pickle.loads(pickle.dumps(Ratings(load_table(frame.reverse(), "ratings"), users)))
    assert_array_equal(again.for_item("7").values, ratings.for_item("7").values)


def test_similarity_tells_the_camps_apart(camps):
    rows = np.arange(11)
    similarity = camps[2].similarity(rows[:, None], rows)
    assert_array_equal(np.sign(similarity[:10, :10]), np.where((rows[:10, None] + rows[:10]) % 2, -1, 1))
    assert_array_equal(similarity.diagonal(), [1] * 10 + [np.nan])


@pytest.mark.parametrize("ratings", [(5, 1, 5), (3, 3, 3)])
def test_a_handful_of_ratings_gives_predictions_on_the_scale(ratings, load):
    model = Ratings(load("user,item,rating\nann,a,{}\nbob,a,{}\nann,b,{}\n".format(*ratings), role="ratings"), USERS)
    assert model.rmse is None
    assert all(min(ratings) <= value <= max(ratings) for value in model.for_item("b").values)


def test_no_ratings_is_an_error(load):
    with pytest.raises(GrcError, match="no ratings"):
        Ratings(load("user,item,rating\n", role="ratings"), USERS)
