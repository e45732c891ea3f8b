import numpy as np
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from gaitstream.gait.packing import unpack_walk
from gaitstream.gait.walk import Cycle, Walk
from gaitstream.recognition.papers import guo, liang
from gaitstream.recognition.papers.elm import ELM, LCELM, LCPSOELM
from gaitstream.recognition.papers.gabor import GaborBank
from gaitstream.recognition.papers.matrices import ColumnNeighbour, TwoDPCA
from tests.support.needs import data_set
from tests.support.real_walks import casia_takes, casia_walks

METHODS = pytest.mark.parametrize("method", [liang, guo], ids=["golden-ratio", "gabor-elm"])


def walk(head, coat=0, seed=0):
    """A block of a body with a head so wide, and a coat so much wider, down to row 38."""
    widths = np.full(64, 8)
    widths[:9] = head
    widths[9:38] += coat
    body = np.abs(np.arange(64) - 31.5) < widths[:, None]
    noise = np.random.default_rng(seed).random((10, 64, 64)) < 0.01
    return Walk((Cycle(body ^ noise, 0, 1, 64, 0),), "left")


LABELS = np.arange(9) % 3
WALKS = [walk(3 + 2 * label, seed=seed) for seed, label in enumerate(LABELS)]


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(GaborBank(16, 64), TwoDPCA(), ColumnNeighbour()),
        make_pipeline(liang.GoldenRatioClassifier()),
        guo.gabor_elm(PCA(4), ELM(random_state=0)),
        guo.gabor_elm(classifier=LCELM(random_state=0)),
        guo.gabor_elm(classifier=LCPSOELM(particles=5, iterations=3, random_state=0)),
    ],
)
def test_estimators_work_in_scikit_learns_tools(estimator):
    geis, people = np.array([one.gei for one in WALKS]), np.array(["ann", "bo", "cy"])[LABELS]
    assert cross_val_score(clone(estimator), geis, people, cv=3).tolist() == [1, 1, 1]


def test_a_coat_is_left_out_where_it_misleads_the_whole_body():
    known, people, probe = [walk(4).gei, walk(6, coat=6).gei], ["ann", "bo"], [walk(4, coat=6).gei]
    whole = make_pipeline(GaborBank(16, 64), TwoDPCA(), ColumnNeighbour())
    assert whole.fit(known, people).predict(probe).tolist() == ["bo"]
    assert liang.GoldenRatioClassifier().fit(known, people).predict(probe).tolist() == ["ann"]


@METHODS
@pytest.mark.parametrize("enrolled", [2, 9])
def test_ranker_survives_export(method, enrolled):
    labels = LABELS[:enrolled]
    people = labels.max() + 1
    ranker = method.fit(WALKS[:enrolled], labels)
    probes = [walk(3 + 2 * label, seed=99) for label in range(people)]
    scores = ranker.scores(probes)
    assert scores.argmax(axis=1).tolist() == list(range(people))
    arrays = ranker.export()
    assert np.array_equal(method.load(arrays, people).scores(probes), scores)
    assert ranker.scores(probes[:1]) == pytest.approx(scores[:1], abs=1e-3)

    with pytest.raises(ValueError, match="the model"):
        method.load(arrays, people + 1)
    for name, array in arrays.items():
        missing = {key: value for key, value in arrays.items() if key != name}
        for bad in (missing, {**arrays, name: array[None]}, {**arrays, name: array * np.nan}):
            with pytest.raises(ValueError, match="the model"):
                method.load(bad, people)


@METHODS
def test_identical_walks_fit_the_same_way_twice(method):
    first, second = (method.fit([WALKS[0]] * 3, np.array([0, 1, 1])) for _ in range(2))
    assert np.isfinite(first.scores(WALKS)).all()
    assert np.array_equal(first.scores(WALKS), second.scores(WALKS))


@pytest.fixture(scope="module")
def casia():
    """Return the images and people of some side-view walks of CASIA-B's first 73 people."""
    first = [path.stem for path in sorted(data_set("casia-b").glob("*.npz"))[:73]]
    side = [name for name in casia_takes("casia-b") if name.endswith("/090")]
    takes = {name[:5]: casia_walks("casia-b", name) for name in side}
    found = [
        (take, person, unpack_walk(packed).gei)
        for person in first
        for take, walks in takes.items()
        for packed in walks.get(person, ())
    ]

    def pick(*takes):
        _, people, geis = zip(*(one for one in found if one[0] in takes), strict=True)
        return np.array(geis), np.array(people)

    return pick


def test_swarm_beats_random_parameters_on_held_out_real_walks(casia):
    geis, people = casia("nm-01", "nm-02", "nm-03", "nm-04")
    features = guo.gabor_elm()[:-1].fit(geis, people)
    probes, truth = casia("nm-05", "nm-06")
    known, unseen = features.transform(geis), features.transform(probes)

    def accuracy(classifier):
        return classifier.fit(known, people).score(unseen, truth)

    best_random = max(accuracy(LCELM(8, random_state=seed)) for seed in range(20))
    assert accuracy(LCPSOELM(8, random_state=0)) > best_random + 0.1
    assert accuracy(LCPSOELM(25, random_state=0)) > 0.95


def test_golden_ratio_on_real_bags_and_coats(casia):
    classifier = liang.GoldenRatioClassifier().fit(*casia(*(f"nm-0{n}" for n in range(1, 7))))
    assert classifier.score(*casia("bg-01", "bg-02")) > 0.82
    assert classifier.score(*casia("cl-01", "cl-02")) > 0.75
