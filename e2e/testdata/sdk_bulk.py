"""Submits as many different jobs as its argument says, in one call, and prints the seconds that it took."""
import sys
import time

import sluice

count, began = int(sys.argv[1]), time.perf_counter()
ids = sluice.Client().submit_many(({"arguments": [str(n)]} for n in range(count)), {"script": "#!/bin/sh\n", "hold": True})["ids"]
print(time.perf_counter() - began)
assert len(set(ids)) == count
