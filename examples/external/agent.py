#!/usr/bin/env python3
"""An autoscaler in another process: it keeps the load on each VM near a target.

Tirasim sends a line of JSON for each decision and waits for a line in return.
"""

import json
import math
import sys


def main() -> None:
    for line in sys.stdin:
        message = json.loads(line)
        if "setup" in message:  # only on the first line
            setup = message["setup"]
            load_per_vm = setup["params"].get("load_per_vm", 2500)
        # An agent that learns also finds the last "action" and its "reward" in the message.
        measured = message["measurements"]
        wanted = setup["masters"] + math.ceil(measured["next_load"] / load_per_vm)
        wanted = max(setup["min_vms"], min(wanted, setup["max_vms"]))
        change = wanted - int(measured["number_of_VMs"])
        kind = "add_VMs" if change > 0 else "remove_VMs" if change < 0 else "no_op"
        print(json.dumps({"action": [kind, abs(change)]}), flush=True)


if __name__ == "__main__":
    main()
