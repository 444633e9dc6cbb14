"""A finger on a page."""

import numpy as np


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def swipe(page, start, end, hold=None):
    """Touch one point, `hold` it until a selector appears, slide to another and let go."""
    screen = page.context.new_cdp_session(page)
    for step, (x, y) in enumerate(np.linspace(start, end, 8).tolist()):
        kind = "touchMove" if step else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        if hold and not step:
            page.wait_for_selector(hold)
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
