import pandas as pd
import pytest
from toy_clips import sliding_bars

from sktwmhi.cli import main
from sktwmhi.cli.values import method_names, observer
from sktwmhi.comparison.methods import QUICK
from sktwmhi.video import write_video


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder, (clips, labels) = tmp_path_factory.mktemp("bars"), sliding_bars(12)
    names = [f"{index}.mp4" for index in range(12)]
    for name, frames in zip(names, clips, strict=True):
        write_video(folder / name, frames, 30)
    rows = {"file": names, "label": labels, "athlete": ["Ann"] * 6 + ["Bo"] * 6}
    pd.DataFrame(rows).to_csv(folder / "labels.csv", index=False)
    return folder / "labels.csv"


def test_it_prints_the_table_and_writes_it_with_a_page(table, tmp_path, capsys):
    options = ["--methods", "motion,twmhi-vgg", "--vgg-weights", "random", "--alpha", "8"]
    options += ["--across-athletes", "--observer", "Coach=14/20"]
    assert main(["compare", str(table), "--out", str(tmp_path), *options]) == 0
    assert "each of 2 athletes left out" in capsys.readouterr().out
    saved = pd.read_csv(tmp_path / "comparison.csv", index_col="method")
    assert saved.loc[["motion", "human observers"], "accuracy"].tolist() == [1, 0.7]
    assert saved.loc["twmhi-vgg", "weights"] == "random"
    assert "α = 8" in (tmp_path / "comparison.html").read_text(encoding="utf-8")


def test_a_second_run_resumes_and_spares_an_edited_table(table, tmp_path, capsys):
    command = ["compare", str(table), "--out", str(tmp_path), "--methods", "motion"]
    assert main(command) == 0
    (tmp_path / "comparison.csv").write_text("my notes")
    assert main(command) == 0
    printed = capsys.readouterr()
    assert "3 folds for each of 2 athletes" in printed.out
    assert "6 of 6 folds" in printed.err
    assert (tmp_path / "comparison.csv").read_text() == "my notes"
    assert (tmp_path / "comparison-2.csv").exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--methods", "c3d"], "Sports-1M"),
        (["--methods", "mhi-vgg", "--vgg-weights", "absent.pth"], "absent.pth"),
        (["--theta", "-1"], "theta"),
        (["--observer", "A=1", "--observer", "A=0"], "same name"),
    ],
)
def test_a_mistake_gets_one_line(options, words, table, tmp_path, capsys):
    assert main(["compare", str(table), "--out", str(tmp_path), *options]) == 1
    *notes, line = capsys.readouterr().err.splitlines()
    assert words in line and all("as the label" in note for note in notes)


@pytest.mark.parametrize("score", ["14/20", "70%", "0.7", " 70 % "])
def test_an_observers_score_as_people_type_it(score):
    assert observer(f"A=B={score}") == ("A=B", 0.7)


@pytest.mark.parametrize("text", ["A=70", "A=1/0", "A=", "0.7", "A=nan"])
def test_an_unclear_score_is_refused(text):
    with pytest.raises(ValueError, match="14/20"):
        observer(text)


def test_method_names():
    assert method_names("quick, C3D") == [*QUICK, "c3d"]
    with pytest.raises(ValueError, match="resnet"):
        method_names("resnet")
