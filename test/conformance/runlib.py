"""What piglit-cl and cts-run have in common: choosing a device, running one
test in a process of its own, and keeping the results."""

import argparse
import collections
import concurrent.futures
import contextlib
import ctypes
import json
import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
import threading
import time

STATUSES = ("pass", "fail", "skip", "crash", "timeout")
BAD = ("fail", "crash", "timeout")

# A test's name, and a function of the environment that runs it and returns
# (result dictionary, output).
Test = collections.namedtuple("Test", "name run")
# code is the exit status, minus the signal's number, or None after a time-out.
Exit = collections.namedtuple("Exit", "code output seconds")
# rank is the device's index among those of its kind (cpu, gpu or accelerator).
Device = collections.namedtuple("Device", "index kind rank name version platform")

_children: set[int] = set()
_stopping = threading.Event()


def die(message):
    print(f"{os.path.basename(sys.argv[0])}: {message}", file=sys.stderr)
    sys.exit(2)


def _regex(text):
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(error)


def positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def add_options(parser, timeout):
    add = parser.add_argument
    add("--icd", metavar="LIB", help="the implementation's shared library, or a .icd file naming it")
    add("--device", default="0", help="a device's index, or part of its name (default: 0)")
    add("--only", type=_regex, metavar="REGEX", help="run only the tests whose name matches")
    add("--exclude", type=_regex, metavar="REGEX", help="leave out the tests whose name matches")
    add("--expect", metavar="FILE", help="tests that must pass, one a line; a skip of one is a failure")
    add("--json", metavar="FILE", help="write every result here")
    add("--logs", metavar="DIR", help="keep every test's output here")
    add("-j", "--jobs", type=positive, default=len(os.sched_getaffinity(0)), metavar="N",
        help="tests to run at once (default: one a core)")
    add("--timeout", type=positive, default=timeout, metavar="S", help=f"seconds a test (default: {timeout})")
    add("--stop-after", type=positive, metavar="S", help="start no test after this many seconds")
    add("--resume", action="store_true", help="keep the results already in the --json file and run the rest")
    add("--list", action="store_true", help="print the tests' names and run nothing")


def selected(args, name):
    return bool((not args.only or args.only.search(name))
                and not (args.exclude and args.exclude.search(name)))


def read_expected(args, known, in_scope=lambda name: True):
    """The names in the --expect file. One that is no test is an error: left
    alone it would weaken the list without anybody noticing."""
    if not args.expect:
        return set()
    try:
        with open(args.expect, encoding="utf-8") as file:
            names = {line.split("#")[0].strip() for line in file} - {""}
    except OSError as error:
        die(error)
    unknown = sorted(name for name in names - set(known) if in_scope(name))
    if unknown:
        die(f"{args.expect} names {len(unknown)} test(s) that do not exist, such as {unknown[0]}")
    return names


def _kill_group(pid):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


def execute(command, env, cwd, timeout):
    """Runs a command with an empty cache folder, so that neither its result
    nor its time depends on what ran before it."""
    with tempfile.TemporaryDirectory(prefix="cltest-") as scratch, tempfile.TemporaryFile() as log:
        env = dict(env, XDG_CACHE_HOME=scratch, TMPDIR=scratch)
        start = time.monotonic()
        child = subprocess.Popen(command, env=env, cwd=cwd, stdin=subprocess.DEVNULL,
                                 stdout=log, stderr=log, start_new_session=True)
        _children.add(child.pid)
        try:
            code = child.wait(0 if _stopping.is_set() else timeout)
        except subprocess.TimeoutExpired:
            code = None
        finally:
            if child.returncode is None:
                _kill_group(child.pid)
                child.wait()
            _children.discard(child.pid)
        seconds = time.monotonic() - start
        log.seek(0)
        return Exit(code, log.read().decode(errors="replace"), round(seconds, 2))


def describe_exit(code):
    return signal.strsignal(-code) if code < 0 else f"exit status {code}"


def _print_devices():
    """Prints the first platform's devices. Runs in a child process, because a
    broken implementation may crash or hang whoever loads it."""
    cl = ctypes.CDLL("libOpenCL.so.1")

    def text(query, handle, key):
        buffer = ctypes.create_string_buffer(4096)
        query(ctypes.c_void_p(handle), key, ctypes.c_size_t(len(buffer)), buffer, None)
        return buffer.value.decode(errors="replace")

    platform_name, device_type, device_name, device_version, all_types = 0x0902, 0x1000, 0x102B, 0x102F, 0xFFFFFFFF
    platform, devices, count = ctypes.c_void_p(), (ctypes.c_void_p * 64)(), ctypes.c_uint()
    if cl.clGetPlatformIDs(1, ctypes.byref(platform), None) == 0:
        cl.clGetDeviceIDs(platform, ctypes.c_uint64(all_types), len(devices), devices, ctypes.byref(count))
    seen: collections.Counter = collections.Counter()
    for index, device in enumerate(devices[:count.value]):
        bits = ctypes.c_uint64()
        cl.clGetDeviceInfo(ctypes.c_void_p(device), device_type, ctypes.c_size_t(8), ctypes.byref(bits), None)
        kind = "cpu" if bits.value & 2 else "gpu" if bits.value & 4 else "accelerator"
        print("device:", json.dumps([index, kind, seen[kind], text(cl.clGetDeviceInfo, device, device_name),
                                     text(cl.clGetDeviceInfo, device, device_version),
                                     text(cl.clGetPlatformInfo, platform.value, platform_name)]))
        seen[kind] += 1


