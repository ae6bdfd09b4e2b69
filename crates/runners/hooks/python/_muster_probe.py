"""Attaches to pytest or unittest when one is imported, and writes events for Muster to read."""

import os
import sys
from _muster_settings import ADDED, CHECKOUT, EVENTS, ONLY_FILE, ONLY_NAME, OTHERS, SCRATCH

# Taken now, because tests replace them with mocks.
_write = os.write
_INNER = "MUSTER_INNER_RUN"
_HERE = os.path.dirname(os.path.abspath(__file__))

_is_running = False
_was_redirected = False
_events = _encode = None


def install():
    _redirect_editable_installs()
    if _INNER not in os.environ:
        sys.meta_path.insert(0, _Watcher())


def claim(runner):
    """Whether this is the outermost runner. If so, what it starts gets the plain environment."""
    global _is_running, _events, _encode
    if _is_running:
        return False
    import json

    try:
        _events = _events or os.open(EVENTS, os.O_WRONLY | os.O_APPEND)
    except OSError:
        return False
    _is_running, _encode = True, json.JSONEncoder(ensure_ascii=False).encode
    sys.meta_path[:] = [finder for finder in sys.meta_path if not isinstance(finder, _Watcher)]
    for name, added in ADDED.items():
        _set(name, os.environ.get(name, "").replace(added, "").strip())
    if _was_redirected:
        # Workers and other children need the same redirection.
        os.environ[_INNER] = "1"
    for name in ["PATH"] if _was_redirected else ["PATH", "PYTHONPATH"]:
        entries = os.environ.get(name, "").split(os.pathsep)
        _set(name, os.pathsep.join(entry for entry in entries if not _is_in(entry, SCRATCH)))
    emit("start", runner=runner)
    return True


def release():
    global _is_running
    _is_running = False
    foreign = _foreign_module() or _foreign_install()
    if foreign:
        emit("foreign", path=foreign)
    emit("end")


def emit(kind, **fields):
    try:
        _write(_events, (_encode(dict(fields, kind=kind)) + "\n").encode("utf-8", "replace"))
    except OSError:
        pass


def emit_test(file, name, outcome, message="", **more):
    emit("test", file=file, name=name[:1000], outcome=outcome, message=message[:1000], **more)


def _set(name, value):
    if value:
        os.environ[name] = value
    else:
        os.environ.pop(name, None)


class _Watcher:
    """Runs one of our modules right after the module that it attaches to."""

    def __init__(self):
        self.waiting = {"_pytest.config": "_muster_pytest", "unittest.main": "_muster_unittest"}

    def find_spec(self, name, path=None, target=None):
        ours = self.waiting.pop(name, None)
        if ours is None:
            return None
        from importlib.machinery import PathFinder, SourceFileLoader

        spec = PathFinder.find_spec(name, path)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        load = spec.loader.exec_module

        def exec_module(module):
            del spec.loader.exec_module
            load(module)
            hook = type(sys)(ours)
            PathFinder.find_spec(ours, [_HERE]).loader.exec_module(hook)
            hook.attach(module)

        spec.loader.exec_module = exec_module
        return spec


def _is_in(path, folder):
    return (path + os.sep).startswith(folder + os.sep)


def _own_copy(path):
    """Where our checkout has `path`, if that is source code of another checkout."""
    real = os.path.realpath(path)
    if "-packages" in real or _is_in(real, SCRATCH):
        return None
    holder = max((root for root in OTHERS + [CHECKOUT] if _is_in(real, root)), key=len, default=None)
    if holder in (None, CHECKOUT):
        return None
    for prefix in map(os.path.realpath, (sys.prefix, sys.base_prefix)):
        if len(prefix) > len(holder) and _is_in(real, prefix):
            return None
    return CHECKOUT + real[len(holder) :]


def _redirect(path):
    global _was_redirected
    own = _own_copy(path) if os.path.isabs(path) else None
    _was_redirected = _was_redirected or own is not None
    return own or path


def _redirect_editable_installs():
    if not OTHERS:
        return
    sys.path[:] = map(_redirect, sys.path)
    for name, module in list(sys.modules.items()):
        # How setuptools installs a project that has no src folder.
        if name.startswith("__editable__"):
            mapping = getattr(module, "MAPPING", {})
            mapping.update({package: _redirect(path) for package, path in mapping.items()})
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = map(_redirect, paths)


def _loaded_files():
    for module in list(sys.modules.values()):
        try:
            # Plain attribute access would wake lazy modules.
            file = object.__getattribute__(module, "__dict__").get("__file__")
        except AttributeError:
            continue
        if isinstance(file, str):
            yield file


def _foreign_module():
    suspects = (file for file in _loaded_files() if file.startswith(tuple(OTHERS)))
    return next(filter(_own_copy, suspects), None)


def _foreign_install():
    """The other checkout of which `pip install` made a copy that the tests then imported."""
    import glob
    import json
    from urllib.parse import unquote, urlparse

    for site in (entry for entry in sys.path if OTHERS and str(entry).endswith("-packages")):
        for origin in glob.glob(os.path.join(glob.escape(site), "*.dist-info", "direct_url.json")):
            try:
                with open(origin, encoding="utf-8") as text:
                    source = json.load(text)
                folder = unquote(urlparse(source["url"]).path)
                if source["dir_info"].get("editable") or not _own_copy(folder):
                    continue
                with open(os.path.join(os.path.dirname(origin), "RECORD"), encoding="utf-8") as rows:
                    copies = {os.path.join(site, row.split(",")[0]) for row in rows}
            except (OSError, ValueError, KeyError):
                continue
            if not copies.isdisjoint(_loaded_files()):
                return folder
    return None
