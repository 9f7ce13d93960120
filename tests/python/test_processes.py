"""Threads, signals and forks. A scene that cannot finish takes the place of a clock."""

ENDLESS = """
import os, signal, threading, time
from pathlib import Path
import strew

def fill(side):
    return {"layers": [{"name": "dots", "zone": {"rect": [0, 0, side, side]}, "fill": True, "spacing": 1}]}

# A million slots that all fail, a million times each.
endless = strew.Scene({"layers": [{"name": "dots", "zone": {"rect": [0, 0, 1, 1]}, "count": 10**6, "spacing": 0.1,
                                   "attempts": 10**6}]})
"""


def test_another_thread_runs_during_a_call_and_its_ctrl_c_stops_it(script):
    output = script(
        ENDLESS
        + """
def interrupt():
    start = time.process_time()
    while time.process_time() < start + 0.3:  # Only the call spends any.
        time.sleep(0.02)
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
for call in (lambda: strew.run(endless), lambda: strew.run(endless, "out"), lambda: strew.batch(endless, range(9))):
    threading.Thread(target=interrupt).start()
    try:
        call()
    except KeyboardInterrupt:
        print("stopped")
print(len(strew.run(fill(10))) > 40, Path("out").exists())
"""
    )
    assert output.split() == ["stopped"] * 3 + ["True", "False"]


def test_children_forked_between_and_during_the_parents_calls_place_on_threads_of_their_own(script):
    script(
        ENDLESS
        + """
scene = strew.Scene(fill(250))
digest = strew.run(scene).manifest["digest"]

def fork_and_place():
    if (child := os.fork()) == 0:
        same = strew.run(scene).manifest["digest"] == digest
        threaded = len(os.listdir("/proc/self/task")) > 1 or len(os.sched_getaffinity(0)) == 1
        os._exit(0 if same and threaded else 1 + same)
    assert os.waitpid(child, 0)[1] == 0

for _ in range(5):
    assert strew.run(scene).manifest["digest"] == digest
    fork_and_place()

digests, done = set(), threading.Event()
def keep_placing():
    while not done.is_set():
        digests.add(strew.run(scene).manifest["digest"])
threads = [threading.Thread(target=keep_placing, daemon=True) for _ in range(2)]
for thread in threads:
    thread.start()
for _ in range(5):
    fork_and_place()
done.set()
for thread in threads:
    thread.join()
assert digests == {digest}
"""
    )
