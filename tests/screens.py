"""Working on the app's screens."""

from playwright.sync_api import expect

from sktwmhi.datasets.tables import read_table

# The words that a line breaks in two, though they would fit on one.
BROKEN_WORDS = """() => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
    while (texts.nextNode()) {
        for (const {0: word, index} of texts.currentNode.data.matchAll(/\\b[\\w.]{2,24}\\b/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, index);
            range.setEnd(texts.currentNode, index + word.length);
            const lines = new Set([...range.getClientRects()].map(box => box.top));
            if (lines.size > 1) broken.push(word);
        }
    }
    return broken;
}"""


def press(tab, keys):
    for key in keys.split():
        tab.keyboard.press(key)


def type_label(tab, label):
    tab.fill("#new-label", label)
    tab.press("#new-label", "Enter")


def saved(tab, project):
    expect(tab.locator("#sync")).to_have_text("✓ Saved")
    return read_table(project.table)


def loaded(tab):
    tab.wait_for_function("() => film.readyState > 1 && still.readyState > 1 && !still.seeking")
