"""Pages through the queue, and follows a job's output and events while the test restarts the controller."""
from pathlib import Path

import sluice

cluster = sluice.Client()
held = cluster.submit_many([{}] * 5, {"script": "#!/bin/sh\n", "hold": True}, key="five")["ids"]
assert cluster.submit_many([{}] * 5, {"script": "#!/bin/sh\n", "hold": True}, key="five")["ids"] == held
assert [job["id"] for job in cluster.jobs(limit=2)] == held
try:
    cluster.wait(held[0], timeout=1)
    raise AssertionError("a held job ended")
except TimeoutError:
    pass

events = cluster.events(names=["talker"])
assert next(events)["type"] == "ready"
id = cluster.submit({"script": Path("talker").read_text(), "name": "talker", "work_dir": str(Path.cwd())})["id"]
for piece in cluster.output(id, follow=True):
    print(piece.decode(), end="")
    Path("following").touch()
for event in events:
    if event["type"] == "reset" or "finished" in event["changes"]:
        break
print(cluster.wait(id)["state"])
