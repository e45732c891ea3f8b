"""Changing who is enrolled. The commands and the HTTP API both come through here.

An enrolment does its slow work first (reading, fitting, advising) and then saves everything in
one transaction, so one that fails or is interrupted changes nothing.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from gaitstream.enrolment import models
from gaitstream.enrolment.rejudging import follow_up
from gaitstream.gait.walk import Walk
from gaitstream.gallery import (
    audit,
    history,
    learnt,
    merging,
    people,
    removals,
    revisions,
    silhouettes,
    walks,
)
from gaitstream.gallery.erasure import erase_expired
from gaitstream.gallery.names import clean_name, name_key
from gaitstream.gallery.people import Person
from gaitstream.gallery.store import ConflictError, Gallery
from gaitstream.recognition.advice import Advice, advise
from gaitstream.recognition.fitting import fit_sorted
from gaitstream.recognition.sorting import sort_walks
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.settings.root import Settings
from gaitstream.text import count


@dataclass(frozen=True, slots=True, eq=False)
class Offer:
    """A walk that someone asks to enrol under a name."""

    name: str
    walk: Walk
    camera: str = ""
    source: str | None = None
    """The file or folder that it came from."""
    recording: str | None = None
    """The fingerprint of that."""
    track: str | None = None
    """The track of the events that it came from."""


@dataclass(frozen=True)
class Terms:
    """What people agreed to. A bad note or date is refused here, before the slow work."""

    consent: str | None = None
    expires_on: date | None = None

    def __post_init__(self) -> None:
        people.clean_consent(self.consent)
        people.check_expiry(self.expires_on)

    def differ_from(self, person: Person) -> bool:
        """Say whether a note or a date is given that is not the one that `person` has."""
        note = people.clean_consent(self.consent)
        return note not in (None, person.consent) or self.expires_on not in (
            None,
            person.expires_on,
        )


NO_TERMS = Terms()


@dataclass(frozen=True)
class Added:
    person: Person
    walks: int
    new: bool
    """The person was not enrolled before."""


@dataclass(frozen=True)
class Taken:
    """A walk that was refused because it is someone else's."""

    walk_id: int
    person_id: str
    person: str


@dataclass
class Enrolment:
    """What came of an enrolment."""

    added: list[Added] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    """Why each unusable input was left out, or what was wrong with a damaged one."""
    damaged: list[str] = field(default_factory=list)
    """Those lines of `refused` that are about a file of which a part was read."""
    taken: list[Taken] = field(default_factory=list)
    used: dict[str, int] = field(default_factory=dict)
    """How many walks were added from each file or folder."""
    notes: list[str] = field(default_factory=list)
    """Whose consent note and expiry date were left as they were."""
    repeated: list[str] = field(default_factory=list)
    """Walks that their person already had."""
    skipped: list[str] = field(default_factory=list)
    """In an import of a folder: people who were erased and walks that were removed."""
    advice: list[Advice] = field(default_factory=list)
    warning: str | None = None
    """Why the workers do not have the new model yet."""


def enrol(
    gallery: Gallery,
    settings: Settings,
    offers: Iterable[Offer],
    terms: Terms = NO_TERMS,
    *,
    person_id: str | None = None,
    on_fit: Callable[[], object] = lambda: None,
    before_saving: Callable[[], object] = lambda: None,
) -> Enrolment:
    """Add walks, refit and publish. `terms` go to those who were not enrolled before.

    With `person_id`, all the walks are that person's, whatever their name has become.
    `before_saving` may raise, to call the enrolment off.
    """
    result = Enrolment()
    with gallery.lock():
        erase_expired(gallery)
        names = people.names(gallery)
        if person_id is not None:
            name = people.find(gallery, person_id).name
            offers = [replace(offer, name=name) for offer in offers]
        fresh, concerned = _sort_out(gallery, offers, names, result)
        counts = Counter(walk.person_id for walk in fresh.values())
        if fresh:
            on_fit()
            given = {silhouettes.digest(offer.walk) for offer in fresh}
            copies = {walks.with_digest(gallery, digest) for digest in given}  # Learnt ones.
            stored = (one for one in silhouettes.load_all(gallery) if one.walk_id not in copies)
            sorting = sort_walks([*stored, *fresh.values()])
            recogniser = fit_sorted(sorting, settings.recognition)
            result.advice = unchecked(gallery, advise(sorting, list(counts), names))
        before_saving()
        with gallery.transaction():
            result.added = _save(gallery, fresh, counts, names, terms)
            removals.synchronise(gallery)
        result.used = dict(Counter(offer.source for offer in fresh if offer.source))
        result.notes = [
            f"The consent note and expiry date of {person.name} were left as they were."
            for person in people.everyone(gallery)
            if person.id in concerned and terms.differ_from(person)
        ]
        if fresh:
            try:
                models.cache(gallery, settings, recogniser)
                _, result.warning = follow_up(gallery, settings, next(iter(fresh)).track)
            except KeyboardInterrupt:  # Too late to undo, so the user has to hear that.
                result.warning = "The change is saved, but the workers may not have it yet."
    return result


def enrol_recent(
    gallery: Gallery,
    settings: Settings,
    name: str,
    tracks: Sequence[str],
    terms: Terms = NO_TERMS,
    person_id: str | None = None,
) -> Enrolment:
    """Enrol walks from the history, while their silhouettes are still kept."""
    recent = [
        silhouettes.load_recent(gallery, history.full_track(gallery, track)) for track in tracks
    ]
    if not all(walk.alone for walk in recent):
        raise ConflictError("Someone else was in view during that walk. Choose a lone one.")
    offers = [Offer(name, one.walk, one.camera, track=one.track) for one in recent]
    return enrol(gallery, settings, offers, terms, person_id=person_id)


