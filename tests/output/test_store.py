from importlib.resources import files


def test_edits_outlast_every_reload_of_a_page_that_loads_at_once(page, tmp_path):
    script = (files("sktwmhi.output") / "assets" / "store.js").read_text("utf-8")
    start = "const newId = Math.random; onload = () => window.store = new Store('name', {});"
    (path := tmp_path / "page.html").write_text(f"<script>{script}{start}</script>", "utf-8")
    page.goto(path.as_uri())
    for number in range(40):
        page.evaluate("number => store.edit({ [`event:${number}`]: { label: 'line' } })", number)
        page.reload()
    assert page.evaluate("store.all('event').length") == 40
