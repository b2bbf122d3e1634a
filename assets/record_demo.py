#!/usr/bin/env python3
"""record_demo.py NODE NODE14: records demo/shop.js into the files that the binary embeds.

The shop runs three times alike: for its profile and pauses, for its maps and memory, and for V8's counters.
NODE is Node 22 or later. Node 14 is the last that prints runtime call statistics. Needs zstd and binutils.
The runtime's own source text is removed, and the program is made to live in /app.
"""

import bisect
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

DEMO = Path(__file__).resolve().parent / "demo"
HOME = "/app"
DAYS = "120"
# A longer string on the heap, or one of several lines, is the runtime's source or one of its messages.
LONGEST_STRING = 60


def without_runtime_source(log: str) -> Iterator[str]:
    has_ticks = "\ntick," in log
    own_scripts = set(re.findall(rf"^script-source,(\d+),{HOME}", log, re.MULTILINE))
    for line in log.splitlines():
        fields = line.split(",")
        if fields[0] == "code-source-info":
            if has_ticks and fields[2] in own_scripts:
                yield line
        elif fields[0] == "script-source" and fields[1] not in own_scripts:
            yield ",".join(fields[:3]) + ","
        elif fields[0] == "shared-library":
            yield ",".join([fields[0], Path(fields[1]).name, *fields[2:]])
        elif fields[:2] == ["code-creation", "RegExp"]:
            yield ",".join(fields[:6]) + ",(pattern)"
        elif fields[0] not in ("new", "delete"):
            yield line


def functions_in(library: str, start: int) -> list[tuple[int, int, str]]:
    """The address, size and short name of each function, for a library whose first byte is at `start`."""

    def output(*command: str) -> str:
        return subprocess.run([*command, library], check=True, capture_output=True, text=True).stdout

    offset, address = re.findall(r"LOAD +(\w+) +(\w+) .* R E ", output("readelf", "-lW"))[0]
    shift = start + int(offset, 16) - int(address, 16)
    symbols = re.findall(r"^(\w+) (\w+) [tTwW] (.*)", output("nm", "--demangle", "--print-size"), re.MULTILINE)
    return sorted((int(at, 16) + shift, int(size, 16), name) for at, size, name in symbols)


def short_name(symbol: str) -> str:
    name = symbol.replace("(anonymous namespace)::", "")
    while (plainer := re.sub(r"<[^<>]*>", "", name)) != name:
        name = plainer
    return name.split("(")[0].split()[-1]


def with_native_names(log: str) -> str:
    """Logs the native functions that ticks fell in, since the demo must work without the binary."""
    counters = {int(pc, 16) for pc in re.findall(r"^tick,(\w+),", log, re.MULTILINE)}
    records = set()
    for library, first, last in re.findall(r"^shared-library,(/[^,]*node[^,/]*),(\w+),(\w+)", log, re.MULTILINE):
        functions = functions_in(library, int(first, 16))
        for pc in (pc for pc in counters if int(first, 16) <= pc < int(last, 16)):
            address, size, symbol = functions[bisect.bisect(functions, (pc + 1,)) - 1]
            if address <= pc < address + size and not symbol.startswith("Builtins_"):
                records.add(f"code-creation,CPP,0,0,{address:#x},{size},{short_name(symbol)}\n")
    version, rest = log.split("\n", 1)
    return f"{version}\n{''.join(sorted(records))}{rest}"


def scrubbed_snapshot(text: str, private: list[str]) -> str:
    own_source = (DEMO / "shop.js").read_text()
    snapshot = json.loads(text)
    strings, fields = snapshot["strings"], snapshot["snapshot"]["meta"]["node_fields"]
    types = snapshot["snapshot"]["meta"]["node_types"][0]
    nodes = snapshot["nodes"]
    patterns = {nodes[at + 1] for at in range(0, len(nodes), len(fields)) if types[nodes[at]] == "regexp"}
    # Node builds paths piece by piece.
    pieces = {f"/{part}" for path in private for part in Path(path).parts}
    for index, string in enumerate(strings):
        is_edge_name = " / part of key " in string
        is_text = string != own_source and (len(string) > LONGEST_STRING or "\n" in string or index in patterns)
        if (is_text and not is_edge_name) or string in pieces or any(path in string for path in private):
            strings[index] = f"(text {index})"
    return json.dumps(snapshot, separators=(",", ":"))


def store(name: str, text: str) -> None:
    target = DEMO / f"{name}.zst"
    subprocess.run(["zstd", "-q", "-f", "-19", "-o", target], input=text.encode(), check=True)
    target.chmod(0o644)


def record(node: str, node14: str, folder: Path) -> None:
    script = shutil.copy(DEMO / "shop.js", folder)

    def run(program: str, flags: str, *arguments: str) -> str:
        command = [program, *flags.split(), script, *arguments]
        return subprocess.run(command, cwd=folder, env={}, check=True, capture_output=True, text=True).stdout

    def read(name: str) -> str:
        return (folder / name).read_text().replace(str(folder), HOME)

    to_file = "--no-logfile-per-isolate --logfile=v8.log"
    profiling = "--prof --prof-sampling-interval=300 --log-source-code --no-short-builtin-calls --trace-gc"
    store("run1-pauses.txt", run(node, f"{profiling} --no-turbo-inlining --no-maglev {to_file}", DAYS))
    store("run1-profile.log", "\n".join(without_runtime_source(with_native_names(read("v8.log")))) + "\n")
    maps = "--log-maps --log-ic --log-deopt --log-code --log-source-code --no-maglev"
    memory = "--expose-gc --trace-gc-object-stats --heap-snapshot-string-limit=100000"
    store("run2-gc.txt", run(node, f"{maps} {memory} {to_file}", DAYS, "run2"))
    store("run2-maps.log", "\n".join(without_runtime_source(read("v8.log"))) + "\n")
    store("run3-calls.txt", run(node14, "--runtime-call-stats", DAYS))
    private = [str(Path(node).resolve().parents[1]), *re.findall(r"^/[^/]+/", str(folder))]
    for name in ("run2-before.heapsnapshot", "run2-after.heapsnapshot"):
        store(name, scrubbed_snapshot(read(name), private))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        record(sys.argv[1], sys.argv[2], Path(scratch).resolve())
