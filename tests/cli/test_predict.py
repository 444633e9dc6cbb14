import json
import subprocess
import sys

import numpy as np
import pytest
from tells import clear_tell, confounded_tell, no_tell, swings

from sktwmhi import Clip, FormMap, MotionClassifier, Report, analyze, load_model, save_model
from sktwmhi.cli import main
from sktwmhi.video import write_video

# Slow-motion exports at 30 fps of 120 fps. The impact is frame 70, which a player shows at 7/3 s.
SETTINGS = {"event": 70 / 120, "before": 0.25, "after": 0.05, "fps": 120}
SETTINGS.update(roi=(4, 2, 90, 92), mirror=True)
EVENT = ("--event", f"{70 / 30:.5f}")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("predict")
    for index, clip in enumerate(swings().clips[:9]):
        frames = np.pad(clip.source, ((30, 20), (0, 0), (0, 0)), mode="edge")
        write_video(folder / f"{index}.mp4", frames, 30)
    clips = [Clip(folder / f"{index}.mp4", **SETTINGS) for index in range(8)]
    labels = np.where(swings().target[:8] == "cross", "=cross", "=straight")
    save_model(MotionClassifier().fit(clips, labels), folder / "model.sktwmhi")
    return folder


@pytest.fixture
def predict(folder, capsys, monkeypatch):
    monkeypatch.chdir(folder)
    return lambda *words: (main(["predict", *map(str, words)]), *capsys.readouterr())


def expected(folder, **changes):
    clip = Clip(folder / "8.mp4", **SETTINGS | changes)
    return pytest.approx(load_model(folder / "model.sktwmhi").predict_proba([clip]).max())


@pytest.mark.parametrize(
    ("options", "changes"),
    [
        ((), {}),
        (("--no-mirror",), {"mirror": False}),
        (("--roi", "0,0,96,96"), {"roi": (0, 0, 96, 96)}),
        (("--before", 0.2), {"before": 0.2}),
        (("--before", 0.2, "--after", 0), {"before": 0.2, "after": 0}),
        (("--after", 0), {"after": 0}),
        (("--fps", 60), {"fps": 60, "event": 70 / 60}),
    ],
)
def test_the_models_settings_apply_unless_replaced(predict, folder, options, changes):
    status, out, err = predict("model.sktwmhi", "8.mp4", *EVENT, "--format", "json", *options)
    (row,) = json.loads(out)
    assert (status, err.count("\n"), row["calibrated"]) == (0, 1, True) and "only pixels" in err
    assert row["probability"] == expected(folder, **changes)
    assert row["event_seconds"] == pytest.approx(70 / 30, abs=1e-4)


def test_a_split_table_gets_the_models_window(predict, folder, tmp_path):
    table = tmp_path / "repetitions.csv"
    table.write_text(f"file,event_seconds,label,before_seconds\n{folder}/8.mp4,{EVENT[1]},,2\n")
    (row,) = json.loads(predict(".", table, "--format", "json")[1])
    assert row["probability"] == expected(folder)


def test_a_tables_columns_replace_the_models_crop_and_mirroring(predict, folder, tmp_path):
    table = tmp_path / "new.csv"
    table.write_text(f"file,event_seconds,crop,mirror\n{folder}/8.mp4,{EVENT[1]},0 0 96 96,no\n")
    (row,) = json.loads(predict(".", table, "--format", "json")[1])
    assert row["probability"] == expected(folder, roi=(0, 0, 96, 96), mirror=False)


def test_text_and_csv(predict):
    labels = load_model("model.sktwmhi").predict([Clip(f"{n}.mp4", **SETTINGS) for n in (0, 1)])
    lines = predict(".", "0.mp4", "1.mp4", *EVENT)[1].splitlines()
    assert [line.split()[-2] for line in lines] == labels.tolist()
    header, row = predict(".", "0.mp4", *EVENT, "--format", "csv")[1].splitlines()
    assert header == "file,event_seconds,label,probability"
    assert row.startswith(f"0.mp4,2.3333,'{labels[0]},0.")


