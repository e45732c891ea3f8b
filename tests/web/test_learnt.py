"""Learnt walks on a person's page."""

from playwright.sync_api import expect

from gaitstream.gallery import people, silhouettes
from gaitstream.recognition.verdict import EnrolledWalk
from tests.support import made
from tests.web import rig


def test_they_are_marked_and_go_at_one_press(page, api, gallery):
    ada = made.enrolled(gallery, "Ada", 1)
    for take in (2, 3):
        silhouettes.add(gallery, EnrolledWalk(ada, made.walk(1, take), "door", learnt=True))
    rig.visit(page, api, "People")
    page.get_by_role("link", name="Ada").click()
    expect(page.get_by_text("Learnt", exact=True)).to_have_count(2)
    rig.press(page, "Remove them")
    rig.press(page.get_by_role("dialog"), "Remove learnt walks")
    expect(page.get_by_text("Learnt", exact=True)).to_have_count(0)
    expect(page.get_by_role("button", name="Remove them")).to_have_count(0)
    assert people.find(gallery, ada).walks == 2
