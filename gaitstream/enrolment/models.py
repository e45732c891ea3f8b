"""The model of a gallery: fitted once, cached beside the gallery, and published to the workers."""

import json
import logging
from hashlib import sha256

from gaitstream.bus.connection import BUS_ERRORS, Bus, connect_if_any
from gaitstream.bus.models import (
    AnotherSiteError,
    NamedModel,
    decode_model,
    encode_model,
    model_version,
    publish_model,
    published_gallery,
    published_version,
    recipe_of,
)
from gaitstream.bus.snapshot import is_delivering, snapshot
from gaitstream.drafts import replacing
from gaitstream.errors import SetupError
from gaitstream.gallery import cameras, people, silhouettes, walks
from gaitstream.gallery.erasure import erase_expired
from gaitstream.gallery.store import Gallery
from gaitstream.recognition.fitting import fit_recogniser
from gaitstream.recognition.recogniser import Recogniser
from gaitstream.settings.root import Settings

log = logging.getLogger(__name__)

EMPTY_GALLERY = "The gallery is empty. Enrol someone with `gaitstream enroll NAME WALK...`."


def current_model(gallery: Gallery, settings: Settings) -> NamedModel:
    """Return the model of the people enrolled now, fitting it unless it is cached."""
    erase_expired(gallery)
    if model := _from_cache(gallery, settings):
        return model
    with gallery.lock():
        if model := _from_cache(gallery, settings):  # Whoever held the lock may have fitted it.
            return model
        recogniser = fit_recogniser(list(silhouettes.load_all(gallery)), settings.recognition)
        cache(gallery, settings, recogniser)
        return _named(gallery, settings, recogniser)


def cache(gallery: Gallery, settings: Settings, recogniser: Recogniser) -> None:
    """Store the recogniser of the gallery's present walks. The caller holds the lock."""
    # With ids for names, a rename neither spoils the file nor leaves the old name in it.
    ids = {person_id: person_id for person_id in people.names(gallery)}
    content = encode_model(NamedModel(gallery.id, 0, ids, recogniser))
    try:
        with replacing(gallery.model_path, gallery.draft_path) as draft:
            draft.write_bytes(fingerprint(gallery, settings) + content)
    except OSError as error:
        log.warning("Cannot cache the model in %s: %s.", gallery.path.parent, error.strerror)


def ensure_published(gallery: Gallery, settings: Settings, bus: Bus) -> None:
    """Give the workers the current model. Costs one round trip when they already have it."""
    recipe = recipe_of(settings.recognition)
    if published_version(bus) == model_version(gallery.id, gallery.generation, recipe):
        return
    held_id, held_generation = published_gallery(bus) or (None, 0)
    if held_id == gallery.id and held_generation > gallery.generation:
        raise SetupError(
            f"Redis at {bus.address} has a later model than {gallery.path}, which must be an old "
            f"copy. To go back to it all the same, run `gaitstream restore {gallery.path}`."
        )
    publish_model(bus, current_model(gallery, settings), gallery.former_id)
    if not bus.private:  # An erasure has to reach it, whichever server is used meanwhile.
        gallery.remember(redis_address=bus.address)
    gallery.remember(redis_prefix=bus.settings.prefix)


def refuse_another_site(gallery: Gallery, bus: Bus) -> None:
    """Raise if the keys in Redis are another gallery's. One that was never used is no site."""
    held = None if bus.private else published_gallery(bus)
    if held and held[0] not in (gallery.id, gallery.former_id) and gallery.generation:
        raise AnotherSiteError(bus)


def publish(gallery: Gallery, settings: Settings) -> str | None:
    """Publish after a change, if there is a Redis. Return a warning if it could not be done."""
    try:
        if bus := connect_if_any(settings):
            with bus:
                return publish_to(gallery, settings, bus)
    except (SetupError, *BUS_ERRORS) as error:
        return f"The change is saved, but the workers do not have it yet. {error}"
    return None


def publish_to(gallery: Gallery, settings: Settings, bus: Bus) -> str | None:
    """Publish, unless the running service would fit another model. Then return a warning."""
    recipe = gallery.recall("recipe")
    if recipe not in (None, recipe_of(settings.recognition)) and is_delivering(snapshot(bus)):
        return (
            "The change is saved. The running service has other recognition settings, "
            "so it fits a model of its own and uses that when it is ready."
        )
    ensure_published(gallery, settings, bus)
    return None


def _named(gallery: Gallery, settings: Settings, recogniser: Recogniser) -> NamedModel:
    recipe = recipe_of(settings.recognition)
    names, statistics = people.names(gallery), cameras.statistics(gallery)
    return NamedModel(gallery.id, gallery.generation, names, recogniser, recipe, statistics)


def fingerprint(gallery: Gallery, settings: Settings) -> bytes:
    """Return a fingerprint of everything that a fit depends on."""
    owners = [list(walks.owners(gallery, learnt=learnt).items()) for learnt in (False, True)]
    inputs = [recipe_of(settings.recognition), owners]
    return sha256(json.dumps(inputs).encode()).digest()


def _from_cache(gallery: Gallery, settings: Settings) -> NamedModel | None:
    with gallery.transaction(write=False):
        wanted = fingerprint(gallery, settings)
        try:
            with gallery.model_path.open("rb") as file:
                if file.read(len(wanted)) == wanted:
                    return _named(gallery, settings, decode_model(file.read()).recogniser)
        except (OSError, ValueError) as error:
            log.debug("No cached model: %s", error)
    return None
