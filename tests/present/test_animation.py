from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageColor

from linsep.present.palette import region_colour
from tests.browser import browser  # noqa: F401

# Which shapes cover the middle of the ring round the current row.
UNDER_THE_RING = """() => {
    const path = id => document.querySelector(`#${id} path`), box = path("current").getBBox();
    const middle = new DOMPoint(box.x + box.width / 2, box.y + box.height / 2);
    return ["negative", "positive"].filter(id => path(id).isPointInFill(middle));
}"""


def test_the_page_shows_each_row_on_the_side_that_the_weights_give(cli, case_file, browser):  # noqa: F811
    steps = cli("trace", case_file("and"), "--theta", 0.2, "--animate", "and.html", "--json").json["steps"]
    visit = browser("and.html")
    page = visit.page
    assert "no line" in page.inner_text("#caption")
    for step in steps:
        page.keyboard.press("ArrowRight")
        net = np.dot(step["weights"][0], [*step["input"], 1])
        assert page.evaluate(UNDER_THE_RING) == (
            ["positive"] if net > 0.2 else ["negative"] if net < -0.2 else []
        )
    assert page.inner_text("#caption").endswith("w = (2, 3), b = -4")
    assert page.locator("tr.update").count() == 22
    assert (visit.messages, visit.fetched) == ([], [])


def test_the_pages_controls_move_through_the_steps(cli, case_file, browser):  # noqa: F811
    cli("trace", case_file("and"), "--theta", 0.2, "--animate", "and.html")
    page = browser("and.html", viewport={"width": 360, "height": 700}).page
    for control, position in [
        ("#back", 0),
        ("tbody tr >> nth=2", 3),
        ("#update", 5),
        ("#back", 4),
        ("#next", 5),
    ]:
        page.click(control)
        assert page.inner_text("#position") == f"{position} / 40"
    assert page.inner_text("tr[aria-current]").split()[:2] == ["2", "1"]
    page.fill("#step", "38")
    page.click("#play")
    page.wait_for_function("document.getElementById('position').textContent == '40 / 40'")
    assert page.inner_text("#play") == "Play"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_names_stay_text_on_the_page(cli, browser):  # noqa: F811
    name = "<img src=x onerror=alert(1)>"
    Path("t.csv").write_text(f"$x$,{name},label\n0,0,</script>\n1,2,{name}\n0,1,</script>\n2,2,{name}\n")
    assert cli("trace", "t.csv", "--target", "label", "--animate", "t.html").code == 0
    visit = browser("t.html")
    assert {"$x$", name, "</script>"} <= set(visit.page.locator("svg text").all_text_contents())
    assert (visit.messages, visit.fetched) == ([], [])


@pytest.mark.parametrize(
    ("rule", "at_zero"), [("margin", "#e2e2e2"), ("step", region_colour(0)), ("batch", region_colour(1))]
)
def test_the_gif_paints_zero_weights_as_the_rule_reads_them(cli, case_file, rule, at_zero):
    trace = cli("trace", case_file("and"), "--rule", rule, "--max-steps", 3, "--animate", "and.gif", "--json")
    with Image.open("and.gif") as gif:
        assert gif.n_frames == len(trace.json["steps"]) + 1
        assert gif.convert("RGB").getpixel((300, 270)) == pytest.approx(ImageColor.getrgb(at_zero), abs=5)


def test_a_long_animation_is_cut_and_says_so(cli, case_file, monkeypatch):
    monkeypatch.setattr("linsep.present.animation.MAX_GIF_STEPS", 4)
    assert "the first 4 steps" in cli("trace", case_file("xor"), "--animate", "xor.gif").err
    with Image.open("xor.gif") as gif:
        assert gif.n_frames == 5
