#!/usr/bin/env python3
"""record.py BINARY: records users.js, built with a source map, into the folder of BINARY's format version.

A released version's folder must stay as it is. Needs Node and zstd. Of the log, only what follows the program's start
is kept, without the runtime's source text. The program is made to live in /app, and the libraries in /usr/lib.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADER = "// built\n// from src/users.js\n"
KEPT_FROM_START = ("v8-version,", "shared-library,", "profiler,")


def build(project: Path) -> None:
    source = (HERE / "users.js").read_text()
    mappings = ";" * HEADER.count("\n") + "AAAA" + ";AACA" * (source.count("\n") - 1)
    source_map = {"version": 3, "sources": ["../src/users.js"], "names": [], "mappings": mappings}
    for name, text in {
        "src/users.js": source,
        "dist/app.js": f"{HEADER}{source}//# sourceMappingURL=app.js.map\n",
        "dist/app.js.map": json.dumps(source_map),
    }.items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(text)


def trimmed(log: str) -> str:
    lines = log.splitlines(keepends=True)
    start = next(index for index, line in enumerate(lines) if " /app/dist/app.js:" in line)
    kept = [line for line in lines[:start] if line.startswith(KEPT_FROM_START)] + lines[start:]
    is_foreign_text = re.compile(r"script-source,\d+,(?!/app/)|code-creation,RegExp|map-details|.*v8scope-hook")
    return "".join(line for line in kept if not is_foreign_text.match(line))


def record(binary: Path, project: Path) -> None:
    build(project)
    subprocess.run([binary, "record", "--output", "out", "--", "node", "dist/app.js"], cwd=project, check=True)
    manifest = (project / "out/v8scope.jsonl").read_text()
    header, entries = manifest.split("\n", 1)
    stored = HERE / str(json.loads(header)["version"])
    stored.mkdir()
    log_path = next((project / "out").glob("*.log"))
    log = log_path.read_text()
    libraries = re.findall(r"^shared-library,(/[^,]+)", log, re.MULTILINE)

    def moved(text: str) -> str:
        for library in libraries:
            text = text.replace(library, f"/usr/lib/{Path(library).name}")
        return text.replace(str(project), "/app")

    (stored / "v8scope.jsonl").write_text(json.dumps(json.loads(header) | {"deno_dir": None}) + "\n" + moved(entries))
    compress = ["zstd", "-19", "-q", "-o", f"{stored / log_path.name}.zst"]
    subprocess.run(compress, input=trimmed(moved(log)).encode(), check=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(sys.argv[1]).resolve(), Path(scratch).resolve())
