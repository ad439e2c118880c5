"""Run a command, with its output in printed.txt; print its seconds and peak bytes.

A child of the large harness would inherit its peak.
"""

import os
import sys
import time

printed = [(os.POSIX_SPAWN_OPEN, 1, "printed.txt", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=printed), 0)
print(time.perf_counter() - start, 1024 * usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
