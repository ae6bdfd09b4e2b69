"""A pytest plugin. Under xdist it sits in the controller alone, which hears every worker."""

import os

import _muster_probe as probe


def attach(module):
    get_config = module.get_config

    def get_probed_config(*args, **kwargs):
        config = get_config(*args, **kwargs)
        if probe.claim("pytest"):
            config.pluginmanager.register(_plugin(config, module.hookimpl), "muster")
        return config

    module.get_config = get_probed_config


def _why(report):
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash:
        return crash.message
    lines = str(report.longrepr or "").splitlines()
    errors = [line[1:].strip() for line in lines if line.startswith("E  ")]
    return "\n".join(errors[-4:] or lines[-4:])


def _plugin(config, hookimpl):
    # Bound now: a test may have replaced the file system by the time that it is reported.
    join, normpath = os.path.join, os.path.normpath
    running = {}

    def file_of(report):
        root = getattr(config, "rootpath", None) or config.rootdir
        return normpath(join(str(root), report.nodeid.partition("::")[0]))

    class Plugin:
        has_met_planted = False

        @hookimpl(hookwrapper=True)
        def pytest_load_initial_conftests(self):
            error = ((yield).excinfo or [None, None])[1]
            if hasattr(error, "path"):
                cause = getattr(error, "cause", None) or error.excinfo[1]
                message = "{}: {}".format(type(cause).__name__, cause)
                probe.emit("unloaded", file=str(error.path), message=message[:1000])

        @hookimpl(hookwrapper=True)
        def pytest_cmdline_main(self):
            if config.option.maxfail and hasattr(config, "invocation_params"):
                # xdist's workers parse the arguments again.
                args = list(config.invocation_params.args)
                args.insert((args + ["--"]).index("--"), "--maxfail=0")
                object.__setattr__(config.invocation_params, "args", tuple(args))
            config.option.maxfail = 0
            config.option.continue_on_collection_errors = True
            if probe.ONLY_NAME and hasattr(config.option, "numprocesses"):
                config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []
            yield
            probe.release()

        @hookimpl(hookwrapper=True)
        def pytest_make_collect_report(self, collector):
            path = str(getattr(collector, "path", None) or collector.fspath)
            is_module = type(collector).__name__ in ("Module", "DoctestModule", "DoctestTextfile")
            if probe.ONLY_FILE and is_module and os.path.realpath(path) != probe.ONLY_FILE:
                collector.collect = list
            yield

        @hookimpl(trylast=True)
        def pytest_collection_modifyitems(self, items):
            if probe.ONLY_NAME:
                items[:] = [item for item in items if probe.ONLY_NAME in item.name]
                self.has_met_planted = bool(items)

        def pytest_collectreport(self, report):
            if report.failed:
                probe.emit("unloaded", file=file_of(report), message=_why(report)[:1000])

        def pytest_runtest_logreport(self, report):
            key = (report.nodeid, id(getattr(report, "node", None)))
            if report.when == "setup":
                running.pop(key, None)
            outcome, message = running.get(key, (None, ""))
            is_subtest = hasattr(report, "context")
            if outcome != "failed" and report.failed:
                outcome, message = "failed", _why(report)
            elif outcome != "failed" and not is_subtest:
                if report.skipped or (report.passed and report.when == "call"):
                    outcome = report.outcome
            running[key] = (outcome, message)
            # A crashed worker's test has a phase of its own, and no teardown.
            if report.when not in ("setup", "call") and running.pop(key)[0]:
                self.finish(report, outcome, message)

        def finish(self, report, outcome, message):
            name = report.nodeid.partition("::")[2].replace("::()", "")
            defined_in, line, title = report.location
            is_here = isinstance(line, int) and line >= 0 and report.nodeid.startswith(defined_in)
            probe.emit_test(
                file_of(report),
                name,
                outcome,
                message,
                line=line + 1 if is_here else None,
                family=name.partition("[")[0] if "[" in name else None,
                in_code=title.startswith("[doctest]"),
            )

        def pytest_keyboard_interrupt(self):
            # `pytest.exit` comes here too, with any exit code.
            probe.emit("cut_short")

        def pytest_sessionfinish(self, session):
            # The planted test may belong to a later command of the same line.
            if probe.ONLY_NAME and not self.has_met_planted:
                session.exitstatus = 0

    return Plugin()
