"""Write the synthetic files of this folder. It needs the code of commit 1c585fd, and `tests`."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from blocks import figures

import sktwmhi
from sktwmhi import Clip, FormMap, cli
from sktwmhi.video import write_video

HERE = Path(__file__).parent
new, expected = figures(2, seed=9, twitch=[12])[0], {}

with tempfile.TemporaryDirectory() as folder:
    clips, labels = figures(12, twitch=[12])
    windows = [Clip(frames, event=1.3, before=1.2, mirror=True) for frames in clips]
    model = sktwmhi.MotionClassifier(sktwmhi.FrameDifference(threshold=18)).fit(windows, labels)
    assert model.model_["scan_share"] > 0.1
    sktwmhi.save_model(model, HERE / "scan.sktwmhi")

    clips, labels = figures(6)
    sktwmhi.Report(sktwmhi.analyze({"clips": clips, "target": labels})).save(folder)
    shutil.copy(Path(folder, "model.sktwmhi"), HERE / "doubted.sktwmhi")

    words = sktwmhi.BagOfVideoWords("split", n_words=6, n_components=4, n_cuboids=20)
    forms = FormMap(features=words).fit(windows[:4], ["a", "b", None, None])
    sktwmhi.save_model(forms, HERE / "words.sktwmhi")

    for number, frames in enumerate(figures(2, finish=14)[0]):
        write_video(Path(folder, "pupils", f"{number}.mp4"), frames, 30)
    Path(folder, "advice.csv").write_text("group,instruction\n1,Chin in.\n2,Kick up.\n")
    options = ["--groups", "2", "--anonymous", "--advice", f"{folder}/advice.csv"]
    if cli.main(["map", f"{folder}/pupils", "--out", f"{folder}/map", *options]):
        sys.exit(1)
    shutil.copy(Path(folder, "map", "map.sktwmhi"), HERE / "class.sktwmhi")

for path in sorted(HERE.glob("*.sktwmhi")):
    model = sktwmhi.load_model(path)
    method = model.transform if isinstance(model, FormMap) else model.predict_proba
    expected[path.name] = {"labels": model.predict(new).tolist(), "values": method(new).tolist()}
    if isinstance(model, FormMap):
        expected[path.name]["differences"] = [p.difference.size for p in model.place(new)]
(HERE / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