def namesake(gallery: Gallery, name: str) -> Person | None:
    """Return whom an enrolment under this name would add to."""
    person_id = people.id_of(gallery, name)
    return None if person_id is None else people.find(gallery, person_id)


def remove_walk(gallery: Gallery, settings: Settings, walk_id: int) -> str | None:
    """Remove a walk and refit. Return a warning if the workers could not be told."""
    walks.remove(gallery, walk_id)
    return _refit(gallery, settings)


def move_walk(gallery: Gallery, settings: Settings, walk_id: int, who: str) -> str | None:
    """Give a walk to someone else and refit. Returns as `remove_walk`."""
    with gallery.lock():
        walks.move(gallery, walk_id, people.find(gallery, who).id)
    return _refit(gallery, settings)


def unlearn(gallery: Gallery, settings: Settings, person_id: str) -> str | None:
    """Remove a person's learnt walks, pause their learning and refit. Returns as `remove_walk`."""
    with gallery.lock(), gallery.transaction():
        learnt.remove(gallery, person_id)
        learnt.pause(gallery, person_id)
    return _refit(gallery, settings)


def merge(gallery: Gallery, settings: Settings, person_id: str, into_id: str) -> str | None:
    """Make two people one and refit. Returns as `remove_walk`."""
    merging.merge(gallery, person_id, into_id)
    return _refit(gallery, settings)


def _refit(gallery: Gallery, settings: Settings) -> str | None:
    models.current_model(gallery, settings)
    return follow_up(gallery, settings)[1]


def rename(gallery: Gallery, settings: Settings, person_id: str, name: str) -> str | None:
    """Change a name, with no refit. Return a warning if the workers could not be told."""
    people.rename(gallery, person_id, name)
    return models.publish(gallery, settings)


def advice_for(gallery: Gallery, person_ids: Sequence[str] | None = None) -> list[Advice]:
    """Say how the enrolment of these people, or of everyone, could be better."""
    with gallery.lock():
        erase_expired(gallery)
        names, enrolled = people.names(gallery), list(silhouettes.load_all(gallery))
    asked = list(names) if person_ids is None else [one for one in person_ids if one in names]
    return advise(sort_walks(enrolled), asked, names)


def unchecked(gallery: Gallery, advice: Iterable[Advice]) -> list[Advice]:
    """Leave out doubts about walks that a person has said are right."""
    checked = walks.checked(gallery)
    return [one for one in advice if one.walk_id not in checked]


def _sort_out(
    gallery: Gallery, offers: Iterable[Offer], names: dict[str, str], result: Enrolment
) -> tuple[dict[Offer, EnrolledWalk], set[str]]:
    """Return the offers that are new, and the ids of their people and of repeats' people.

    Adds new people to `names`, and what was seen before to `result`.
    """
    ids = {name_key(name): person_id for person_id, name in names.items()}
    owners = walks.owners(gallery)
    first_id = walks.next_id(gallery)
    fresh: dict[Offer, EnrolledWalk] = {}
    concerned = set()
    digests = {offer: silhouettes.digest(offer.walk) for offer in offers}
    claims = Counter(digest for digest, _ in {(d, name_key(o.name)) for o, d in digests.items()})
    for offer, digest in digests.items():
        name = clean_name(offer.name)
        person_id = ids.setdefault(name_key(name), people.new_id())
        label = offer.source or f"The walk at {offer.camera}"
        owner = owners.get(digest)
        if owner is None and claims[digest] > 1:
            result.refused.append(f"{label}: the same walk is also given under another name.")
            continue
        if owner is None:
            owners[digest] = person_id
            names.setdefault(person_id, name)
            fresh[offer] = EnrolledWalk(person_id, offer.walk, offer.camera, first_id + len(fresh))
        elif owner == person_id:
            result.repeated.append(f"{label}: {names[owner]} already has this walk.")
        else:
            walk_id = walks.with_digest(gallery, digest) or 0
            result.taken.append(Taken(walk_id, owner, names[owner]))
            result.refused.append(
                f"{label}: this walk is already enrolled as {names[owner]}. If that is wrong, use "
                f"`gaitstream people move-walk {walk_id} NAME` or `gaitstream people merge`."
            )
            continue
        concerned.add(person_id)
    return fresh, concerned


def _save(
    gallery: Gallery,
    fresh: Mapping[Offer, EnrolledWalk],
    counts: Mapping[str, int],
    names: Mapping[str, str],
    terms: Terms,
) -> list[Added]:
    known = people.names(gallery)
    for person_id, number in counts.items():
        if person_id not in known:
            people.add(gallery, person_id, names[person_id])
            if terms.consent:
                people.set_consent(gallery, person_id, terms.consent)
            if terms.expires_on:
                people.set_expiry(gallery, person_id, terms.expires_on)
        audit.log(gallery, "enrol", person_id, count(number, "walk"))
    for offer, walk in fresh.items():
        silhouettes.add(gallery, walk, offer.source, offer.track, offer.recording)
        if offer.track:
            revisions.confirm(gallery, offer.track, walk.person_id)
    if fresh:
        gallery.advance()
    return [Added(people.find(gallery, who), n, who not in known) for who, n in counts.items()]
