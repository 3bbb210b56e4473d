import io
import shutil

import pytest
from made_findings import class_findings
from PIL import Image, ImageColor

from soilnet.outputs.report.write import write_report


@pytest.fixture
def page():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        yield browser.new_page()
        browser.close()


def colours_at(page, *places):
    """What is on the screen at these fractions of the way across and down the map."""
    shot = Image.open(io.BytesIO(page.locator("#map .frame").screenshot())).convert("RGB")
    return [shot.getpixel((across * shot.width, down * shot.height)) for across, down in places]


def test_the_reader_can_switch_layers_offline_and_without_errors(page, tmp_path):
    findings = class_findings(tmp_path, ("<img src=x.png>", "Rędzina", "</script>"))
    write_report(tmp_path, findings)
    address, complaints, requests = (tmp_path / "report.html").as_uri(), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    stripes, veiled = [(0.1, 0.5), (0.5, 0.5), (0.9, 0.5)], (0.1, 0.9)
    colours = [ImageColor.getrgb(colour) for colour in findings.target.colours]

    legend = page.locator("#map .legend [data-layer] li:visible").all_inner_texts()
    assert legend == [f"{label}\n33%" for label in findings.target.labels]
    assert colours_at(page, *stripes) == colours
    assert colours_at(page, veiled) != colours[:1]
    page.uncheck("#show-veil")
    assert colours_at(page, veiled) == colours[:1]

    page.select_option("#layer", label="Rędzina")
    assert colours_at(page, *stripes) == [(0, 0, 0), (255, 255, 255), (0, 0, 0)]
    page.select_option("#layer", label="Ignorance")
    assert colours_at(page, *stripes) == [(128, 128, 128)] * 3

    titles = page.locator("#layer option").all_inner_texts()
    assert titles[-2:] == ["Samples as observed", "Samples when held out"]
    for title in titles:
        page.select_option("#layer", label=title)
        assert page.locator("#map h3:visible").all_inner_texts() == [title]
        assert page.locator("#map svg [data-layer]:visible").count() == 1
    page.check("#show-samples")
    assert page.locator("[data-overlay=show-samples]").is_visible()

    assert complaints == []
    assert [url for url in requests if not url.startswith("data:")] == [address]
