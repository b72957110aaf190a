"""Stand by beside the web server: send mail, do the upkeep, and start workers when jobs wait.

Python never unloads a library, and seldom gives memory back. So a worker lives only while there are
jobs, and this process ends too once its upkeep has needed the numerics. The server then starts
another, which takes over what the chores remember.
"""

import os
import signal
import subprocess
import sys
import time

from civiq.web.server import WORK, worker_count
from studies import scratch
from studies.jobs import chores, worker

LOOK_EVERY_SECONDS = 0.25


def stand_by(server: str, parent: int) -> None:
    """Work until the process `parent` has gone, or until a fresh process would be much smaller.

    `server` is a name that only the dispatchers of this one server share.
    """
    memory = scratch.folder() / f"upkeep-{server}"
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    is_successor = chores.take_over(memory)
    loops = [worker.start_sending_mail(), worker.start_upkeep(at_once=not is_successor)]
    running: list[subprocess.Popen[bytes]] = []
    try:
        while os.getppid() == parent:
            running = [process for process in running if process.poll() is None]
            for _ in range(min(worker.wanted(), worker_count()) - len(running)):
                running.append(subprocess.Popen([*WORK, "--until-idle"]))
            if "pandas" in sys.modules and not running and worker.stop_between_rounds(loops):
                chores.hand_over(memory)
                return
            time.sleep(LOOK_EVERY_SECONDS)
    finally:
        for process in running:
            process.terminate()
            process.wait()
