"""Run a command, and print its seconds, peak bytes and exit status.

A child's peak memory starts from its parent's, so the parent has to be as small as this one.
"""

import os
import sys
from time import perf_counter

if __name__ == "__main__":
    silent = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    began = perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=silent), 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(perf_counter() - began, peak, os.waitstatus_to_exitcode(status))