@pytest.mark.parametrize("options", [(), ("--before", 0.25)])
def test_an_untrimmed_clip_is_refused(predict, options):
    status, out, err = predict(".", "8.mp4", *options)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert "8.mp4" in err and "--event" in err


def test_bad_clips_stop_it_unless_skipped(predict):
    assert predict(".", "8.mp4", "gone.mp4", *EVENT)[:2] == (1, "")
    status, out, err = predict(".", "8.mp4", "gone.mp4", *EVENT, "--skip-bad")
    assert status == 0 and out.startswith("8.mp4") and "gone.mp4" in err


def test_what_is_no_classifier_gets_one_line(predict, tmp_path):
    save_model(FormMap(n_groups=2).fit(swings().clips[:6]), tmp_path / "map.sktwmhi")
    for model, words in ((tmp_path, "sktwmhi place"), ("0.mp4", "not a sktwmhi model")):
        status, _, err = predict(model, "8.mp4")
        assert (status, err.count("\n")) == (1, 1) and words in err


def test_it_imports_nothing_that_it_does_not_use(folder):
    script = "import sys; from sktwmhi.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "predict", ".", "8.mp4", *EVENT]
    words = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout.split()
    assert words[0] == "8.mp4"
    assert not {"torch", "matplotlib", "skimage", "jinja2"} & set(words)


def test_a_video_in_the_models_place_gets_the_order(predict):
    assert "The model comes first" in predict("8.mp4", "model.sktwmhi")[2]


@pytest.mark.filterwarnings("always")
@pytest.mark.parametrize(
    ("make", "warning"),
    [
        (clear_tell, ""),
        (
            confounded_tell,
            "confounded: the class could be told from the still picture (90% of pairs right)",
        ),
        (no_tell, "no better than guesses"),
    ],
)
def test_a_model_carries_its_reports_doubts(predict, tmp_path, make, warning):
    Report(tell := make()).save(tmp_path)
    write_video(tmp_path / "new.mp4", swings().clips[0].source, 120)
    status, out, err = predict(tmp_path, tmp_path / "new.mp4", "--format", "json")
    assert (status, len(json.loads(out)), err.count("\n")) == (0, 1, 1 + bool(warning))
    assert warning in err and "only pixels" in err
    assert bool(tell.classifier.caution_) == bool(warning)


def test_the_imports_run_without_the_garbage_collector_and_it_comes_back(folder):
    script = (
        "import gc, sys; from sktwmhi.cli import main; "
        "sys.addaudithook(lambda event, details: event == 'import' and details[0] == 'sklearn' "
        "and print(gc.isenabled())); main(sys.argv[1:]); print(gc.isenabled())"
    )
    command = [sys.executable, "-c", script, "predict", ".", "8.mp4", *EVENT]
    words = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout.split()
    assert (words[0], words[-1]) == ("False", "True")


@pytest.mark.filterwarnings("always")
def test_a_model_of_whole_clips_notices_a_recording(predict, tmp_path):
    frames = [clip.source for clip in swings().clips[:6]]
    data = {"clips": [Clip(one, fps=120) for one in frames], "target": list("ababab")}
    Report(analyze(data, n_permutations=19)).save(tmp_path)
    write_video(tmp_path / "one.mp4", frames[0], 120)
    write_video(tmp_path / "six.mp4", np.concatenate([frames[0], frames[0][::-1]] * 3), 120)
    assert "with --whole" not in predict(tmp_path, tmp_path / "one.mp4")[2]
    assert "with --whole" in predict(tmp_path, tmp_path / "six.mp4")[2]
    (table := tmp_path / "t.csv").write_text("file,time,found_by\nsix.mp4,1,sound\nsix.mp4,2,sound")
    status, _, err = predict(tmp_path, table)
    assert (status, err.count("\n")) == (1, 2) and "with --whole" in err  # after the columns
    assert predict(tmp_path, table, "--before", 0.3)[0] == 0
