import pickle

import ethogram
import numpy as np
import pandas as pd
import polars as pl
import pytest
from ethogram.sklearn import BehaviorTypes, MagicVectors
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline


@pytest.fixture(scope="module")
def cases(generated):
    cases = generated.group_by("case", maintain_order=True).agg("action", pl.first("type")).head(900)
    return cases["action"].to_list(), cases["type"].to_list()


def test_the_estimator_finds_the_types_in_a_pipeline(cases):
    sequences, truth = cases
    pipeline = clone(make_pipeline(BehaviorTypes(3, seed=4)))
    labels = pipeline.fit_predict(sequences)
    assert adjusted_rand_score(truth, labels) > 0.8
    assert (pickle.loads(pickle.dumps(pipeline)).predict(sequences) == labels).all()
    with pytest.raises(NotFittedError):
        clone(pipeline[0]).predict(sequences)


def test_a_grid_search_prefers_the_true_number_of_types(cases):
    assert GridSearchCV(BehaviorTypes(), {"types": [1, 3]}, cv=2).fit(cases[0]).best_params_ == {"types": 3}


def test_vectors_are_the_command_lines(ward, command, tmp_path):
    expected = pl.read_csv(command("fit", ward, "--vectors", "-", "--out", tmp_path, "--no-report")).drop(
        "case"
    )
    vectors = MagicVectors().set_output(transform="polars").fit_transform(pl.read_csv(ward))
    assert vectors.columns == expected.columns
    np.testing.assert_allclose(vectors, expected, atol=1e-6)


def test_vectors_feed_a_classifier_and_pass_over_new_actions(cases):
    assert cross_val_score(make_pipeline(MagicVectors(), LogisticRegression()), *cases, cv=2).min() > 0.6
    assert MagicVectors().fit([["a", "c"]]).transform([["a", "b"]]).tolist() == [[0, 1, 0]]


@pytest.mark.parametrize("estimator", [BehaviorTypes(), MagicVectors()])
def test_an_empty_sequence_cannot_shift_the_rows(estimator):
    with pytest.raises(ethogram.LogError, match="1 of the 3 sequences"):
        estimator.fit([["a"], [], ["b"]])


@pytest.mark.filterwarnings("ignore:left out")
def test_a_null_action_cannot_shift_the_rows():
    with pytest.raises(ethogram.LogError, match="drop them first"):
        MagicVectors().fit(pl.DataFrame({"case": [1, 2, 1], "action": [None, "a", "b"]}))


def test_the_chances_agree_with_the_types_and_feed_a_classifier(cases):
    sequences, truth = cases
    types = BehaviorTypes(3).fit(sequences)
    chances = types.predict_proba(sequences)
    np.testing.assert_allclose(chances.sum(1), 1)
    assert (chances.argmax(1) == types.labels_).all()
    assert list(types.get_feature_names_out()) == [kind.name for kind in types.population_.types]
    pipeline = make_pipeline(BehaviorTypes(3), LogisticRegression())
    assert cross_val_score(pipeline, sequences, truth, cv=2).min() > 0.8


@pytest.mark.parametrize("kind", ["pandas", "polars"])
def test_set_output_gives_a_row_for_each_case_of_a_table(kind):
    events = pd.DataFrame({"case": [1, 1, 2], "action": ["a", "b", "a"]})
    vectors = MagicVectors().set_output(transform=kind)
    features = vectors.fit_transform(events)
    assert len(features) == 2 and list(features.columns) == list(vectors.get_feature_names_out())
