"""The chaos benchmark's trials, in small."""

import pytest

from tests.support import chaos


@pytest.fixture(scope="module")
def undisturbed():
    return chaos.measure(chaos.WALKERS, chaos.one_server, workers=1)


@pytest.mark.parametrize(
    ("arrange", "options"),
    [(chaos.one_server, {"kills": 2, "restarts": 1}), (chaos.cluster_restart, {})],
    ids=["one server", "cluster"],
)
def test_nothing_is_lost_doubled_or_changed(undisturbed, arrange, options):
    result = chaos.measure(100, arrange, workers=2, **options)
    assert (result.lost, result.doubled, result.changed(undisturbed)) == (0, 0, 0)
    assert "Traceback" not in result.log


def test_work_goes_on_through_a_sentinel_failover(undisturbed):
    result = chaos.measure(100, chaos.sentinel_failover, workers=1)
    # Replication is asynchronous, so the master's very last writes may die with it.
    assert result.lost + result.doubled <= 2
    assert result.changed(undisturbed) == 0
    assert "has Redis again" in result.log
