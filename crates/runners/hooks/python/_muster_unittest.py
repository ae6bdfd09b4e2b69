"""Listens to the result object of unittest's text runner, which Django's runner uses too."""

import os
import re
import sys
import unittest.loader
import unittest.runner

import _muster_probe as probe

_is_ours = _has_finished = False


def attach(main):
    # The program comes first when there is one, so that test modules load under the claim.
    main.TestProgram.__init__ = _claiming(main.TestProgram.__init__)
    runner = unittest.runner.TextTestRunner
    runner.run = _claiming(_listening(runner.run))
    loader = unittest.loader.TestLoader
    loader.loadTestsFromName = _surviving(loader.loadTestsFromName)


def _claiming(method):
    def claimed(*args, **kwargs):
        global _is_ours, _has_finished
        if not probe.claim("unittest"):
            return method(*args, **kwargs)
        _is_ours, _has_finished = True, False
        try:
            return method(*args, **kwargs)
        finally:
            _is_ours = False
            if not _has_finished:
                probe.emit("cut_short")
            probe.release()

    return claimed


def _surviving(load):
    """unittest itself survives only an ImportError in a module that was asked for by name."""

    def load_or_fail(self, name, module=None):
        try:
            return load(self, name, module)
        except Exception:
            if not _is_ours:
                raise
            return unittest.loader._make_failed_import_test(name, self.suiteClass)[0]

    return load_or_fail


def _listening(run):
    def listened(self, test):
        global _is_ours, _has_finished
        if not _is_ours:
            return run(self, test)
        # A runner that a test starts is not ours.
        _is_ours = False
        cases = list(_cases(test))
        if probe.ONLY_NAME:
            cases = [case for case in cases if probe.ONLY_NAME in case.id()]
            # An empty run would fail, and keep a later command of the line from running.
            test = unittest.TestSuite(cases or [unittest.FunctionTestCase(lambda: None)])
        make_result = self._makeResult
        self._makeResult = lambda: _Listener(cases).attach(make_result())
        self.failfast = False
        result = run(self, test)
        _has_finished = True
        return result

    return listened


def _cases(test):
    if isinstance(test, unittest.BaseTestSuite):
        for child in test:
            yield from _cases(child)
    elif isinstance(test, unittest.TestCase):
        yield test


def _why(error):
    try:
        return "{}: {}".format(error[0].__name__, error[1])
    except Exception:
        return "failed"


def _file_of(module):
    file = getattr(sys.modules.get(module), "__file__", None)
    return file and os.path.normpath(os.path.join(_START, file))


_START = os.getcwd()


class _Listener:
    def __init__(self, cases):
        self.waiting = {id(case): case for case in cases}
        self.outcomes = {}

    def attach(self, result):
        def before(name, listen):
            method = getattr(result, name)

            def both(*args, **kwargs):
                listen(*args, *kwargs.values())
                return method(*args, **kwargs)

            setattr(result, name, both)

        before("addSuccess", lambda test: self.note(test, "passed"))
        before("addSkip", lambda test, _: self.note(test, "skipped"))
        before("addExpectedFailure", lambda test, _: self.note(test, "skipped"))
        before("addUnexpectedSuccess", lambda test: self.note(test, "failed", "unexpected success"))
        for name in ("addFailure", "addError"):
            before(name, lambda test, error: self.note(test, "failed", _why(error)))
        before("addSubTest", self.note_subtest)
        before("stopTest", self.finish)
        return result

    def note_subtest(self, test, _, error):
        self.note(test, *(("failed", _why(error)) if error else ("passed",)))

    def note(self, test, outcome, message=""):
        kind = type(test).__name__
        if kind == "_ErrorHolder":
            self.note_fixture(test.description, outcome, message)
        elif kind == "_SubTest":
            self.outcomes.setdefault(id(test.test_case), (outcome, message))
        elif self.outcomes.get(id(test), ("",))[0] != "failed":
            self.outcomes[id(test)] = (outcome, message)

    def note_fixture(self, description, outcome, message):
        """A class's or a module's set-up decides for the tests that it kept from running."""
        match = re.match(r"setUp\w+ \((.+)\)", description)
        scope = match.group(1) + "." if match else None
        kept = [case for case in self.waiting.values() if scope and case.id().startswith(scope)]
        for case in kept:
            self.note(case, outcome, message)
            self.finish(case)
        if not kept and outcome == "failed":
            probe.emit_test(None, description, outcome, message)

    def finish(self, test):
        self.waiting.pop(id(test), None)
        outcome, message = self.outcomes.pop(id(test), (None, ""))
        kind = type(test)
        if outcome is None or kind.__name__ == "ModuleSkipped":
            return
        if kind.__name__ == "_FailedTest":
            name = test._testMethodName
            file = os.path.join(_START, *name.split(".")) + ".py"
            reason = message.strip().splitlines()[-1][:1000]
            probe.emit("unloaded", file=file if os.path.isfile(file) else name, message=reason)
        elif hasattr(test, "_dt_test"):
            doctest = test._dt_test
            probe.emit_test(doctest.filename, doctest.name, outcome, message, in_code=True)
        elif isinstance(test, unittest.FunctionTestCase):
            probe.emit_test(None, test.id(), outcome, message)
        else:
            name = test.id().replace(kind.__module__ + ".", "", 1).replace(".", "::", 1)
            probe.emit_test(_file_of(kind.__module__), name, outcome, message)
