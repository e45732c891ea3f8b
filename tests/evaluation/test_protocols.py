from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitstream.errors import InputError, SetupError
from gaitstream.evaluation.casia import BAG, COAT, ENROLLED, NORMAL, casia_a, casia_b
from gaitstream.evaluation.chosen import chosen_plan
from gaitstream.evaluation.datasets import Recording, find_data_set
from gaitstream.evaluation.kth import kth
from gaitstream.evaluation.protocols import condition_trials, open_set

VIEWS = [f"{angle:03d}" for angle in range(0, 181, 18)]
TAKES = ENROLLED + NORMAL + BAG + COAT


def listed(root, names):
    """Make an empty file for each name with an extension, else a folder, and list them."""
    for name in names:
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch() if path.suffix or path.name.startswith(".") else path.mkdir()
    return find_data_set(root)


def b_walks(people=("001", "002"), takes=TAKES, views=VIEWS):
    return [f"{person}/{take}/{view}" for person in people for take in takes for view in views]


def rows(plan):
    return {protocol.name: protocol for protocol in plan.protocols}


def names(recordings):
    return [str(recording) for recording in recordings]


@pytest.mark.parametrize(
    "pattern", ["{0}", "GaitDatasetB-silh/GaitDatasetB-silh/{0}", "silh/{0:.3}/{0}", "{0:.3}/{0}"]
)
def test_casia_b_however_it_was_unpacked(tmp_path, pattern):
    walks = b_walks(views=["090"])
    litter = ["readme.txt", "001.tar.gz", "__MACOSX/001/nm-01/090", ".DS_Store"]
    data = listed(tmp_path, [*map(pattern.format, walks), *litter])
    assert data.layout == "CASIA-B"
    assert sorted(names(data.recordings)) == sorted(walks)


