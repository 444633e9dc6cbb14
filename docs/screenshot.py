"""Take the README's picture: the app, as it reviews a synthetic recording."""

import shutil
import tempfile
import threading
from pathlib import Path

import numpy as np
from playwright.sync_api import ViewportSize, sync_playwright

from sktwmhi import make_swings, read_clip
from sktwmhi.app.server import Server
from sktwmhi.video import write_video
from sktwmhi.workflows.demo import GREYS, RGB
from sktwmhi.workflows.project.finding import find

N_STROKES, N_LABELLED, FPS = 14, 8, 60


def film(path: Path) -> list[str]:
    """Write a drawn player's strokes with rests between them, and return their labels."""
    swings = make_swings(N_STROKES, size=256, noise=0, random_state=0)
    palette = np.array([np.interp(range(256), GREYS, channel) for channel in RGB], np.uint8).T
    frames, margins = read_clip(swings.clips[0]).frames, [(0, 0), (0, 0), (100, 100)]
    stroke = palette[np.pad(frames, margins, "linear_ramp", end_values=137)]
    rests = np.random.default_rng(0).integers(50, 130, N_STROKES)
    back = np.linspace(len(stroke) - 1, 0, 70).astype(int)
    steps = [step for rest in rests for step in (*[0] * rest, *range(len(stroke)), *back)]
    write_video(path, (stroke[step] for step in [*steps, *[0] * FPS]), FPS)
    return swings.target.tolist()


with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    server = Server(Path(folder, "Forehands"), port=0)
    labels = film(server.session.project.folder / "synthetic practice.mp4")
    find(server.session.project)
    (thread := threading.Thread(target=server.run, daemon=True)).start()
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport=ViewportSize(width=1280, height=850))
    page.goto(server.address + "review")
    page.select_option("#sport", "0.5")
    for label in labels[:N_LABELLED]:
        page.fill("#new-label", label)
        page.press("#new-label", "Enter")
    page.wait_for_selector("#accept:enabled", timeout=120_000)
    page.select_option("#loop", "window")
    page.click("#play")
    for _ in range(10):
        page.keyboard.press("l")
    page.click("h1")
    page.wait_for_timeout(1000)
    page.screenshot(path=Path(__file__).parent / "_static" / "app.png")
    server.stop()
    thread.join()
