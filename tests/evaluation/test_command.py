"""The command on generated walkers. This checks the bookkeeping, and is no evidence of accuracy."""

import json
import shutil

import cv2
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from gaitstream.synthetic.body import Person, silhouettes
from tests.support.command import ended, gaitstream
from tests.support.needs import program

ODD_NAME = "<img src=x> [bold]$Zoë$ :smile:"
PEOPLE = ("ann", "bo", ODD_NAME)


def write_walk(folder, person, rng, view_deg=90):
    folder.mkdir(parents=True)
    masks = silhouettes(person.varied(rng), seconds=2.6, view_deg=view_deg, height_px=72)
    for number, mask in enumerate(masks):
        rows = np.flatnonzero(mask.any(axis=1))
        cut = cv2.resize(mask[rows[0] : rows[-1] + 1, 7:-7], (64, 64))
        cv2.imencode(".png", cut)[1].tofile(folder / f"{number}.png")


@pytest.fixture(scope="module")
def walks(tmp_path_factory):
    """Three people with three walks each, one blank walk, and one of bo's filed under ann."""
    root = tmp_path_factory.mktemp("walks")
    rng = np.random.default_rng(3)
    people = {name: Person.random(rng) for name in PEOPLE}
    for name, person in people.items():
        for walk in ("first-1", "first-2", "later-1"):
            write_walk(root / name / walk, person, rng)
    write_walk(root / "ann" / "later-2", people["bo"], rng)
    (root / ODD_NAME / "later-2").mkdir()
    cv2.imencode(".png", np.zeros((64, 64), np.uint8))[1].tofile(root / ODD_NAME / "later-2/1.png")
    return root


def test_own_walks_give_what_enroll_and_identify_give(walks, tmp_path, home):
    output = gaitstream("evaluate", walks, "--enroll", "first-*", "--json", cwd=tmp_path)
    report = json.loads(output.stdout)
    assert report == json.loads((tmp_path / "gaitstream-report/report.json").read_text())
    assert not list(home.iterdir())
    (result,) = report["results"]
    (later,) = result["protocols"]
    assert (later["name"], later["unusable"]) == ("later", 1)
    assert (later["rank1"]["count"], later["rank1"]["total"]) == (3, 5)
    assert list(report["unusable"]) == [f"{ODD_NAME}/later-2"]
    assert [(miss["walk"], miss["first_candidate"]) for miss in result["misses"]] == [
        ("ann/later-2", "bo")
    ]
    assert result["cmc"]["later"][-1] == 80
    assert [size["people"] for size in result["open_set"]] == [1, 2]

    shutil.copytree(walks, tmp_path / "first", ignore=shutil.ignore_patterns("later-*"))
    gaitstream("enroll", "--from", tmp_path / "first")
    events = ended(gaitstream("identify", "--json", *walks.glob("*/later-*")).stdout)
    named = [
        (event["person"], event["input"].split("/")[-2]) for event in events if event["person"]
    ]
    assert later["named"]["count"] == sum(said == truth for said, truth in named)
    assert later["wrong_names"]["count"] == sum(said != truth for said, truth in named)


def test_tables_and_page(walks, tmp_path):
    shutil.copytree(walks, tmp_path / "walks")
    (tmp_path / "walks/bo/later-2.mp4").write_text("not a video")
    methods = ["--method", "combined", "--method", "golden-ratio"]
    output = gaitstream("evaluate", "walks", "--probe", "later-*", *methods, cwd=tmp_path, status=1)
    assert "bo/later-2.mp4" in output.stderr
    assert "Everyone enrolled: golden-ratio" in output.stdout
    assert "50.0 (" in output.stdout
    assert f"{ODD_NAME}/later-2" in output.stdout

    page_url = (tmp_path / "gaitstream-report/report.html").as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800})
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(page_url)
        assert requests == [page_url]
        assert page.locator("svg").count() == 6
        assert page.locator("img").count() == 0
        assert page.get_by_text(f"{ODD_NAME}/later-2", exact=True).count() == 1
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_casia_b_layout(tmp_path):
    rng = np.random.default_rng(3)
    for number in ("001", "002"):
        person = Person.random(rng)
        for take in ("nm-01", "nm-02", "nm-05"):
            for view in ("072", "090"):
                write_walk(tmp_path / "b" / number / take / view, person, rng, int(view))
    (tmp_path / "b/002/nm-06/090").mkdir(parents=True)  # The publisher's set has such walks.
    output = gaitstream("evaluate", "b", "--json", "--galleries", 0, cwd=tmp_path)
    report = json.loads(output.stdout)
    assert (report["layout"], report["form"]) == ("CASIA-B", "pre-cut silhouettes, 64x64")
    matrix = report["results"][0]["matrix"]
    assert matrix["072"]["072"]["rank1"]["percent"] == 100
    assert matrix["090"]["090"]["rank1"]["percent"] == 66.667
    assert set(matrix["072"]) == set(matrix["090"]) == {"072", "090"}
    error = gaitstream("evaluate", "b", "--view", "018", cwd=tmp_path, status=2).stderr
    assert error == "gaitstream: There is no view 18. The folder has 072, 090.\n"


def test_nothing_usable_is_a_report_of_misses(tmp_path):
    for name in ("ann/1", "ann/2", "bo/1", "bo/2"):
        (tmp_path / "walks" / name).mkdir(parents=True)
    report = json.loads(gaitstream("evaluate", "walks", "--json", cwd=tmp_path).stdout)
    assert report["results"][0]["protocols"][0]["rank1"]["percent"] == 0
    assert len(report["unusable"]) == 4


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [(["absent"], 1, "Cannot read the folder absent"), ([".", "--out", "file/x"], 2, "--out")],
)
def test_mistakes_get_one_line_and_no_report(tmp_path, arguments, status, message):
    (tmp_path / "file").touch()
    (line,) = gaitstream("evaluate", *arguments, cwd=tmp_path, status=status).stderr.splitlines()
    assert message in line
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