def test_casia_a_with_its_own_folder_names(tmp_path):
    walks = [f"{p}/{v}_{n}" for p in ("fyc", "hy") for v in ("00", "45", "90") for n in "1234"]
    data = listed(tmp_path, [f"DatasetA/silhouettes/{walk}" for walk in walks])
    assert (data.layout, names(data.recordings)) == ("CASIA-A", walks)
    protocols = rows(casia_a(data.recordings))
    there, back = protocols["seen walking the other way"].trials
    assert names(there.gallery) == ["fyc/00_1", "fyc/00_3", "hy/00_1", "hy/00_3"]
    assert (there.gallery, there.probes) == (back.probes, back.gallery)
    splits = protocols["views mixed, 7:3"].trials
    assert {(len(split.gallery), len(split.probes)) for split in splits} == {(16, 8)}
    assert len({split.probes for split in splits}) == 10


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], "holds no walks"),
        (["001.tar.gz"], "Unpack them first"),
        (["ann-1.mp4"], "not laid out as <name>/<walk>"),
        (["ann/1.png"], "holds only images"),
        (["a/001/nm-01/090", "b/001/nm-01/090"], "are the same walk"),
    ],
)
def test_folders_that_are_no_data_set(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        listed(tmp_path, files)


def test_casia_b_protocols(tmp_path):
    side_only = b_walks(["075"], ENROLLED + NORMAL, ["090"])
    plan = casia_b(listed(tmp_path, b_walks() + side_only).recordings)
    protocols = rows(plan)
    (coat,) = protocols["coat"].trials
    assert names(coat.gallery) == b_walks(["001", "002", "075"], ENROLLED, ["090"])
    assert names(coat.probes) == b_walks(takes=COAT, views=["090"])
    assert len(protocols["coat, six walks enrolled"].trials[0].gallery) == 18
    assert len(protocols["normal, mean of 11 views"].trials) == 11
    assert len(protocols["18° off, views 054 to 126"].trials) == 8
    assert len(protocols["18° off, mean of 11 views"].trials) == 20
    # 075 has no walks at 072, so is not asked for there.
    (cell,) = plan.matrix["072"]["090"].trials
    assert names(cell.gallery) == b_walks(takes=ENROLLED, views=["072"])
    assert names(cell.probes) == b_walks(takes=NORMAL, views=["090"])
    for protocol in plan.protocols:
        assert all(set(trial.gallery).isdisjoint(trial.probes) for trial in protocol.trials)


def test_part_of_casia_b_gets_the_rows_that_it_can(tmp_path):
    data = listed(tmp_path, b_walks(takes=ENROLLED + NORMAL, views=["000", "036"]))
    plan = casia_b(data.recordings)
    assert [(row.name, row.published) for row in plan.protocols] == [
        ("normal", ""),
        ("normal, mean of 2 views", ""),
        ("normal, across views", ""),
        ("normal, across views, camera known", ""),
    ]
    assert plan.enrolled == "nm-01..04 at view 036"
    with pytest.raises(SetupError, match="--enroll"):
        casia_b([one for one in data.recordings if one.take in ENROLLED])


@pytest.mark.parametrize(
    ("enroll", "probe", "gallery", "probes"),
    [
        ([], [], ["d1-1", "d1-2"], ["coat", "d1-10"]),
        (["D1-[12]"], [], ["d1-1", "d1-2"], ["coat", "d1-10"]),
        (["d1-1", "coat.mp4"], ["d1-*"], ["coat", "d1-1"], ["d1-2", "d1-10"]),
        ([], ["coat"], ["d1-1", "d1-2", "d1-10"], ["coat"]),
    ],
)
def test_own_walks_are_chosen_by_name(tmp_path, enroll, probe, gallery, probes):
    walks = ["d1-10", "d1-2", "d1-1", "coat"]
    data = listed(tmp_path, [f"{who}/{walk}.mp4" for who in ("ann", "bo") for walk in walks])
    main = chosen_plan(data.recordings, enroll, probe).main
    assert [one.path.stem for one in main.gallery] == gallery * 2
    assert [one.path.stem for one in main.probes] == probes * 2


def test_kth_conditions_never_enrol_a_probe_or_learn_a_camera_from_its_walker(tmp_path):
    files = [f"{who}/d{d}-{n}.mp4" for who in range(10) for d in "134" for n in "1234"]
    data = listed(tmp_path, files)
    conditions = {row.name: row for row in kth(data.recordings).conditions}
    assert (data.layout, len(conditions)) == ("KTH", 13)
    assert {one.path.stem for one in conditions["indoors, two labels"].trials[0].probes} == {
        "d4-3",
        "d4-4",
    }
    first = conditions["indoors, camera known, two together"].trials[0].probes[0]
    assert (str(first), str(first.partner), len(first.passers)) == ("0/d4-1.mp4", "0/d4-2.mp4", 30)
    for row in conditions.values():
        sizes = condition_trials(row, 3)
        assert list(sizes) == [4, 5]
        for trial in sizes[4]:
            enrolled = {one.path for one in trial.gallery}
            for probe in trial.probes:
                assert enrolled.isdisjoint(one.path for one in (probe, probe.partner) if one)
                assert probe.person not in {one.person for one in probe.passers}


def test_names_that_nobody_shares_are_no_conditions(tmp_path):
    files = ["ann/a.mp4", "ann/b.mp4", "bo/c.mp4", "bo/d.mp4"]
    plan = chosen_plan(listed(tmp_path, files).recordings, [], [])
    assert list(rows(plan)) == ["all walks"]
    assert names(plan.main.probes) == ["ann/b.mp4", "bo/d.mp4"]


def test_someone_with_nothing_to_enrol_is_a_stranger(tmp_path):
    data = listed(tmp_path, ["ann/1.mp4", "ann/2.mp4", "visitor/1.mp4"])
    plan = chosen_plan(data.recordings, ["ann/1"], [])
    assert names(plan.main.probes) == ["ann/2.mp4"]
    assert names(open_set(plan, 20)[1][0].probes) == ["ann/2.mp4", "visitor/1.mp4"]


@pytest.mark.parametrize(
    ("enroll", "message"), [("x*", "matches no walk"), ("*", "No walk is left")]
)
def test_useless_patterns(tmp_path, enroll, message):
    with pytest.raises(SetupError, match=message):
        chosen_plan(listed(tmp_path, ["ann/1.mp4", "ann/2.mp4"]).recordings, [enroll], [])


@given(st.integers(2, 60), st.integers(1, 8))
def test_random_galleries_enrol_everyone_and_leave_strangers(people, galleries):
    walks = [Recording(str(n), name, Path(), "all") for n in range(people) for name in "ab"]
    sizes = open_set(chosen_plan(walks, [], []), galleries)
    assert {1, people // 2} <= set(sizes)
    for size, trials in sizes.items():
        drawn = Counter(walk.person for trial in trials for walk in trial.gallery)
        assert len(drawn) == people
        for trial in trials:
            assert len({walk.person for walk in trial.gallery}) == size < people
            assert {walk.name for walk in trial.probes} == {"b"}
            assert len(trial.probes) == people
