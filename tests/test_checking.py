"""What a student sees in a lab."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
import scipy.stats
from sklearn.preprocessing import scale

from courses import new_course
from unmix_course import assess
from unmix_lab import check, checking, example, hint, listen, solved
from unmix_lab.sliders import slider


@pytest.fixture(scope="module")
def lab_folder(tmp_path_factory):
    return new_course(tmp_path_factory.mktemp("course"), "lab02").release("lab02")


@pytest.fixture(autouse=True)
def fresh_notebook(lab_folder, monkeypatch):
    monkeypatch.chdir(lab_folder)
    monkeypatch.setattr(checking, "_latest", {})
    monkeypatch.setattr(checking, "_hints_shown", {})


def said(capsys):
    return " ".join(capsys.readouterr().out.split())


def test_check_names_the_slip_and_the_section(capsys):
    assert not check("center", lambda X: X - X.mean(axis=0)).passed
    text = said(capsys)
    assert "wrong axis" in text and 'Chapter 2, "Centering"' in text and "should be" in text
    check("whiten", lambda X: 1 / 0)
    text = said(capsys)
    assert "ZeroDivisionError" in text and "1 / 0" in text and "center, which failed too" in text


def test_a_failure_that_matches_no_slip_still_gets_advice():
    real = assess("complex_deflate", lambda w, found: np.ones(w.shape))
    assert "should be complex" in real.message
    assert "must be an int" in assess("center", lambda X: np.zeros(len(X) / 1)).message


def test_solved_follows_the_latest_check(capsys):
    assert not solved("center") and "center" in said(capsys)
    check("center", lambda X: (X.T - X.mean(1)).T)
    assert solved("center")
    check("center", lambda X: X)
    assert not solved("center")


def test_hints_open_one_at_a_time(capsys):
    for shown in (1, 2, 3, 3):
        hint("whiten")
        assert said(capsys).count("Hint ") == shown


def test_example_gives_the_failing_case():
    check("center", lambda X: (X.T - X.mean(1)).T if len(X) > 1 else X)
    (X,), expected = example("center")
    X -= X.mean()  # the student's own copy
    assert X.shape == (1, 17) and np.allclose(X, expected)


def test_validate_sees_a_failure(capsys, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    check("center", lambda X: X)
    assert "✗" in capsys.readouterr().err


def test_a_mistyped_call_is_explained():
    with pytest.raises(ValueError, match="name first"):
        check(print, print)
    with pytest.raises(ValueError, match="Check the name"):
        check("centre", print)


def helper(X):
    return scale(X, axis=1, with_std=False)


def kurtosis(Y):
    return np.mean(scipy.stats.zscore(Y, axis=1) ** 4, axis=1) - 3


def test_rules_see_through_helpers_and_aliases_but_not_namesakes():
    assert "uses sklearn" in check("center", lambda X: helper(X)).message
    alias = scipy.stats.kurtosis
    assert "whole job" in assess("excess_kurtosis", lambda Y: alias(Y, axis=1)).message
    assert assess("excess_kurtosis", lambda Y: kurtosis(Y)).passed


def test_a_stacked_pair_is_as_good_as_a_tuple():
    def stacked(u):
        return np.array([u, 1 - u * u]) * np.exp(-u * u / 2)

    assert assess("exp_derivatives", stacked).passed


def test_a_draft_handed_back_earns_nothing():
    verdict = assess("log_cosh", lambda u: np.log(np.cosh(u)))
    assert verdict.score == 0 and "passes 0" not in verdict.message


def test_labels_stay_text():

    player = listen(np.sin(np.arange(4000)), '<b>"').html
    frames = slider(lambda _: plt.figure(), ['<b>"'], "{}", alt='<b>"').html
    assert "<b>" not in player + frames and "&lt;b&gt;&quot;" in player
