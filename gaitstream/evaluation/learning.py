"""Simulate `recognition.learn` over months: `python -m gaitstream.evaluation.learning [SEED...]`.

The walkers are generated. That shows whether learning drifts, and is no evidence of accuracy.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence

from gaitstream.gait.walk import Walk
from gaitstream.recognition.fitting import fit_recogniser
from gaitstream.recognition.learning import allowance, spare
from gaitstream.recognition.recogniser import Recogniser
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.settings.recognition import RecognitionSettings
from gaitstream.synthetic.office import CAMERA, Office, Passage

STAFF, VISITORS = 6, 6
MONTHS, MONTH_DAYS = 3, 30
SEEDS = (1, 2, 3, 4)

Tally = Counter[str]


def simulate(office: Office, days: int) -> Iterator[tuple[Tally, Tally]]:
    """Yield each day's counts, without learning and with it. The model is refitted each night."""
    labelled, settings = office.enrolment(), RecognitionSettings()
    fixed = learning = fit_recogniser(labelled, settings)
    held: dict[str, list[Walk]] = {person_id: [] for person_id in fixed.people}
    for _ in range(days):
        passages = office.next_day()
        without, tally = _tally(fixed, passages), _tally(learning, passages)
        for one in passages:
            if person_id := learning.worth_learning(one.walk):
                tally.update(learnt=1, learnt_wrong=person_id != one.person_id)
                (own := held[person_id]).append(one.walk)
                if len(own) > allowance(len(held)):
                    del own[spare(own)]
        learnt = [EnrolledWalk(who, one, CAMERA, learnt=True) for who in held for one in held[who]]
        learning = fit_recogniser(labelled + learnt, settings)
        yield without, tally


def _tally(recogniser: Recogniser, passages: Sequence[Passage]) -> Tally:
    tally = Tally()
    verdicts = recogniser.judge([one.walk for one in passages])
    for one, verdict in zip(passages, verdicts, strict=True):
        tally["staff" if one.person_id else "look_alike" if one.look_alike else "visitors"] += 1
        if verdict.person_id:
            wrong = "look_alike_wrong" if one.look_alike else "wrong"
            tally["named" if verdict.person_id == one.person_id else wrong] += 1
    return tally


def _line(label: str, tally: Tally) -> str:
    return (
        f"{label}: {tally['named'] / tally['staff']:.0%} of {tally['staff']} named; wrong names "
        f"{tally['wrong']} of {tally['staff'] + tally['visitors']}, and for the look-alike "
        f"{tally['look_alike_wrong']} of {tally['look_alike']}; {tally['learnt']} learnt, "
        f"{tally['learnt_wrong']} wrongly"
    )


def main(seeds: Sequence[int]) -> None:
    totals = [[Tally() for _ in range(MONTHS)] for _ in range(2)]
    print("Generated walkers: no evidence of accuracy.")
    for seed in seeds:
        days = list(simulate(Office(STAFF, VISITORS, seed), MONTHS * MONTH_DAYS))
        for name, each_day in zip(("off", "on"), zip(*days, strict=True), strict=True):
            print(_line(f"office {seed}, learn {name}", sum(each_day, Tally())), flush=True)
        for day, tallies in enumerate(days):
            for months, tally in zip(totals, tallies, strict=True):
                months[day // MONTH_DAYS] += tally
    for name, months in zip(("off", "on"), totals, strict=True):
        for month, tally in enumerate(months, 1):
            print(_line(f"learn {name}, month {month}", tally))


if __name__ == "__main__":
    main([int(seed) for seed in sys.argv[1:]] or SEEDS)
