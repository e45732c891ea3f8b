"""Run every benchmark in turn, each in a process of its own. `--quick` is passed on."""

import pkgutil
import subprocess
import sys
from pathlib import Path

HELPERS = {"__main__", "footage", "rig", "views"}

failed = []
for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
    if module.name not in HELPERS:
        print(f"\n## python -m benchmarks.{module.name}\n", flush=True)
        if subprocess.call([sys.executable, "-m", f"benchmarks.{module.name}", *sys.argv[1:]]):
            failed.append(module.name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
