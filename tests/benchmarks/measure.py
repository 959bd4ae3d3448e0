"""Runs a command, and prints its output, wall time and peak memory as JSON.

A child's peak memory starts at its parent's, so the parent has to be a small process like this one.
"""

import json
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    outcome = {"code": done.returncode, "stdout": done.stdout, "stderr": done.stderr}
    print(json.dumps(outcome | {"seconds": seconds, "gibibytes": peak / 2**30}))