@contextlib.contextmanager
def open_device(args):
    """Yields an environment in which the ICD loader sees --icd alone, and the
    chosen device. Without this check piglit would report a library that does
    not load as a run full of skips."""
    library = args.icd
    if not library:
        die("--icd is required")
    if not os.path.isfile(library):
        die(f"{library}: no such file")
    if library.endswith(".icd"):
        with open(library, encoding="utf-8") as file:
            library = file.read().strip()
    else:
        library = os.path.abspath(library)
    with tempfile.TemporaryDirectory(prefix="clvendors-") as vendors:
        with open(os.path.join(vendors, "tested.icd"), "w", encoding="utf-8") as file:
            file.write(library + "\n")
        env = dict(os.environ, OCL_ICD_VENDORS=vendors + "/")  # Khronos's loader needs the slash
        env.pop("OCL_ICD_FILENAMES", None)
        probe = execute([sys.executable, os.path.abspath(__file__)], env, vendors, 60)
        devices = [Device(*json.loads(row)) for row in re.findall(r"^device: (.*)$", probe.output, re.MULTILINE)]
        if not devices:
            die(f"{library} offers no OpenCL device\n{probe.output}".strip())
        if args.device.isdigit():
            matches = [d for d in devices if d.index == int(args.device)]
        else:
            matches = [d for d in devices if args.device.lower() in d.name.lower()]
        if len(matches) != 1:
            die(f"--device {args.device} must match exactly one of: "
                + ", ".join(f"{d.index} ({d.name})" for d in devices))
        print(f"{matches[0].platform}: {matches[0].name}: {matches[0].version}", flush=True)
        yield env, matches[0]


def run_all(args, tests, env, setup, expected):
    """Runs the tests and returns their results by name. setup says what the
    results were measured on; --resume refuses a file with another one."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    results, earlier_seconds = {}, 0
    if args.resume and not args.json:
        die("--resume needs --json")
    if args.resume and os.path.exists(args.json):
        with open(args.json, encoding="utf-8") as file:
            earlier = json.load(file)
        if earlier["setup"] != setup:
            die(f"{args.json} was measured on {earlier['setup']}, not on {setup}")
        results, earlier_seconds = earlier["tests"], earlier["seconds"]
    start = time.monotonic()

    def save():
        if args.json:
            seconds = round(earlier_seconds + time.monotonic() - start, 1)
            with open(args.json, "w", encoding="utf-8") as file:
                json.dump({"setup": setup, "seconds": seconds, "tests": results}, file, indent=1, sort_keys=True)
                file.write("\n")

    def run_one(test):
        if _stopping.is_set() or (args.stop_after and time.monotonic() - start > args.stop_after):
            return
        result, output = test.run(env)
        if _stopping.is_set():
            return
        if args.logs:
            path = os.path.join(args.logs, test.name + ".log")
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "w", encoding="utf-8") as file:
                file.write(output)
        results[test.name] = result

    try:
        save()
    except OSError as error:
        die(error)
    with concurrent.futures.ThreadPoolExecutor(args.jobs) as pool:
        try:
            list(pool.map(run_one, [test for test in tests if test.name not in results]))
        except KeyboardInterrupt:
            _stopping.set()
            for pid in list(_children):
                _kill_group(pid)
    save()

    verdicts = {}
    for test in tests:
        result = results.get(test.name)
        if result and result["status"] == "skip" and test.name in expected:
            result = dict(result, status="fail", why="skipped, but must pass: " + result.get("why", ""))
        if result:
            verdicts[test.name] = result
    for name, result in verdicts.items():
        if result["status"] in BAD:
            tolerated = " (not in the --expect list)" if args.expect and name not in expected else ""
            print(f"{result['status'].upper()} {name}{tolerated}: {result.get('why', '')}")
    print(f"wall time: {earlier_seconds + time.monotonic() - start:.1f} s, {args.jobs} at a time")
    return verdicts


def finish(args, tests, results, expected):
    """Prints the closing line and exits: 1 if a test that had to pass did not,
    3 if some were not run, else 0."""
    count = collections.Counter(result["status"] for result in results.values())
    failed = [name for name, result in results.items() if result["status"] in BAD]
    not_run = len(tests) - len(results)
    if not_run:
        print(f"INCOMPLETE: {not_run} of {len(tests)} tests were not run")
    print(f"{count['pass']} passed, {len(failed)} failed, {count['skip']} skipped")
    if any(name in expected or not args.expect for name in failed):
        sys.exit(1)
    sys.exit(3 if not_run else 0)


if __name__ == "__main__":
    _print_devices()
