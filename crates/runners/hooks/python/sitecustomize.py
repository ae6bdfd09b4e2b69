"""Python imports this at start, since its folder is on PYTHONPATH. It must parse on any version."""

import os
import sys


def _start():
    here = os.path.dirname(os.path.abspath(__file__))
    try:
        if sys.version_info >= (3, 6):
            import _muster_probe

            _muster_probe.install()
    finally:
        sys.path[:] = [entry for entry in sys.path if entry != here]
        # Gives way to the installation's own sitecustomize, which this one hid.
        ours = sys.modules.pop("sitecustomize")
        try:
            import sitecustomize  # noqa: F401
        except ImportError:
            sys.modules["sitecustomize"] = ours


_start()
