"""The demo's walkers, and the clips that it makes of them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gaitstream.synthetic.body import BAG, COAT, PLAIN, Outfit, Person
from gaitstream.synthetic.scene import Colour, Passage, Scene

SEED = 0
NAMES = ("walker-a", "walker-b", "walker-c", "walker-d")
ENROLLED_WALKS = 4
"""Two in each direction, as `enroll` advises."""
VISITS: tuple[tuple[str | None, str, Outfit], ...] = (
    ("walker-a", "as enrolled", PLAIN),
    ("walker-b", "in a coat", COAT),
    ("walker-c", "with a bag", BAG),
    (None, "never enrolled", PLAIN),
    ("walker-d", "as enrolled", PLAIN),
)
TOPS: tuple[Colour, ...] = ((120, 70, 40), (50, 50, 150), (60, 105, 55), (110, 60, 105))
"""They change from walk to walk, since colour plays no part in who someone is."""
SIZE = (480, 270)
LIVE_GAP_S = 3.0
"""Between walkers in the looping footage, and time for a camera to learn its background."""


@dataclass(frozen=True)
class Clip:
    path: Path
    """Relative to the footage's folder."""
    name: str | None
    """Who is in it; None for the stranger."""
    note: str
    passage: Passage

    @property
    def scene(self) -> Scene:
        return Scene((self.passage,), SIZE)


def clips() -> tuple[list[Clip], list[Clip]]:
    """Return the clips to enrol from, laid out as `<name>/<walk>`, and the clips to identify."""
    rng = np.random.default_rng(SEED)
    people = {name: Person.random(rng) for name in (*NAMES, None)}

    def passage(name: str | None, outfit: Outfit, number: int) -> Passage:
        top = TOPS[number % len(TOPS)]
        return Passage(people[name].varied(rng), outfit, rightwards=number % 2 == 0, top=top)

    enrolling = [
        Clip(Path("people", name, f"{number}.mp4"), name, "", passage(name, PLAIN, number))
        for name in NAMES
        for number in range(1, ENROLLED_WALKS + 1)
    ]
    visiting = [
        Clip(Path(f"visit-{number}.mp4"), name, note, passage(name, outfit, number))
        for number, (name, note, outfit) in enumerate(VISITS, 1)
    ]
    return enrolling, visiting


def one_after_another(visiting: list[Clip]) -> Scene:
    """Return all the visits as one scene, for a live camera to loop."""
    passages, start_s = [], LIVE_GAP_S
    for clip in visiting:
        passages.append(replace(clip.passage, start_s=start_s))
        start_s = clip.scene.leaves_s(passages[-1]) + LIVE_GAP_S
    return Scene(tuple(passages), SIZE)
