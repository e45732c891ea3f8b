"""Print a line for each finished walk. Restarted, it goes on from where it stopped."""

from gaitstream.client import Subscriber

with Subscriber("door-log") as events:
    for event in events:
        if event.type == "gaitstream.walk.ended":
            walk = event.data
            print(f"{walk.ended_at:%F %T}", walk.camera, walk.person or "unknown", flush=True)
