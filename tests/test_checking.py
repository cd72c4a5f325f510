"""What a student sees in a lab."""

import statistics
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest
import scipy.stats
from sklearn.preprocessing import scale

from courses import new_course
from unmix_course import assess
from unmix_lab import check, checking, example, hint, listen, load, plots, solved
from unmix_lab.sliders import slider
from unmix_lab.usage import UsageError

SOUND = np.sin(np.arange(4000.0)).reshape(2, -1)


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


def center(X):
    return X - X.mean(axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: check(center, "center"), "name first"),
        (lambda: check(center), "name first"),
        (lambda: check("center"), "function itself"),
        (lambda: check("center", center(SOUND)), "function itself"),
        (lambda: check("centre", center), "Check the name. It has center, covariance"),
        (lambda: hint(center), 'as in hint("center")'),
        (lambda: solved(center), "in quotes"),
        (lambda: solved("centre"), "no exercise"),
        (lambda: load("lab2"), "no data/lab2.npz"),
        (lambda: listen(SOUND.T), "`.T`"),
        (lambda: listen(SOUND * 1j), "complex"),
        (lambda: listen(SOUND * np.nan), "NaN"),
        (lambda: listen(SOUND, 8000), "rate=8000"),
        (lambda: listen(SOUND, rate=250), "samples a second"),
        (lambda: listen("Track", SOUND), "numbers first"),
        (lambda: listen([SOUND[0], SOUND[1, :9]]), "differ in length"),
        (lambda: plots.waveforms(SOUND, ["One"]), "1 labels for 2"),
        (lambda: plots.scatter(None, SOUND.T, "x"), "last axis"),
    ],
)
def test_a_mistaken_call_is_explained_with_no_traceback(mistake, words):
    with pytest.raises(UsageError) as caught:
        mistake()
    (shown,) = caught.value._render_traceback_()
    assert words in shown


def test_listen_plays_whatever_is_a_sound():
    assert repr(listen(0 * SOUND, [1, 2], 16000.0)) == "[Audio: 1, 2]"
    assert "audio/wav" in listen(np.fft.ifft(np.fft.fft(SOUND[0])), rate=10_000).html


def test_an_odd_result_is_named():
    assert "a generator" in check("center", lambda X: (row for row in X)).message
    assert "type dict" in check("center", lambda X: {"X": X}).message
    assert "without calling it" in check("center", lambda X: X.copy).message


@pytest.mark.parametrize("dtype", [np.float16, np.longdouble, object])
def test_numbers_of_any_type_are_judged_by_value(dtype):
    verdict = check("whiten", lambda X: (X.astype(dtype), np.eye(len(X), dtype=dtype)))
    assert "mean zero" in verdict.message


def test_the_line_shown_is_the_students_own():
    assert "fmean([])" in check("center", lambda X: statistics.fmean([])).message


def test_printing_neither_buries_the_verdict_nor_reaches_stderr(capsys):
    check("center", lambda X: print("x" * 10**6, file=sys.stderr) or center(X))
    out, err = capsys.readouterr()
    assert out.startswith("xxx") and "✓" in out and len(out) < 30_000 and not err


def test_an_interrupted_check_forgets_the_last_pass(capsys):
    def stuck(X):
        raise KeyboardInterrupt

    check("center", center)
    with pytest.raises(KeyboardInterrupt):
        check("center", stuck)
    assert "never ends" in said(capsys) and not solved("center")


def test_check_warns_of_the_graders_time_limit(capsys, monkeypatch):
    assert check("center", center).passed and "It took" not in said(capsys)
    monkeypatch.setattr(checking, "CPU_SECONDS", 1e-9)
    assert check("center", center).passed and "It took" in said(capsys)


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
