import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from gaitstream.recognition.papers.gabor import GaborBank
from gaitstream.recognition.papers.lda import LDA
from gaitstream.recognition.papers.matrices import ColumnNeighbour, TwoDPCA


def responses(picture):
    """Shape (scale, direction, row, column), at every pixel."""
    return GaborBank(*picture.shape).fit_transform([picture]).reshape(5, 8, *picture.shape)


def test_gabor_response_to_one_pixel_is_the_kernels_envelope():
    picture = np.zeros((33, 33))
    picture[16, 16] = 1
    found = responses(picture)
    # k / s is 1/4 at the finest scale, and its square halves at each further one.
    assert found[:, 3, 16, 16] == pytest.approx([1 / 16, 1 / 32, 1 / 64, 1 / 128, 1 / 256])
    assert found[0, 5, 16, 20] == pytest.approx(np.exp(-0.5) / 16, rel=1e-5)


@pytest.mark.parametrize(("scale", "direction"), [(0, 0), (1, 3), (2, 4), (4, 7)])
def test_gabor_matches_opencv(scale, direction):
    picture = np.random.default_rng(0).random((30, 24))
    k = np.pi / 2 / 2 ** (scale / 2)
    sigma = 2 * np.pi / k
    shape = ((61, 61), sigma, np.pi * direction / 8, 2 * np.pi / k, 1)
    even, odd = (
        cv2.filter2D(picture, -1, cv2.getGaborKernel(*shape, phase), borderType=cv2.BORDER_CONSTANT)
        for phase in (0, np.pi / 2)
    )
    expected = np.hypot(even, odd) / sigma**2
    assert responses(picture)[scale, direction] == pytest.approx(expected, abs=1e-5)


def test_gabor_samples_the_middle_of_each_cell():
    picture = np.random.default_rng(0).random((33, 30))
    sampled = GaborBank().fit_transform([picture])
    assert sampled.size == 4400
    assert sampled.ravel() == pytest.approx(responses(picture)[..., 1::3, 1::3].ravel(), abs=1e-5)


@pytest.mark.parametrize("pictures", [np.zeros((2, 8)), np.zeros((2, 8, 9)), [[[np.nan]]]])
def test_gabor_refuses_other_pictures(pictures):
    with pytest.raises(ValueError, match=r"shape|NaN"):
        GaborBank().fit(np.zeros((1, 8, 8))).transform(pictures)


def test_2dpca_by_hand():
    # A - M is +-[[2, 2], [1, -1]], so the covariance is [[5, 3], [3, 5]]: eigenvalues 8 and 2.
    stack = [[[3, 3], [2, 0]], [[-1, -1], [0, 2]]]
    assert TwoDPCA().fit(stack).explained_variance_ == pytest.approx([8, 2])
    projected = TwoDPCA(1).fit_transform(stack)
    assert np.abs(projected).ravel() == pytest.approx(np.array([6, 2, 2, 2]) / np.sqrt(2))


def test_neighbour_sums_the_columns_distances():
    # Over the whole matrix "ann" is nearer, at 7.07 against 8. Column by column it is 5 + 5.
    known = [[[3, 3], [4, 4]], [[8, 0], [0, 0]], [[9, 9], [9, 9]]]
    neighbour = ColumnNeighbour().fit(known, ["ann", "bo", "bo"])
    assert neighbour.distances(np.zeros((1, 2, 2)))[0] == pytest.approx([10, 8])
    assert neighbour.predict(np.zeros((1, 2, 2))).tolist() == ["bo"]


def test_lda_by_hand():
    # The scatter is diag(2, 0.5) and the means differ by (4, 4): the axis is along (2, 8).
    cross = np.array([[2, 0], [-2, 0], [0, 1], [0, -1]])
    samples, classes = np.r_[cross, cross + 4], [0] * 4 + [1] * 4
    (axis,) = LDA(shrinkage=0).fit(samples, classes).components_
    assert axis[1] / axis[0] == pytest.approx(4)
    # Shrinkage adds the mean variance, 1.25, to both.
    (axis,) = LDA(shrinkage=1).fit(samples, classes).components_
    assert axis[1] / axis[0] == pytest.approx(3.25 / 1.75)


@given(st.integers(0, 1000), st.integers(2, 5))
def test_lda_without_shrinkage_is_scikit_learns(seed, classes):
    rng = np.random.default_rng(seed)
    labels = np.arange(60) % classes
    samples = rng.normal(size=(60, 6)) + rng.normal(size=(classes, 6))[labels]
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit_transform(samples, labels)
    ours = LDA(shrinkage=0).fit_transform(samples, labels)
    assert np.abs(ours) == pytest.approx(np.abs(theirs - theirs.mean(axis=0)), abs=1e-3)
