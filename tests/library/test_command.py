"""The `unmix` command."""

import json
import sys

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import unmix
from unmix.audio import resampled
from unmix.cli import main
from unmix_lab import RATE, recordings, responses

IMAGES = unmix.room_images(
    responses(0.15), recordings("english", "italian", seconds=6) * [[1], [0.4]]
)
X = IMAGES.sum(axis=1)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unmix.write_audio("room.wav", X, RATE)
    unmix.write_tracks("truth", IMAGES[0], RATE)
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def scores():
    return [row["si_sdr"] for row in json.loads(run("score", "out", "truth", "--json").stdout)]


def test_separates_keeps_levels_and_reports(folder):
    (folder / "room.wav").rename("a&b.wav")
    assert run("separate", "a&b.wav", "-o", "out", "--report").exit_code == 0
    loud, quiet = (unmix.read_audio(f"out/source_{i}.wav")[0] for i in (1, 2))
    assert quiet.std() / loud.std() == pytest.approx(
        IMAGES[0, 1].std() / IMAGES[0, 0].std(), rel=0.1
    )
    assert np.abs(loud).max() < 1 and min(scores()) > 12
    page = (folder / "out/report.html").read_text(encoding="utf-8")
    assert page.count("<audio") == page.count("<img") == 3 and "a&amp;b.wav" in page
    table = run("score", "out", "truth", "--mixture", "a&b.wav").stdout
    assert table.split()[:7] == [
        "reference",
        "estimate",
        "SI-SDR",
        "improvement",
        "SDR",
        "SIR",
        "SAR",
    ]


def test_one_file_a_microphone_at_other_rates_and_starts():
    unmix.write_audio("left.flac", X[0], RATE)
    unmix.write_audio("right.wav", np.pad(resampled(X[1], RATE, 48_000), (24_000, 0)), 48_000)
    result = run("separate", "left.flac", "right.wav", "-o", "out")
    assert "0.50 s early" in result.stderr and min(scores()) > 12


@pytest.mark.parametrize("name", ["room.mp3", "room.ogg"])
def test_lossy_files(name):
    unmix.write_audio(name, X, RATE)
    assert run("separate", name, "-o", "out").exit_code == 0
    assert np.mean(scores()) > unmix.si_sdr([X[0]] * 2, IMAGES[0]).mean() + 3


def test_overwrites_nothing_unasked(folder):
    unmix.write_tracks("out", np.vstack([X, X]), RATE)
    before = (folder / "out/source_1.wav").read_bytes()
    result = run("separate", "room.wav", "-o", "out")
    assert result.exit_code == 1 and "--overwrite" in result.stderr
    assert (folder / "out/source_1.wav").read_bytes() == before
    assert run("separate", "room.wav", "-o", "out", "--overwrite").exit_code == 0
    assert sorted(path.name for path in (folder / "out").iterdir()) == [
        "source_1.wav",
        "source_2.wav",
    ]


def test_overwrite_spares_the_inputs_and_files_of_the_users_own(folder):
    result = run("separate", "truth/source_1.wav", "room.wav", "-o", "truth", "--overwrite")
    assert result.exit_code == 1 and "is an input" in result.stderr
    unmix.write_audio("source_2024.wav", X[:, :RATE], RATE)
    (folder / "report.html").write_bytes(b"mine")
    assert run("separate", "source_2024.wav", "-o", ".", "--overwrite").exit_code == 0
    assert (folder / "source_2024.wav").exists()
    assert (folder / "report.html").read_bytes() == b"mine"
    for options in (["--report"], []):  # its own report does go, once it is out of date
        run("separate", "source_2024.wav", "-o", ".", "--overwrite", *options)
    assert not (folder / "report.html").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are not UTF-8")
def test_names_that_the_locale_cannot_spell():
    unmix.write_audio("caf\udce9.wav", X[:, :RATE], RATE)
    result = CliRunner(charset="cp1252").invoke(main, ["separate", "caf\udce9.wav", "-o", "\udce9"])
    assert result.exit_code == 0 and "source_2.wav" in result.stdout


def test_a_warning_gets_one_line():
    unmix.write_audio("hiss.wav", np.random.default_rng(0).normal(size=(2, 8000)), RATE)
    assert "Warning: 2 of the tracks" in run("separate", "hiss.wav", "-o", "out").stderr


def test_long_work_shows_progress(monkeypatch):
    monkeypatch.setattr("unmix.cli.QUIET_SECONDS", 0)
    assert "Separating: 100%" in run("separate", "room.wav", "-o", "out").stderr


def test_perfect_scores_are_valid_json():
    assert json.loads(run("score", "truth", "truth", "--json").stdout)[0]["si_sdr"] == "inf"


def test_bad_files_get_one_line(folder):
    for name, x in [("mono", X[0]), ("silent", 0 * X), ("short", X[:, :999]), ("twin", X[[0, 0]])]:
        unmix.write_audio(f"{name}.wav", x, RATE)
    soundfile.write("blip.wav", np.zeros((1, 2)), RATE)
    (folder / "corrupt.wav").write_bytes(b"RIFF and then nothing")
    (folder / "bare.raw").write_bytes(bytes(100))
    unmix.write_tracks("cut", X[:, :50_000], RATE)
    for arguments, cause in [
        (["separate", "mono.wav", "-o", "out"], "mono"),
        (["separate", "silent.wav", "-o", "out"], "silent"),
        (["separate", "short.wav", "-o", "out"], "too short"),
        (["separate", "blip.wav", "-o", "out"], "too few samples"),
        (["separate", "twin.wav", "-o", "out"], "same signal"),
        (["separate", "corrupt.wav", "-o", "out"], "cannot be read"),
        (["separate", "bare.raw", "-o", "out"], "no header"),
        (["separate", "absent.wav", "-o", "out"], "no file"),
        (["separate", "room.wav", "-o", "mono.wav"], "is a file"),
        (["score", "cut", "truth"], "lengths differ"),
        (["score", "absent", "truth"], "not a folder"),
    ]:
        result = run(*arguments)
        assert result.exit_code == 1 and cause in result.stderr and result.stderr.count("\n") == 1
    assert not (folder / "out").exists()
