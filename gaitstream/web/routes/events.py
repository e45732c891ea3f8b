"""Events as they happen, by server-sent events."""

from collections.abc import AsyncIterable
from contextlib import suppress
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Depends, Header
from fastapi.sse import EventSourceResponse, ServerSentEvent

from gaitstream.bus.connection import BUS_ERRORS
from gaitstream.bus.subscriber import Subscription, latest_position
from gaitstream.web.routes.common import OpenBus, Stop

router = APIRouter(tags=["live"])


def _start(
    bus: OpenBus,
    last_event_id: Annotated[
        str | None,
        Header(pattern=r"^[0-9]{1,19}-[0-9]{1,19}$", description="Resume after this `id:`."),
    ] = None,
) -> str:
    """Fix the place before the answer begins, so that nothing after its headers is missed.

    An id beyond the end is from a Redis that has been replaced. Waiting for it would lose events.
    """
    return latest_position(bus, last_event_id or "+")


@router.get("/events", response_class=EventSourceResponse)
async def follow_events(
    bus: OpenBus, start: Annotated[str, Depends(_start)], stop: Stop
) -> AsyncIterable[ServerSentEvent]:
    """Each event's CloudEvents JSON, from now on. The stream ends if Redis goes: connect again."""
    subscription = Subscription(bus, after=start)
    own_thread = CapacityLimiter(1)  # Many listeners must not use up the other routes' threads.
    yield ServerSentEvent(id=start)  # Lets a client resume even if it has had no event yet.
    with suppress(*BUS_ERRORS):
        while not stop.is_set():
            for position, event in await to_thread.run_sync(subscription.read, limiter=own_thread):
                yield ServerSentEvent(id=position, raw_data=event.model_dump_json())
