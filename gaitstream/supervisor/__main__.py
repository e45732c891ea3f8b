"""The entry point of `run`'s children."""

import sys

from gaitstream.collector import spare_the_start

if __name__ == "__main__":
    spare_the_start()
    from gaitstream.supervisor.child import main

    sys.exit(main())
