"""Checks what the shared libraries in a build folder export.

The version scripts come from the text of the headers. Here the compiler is asked instead: of the
names that the object files define, those that the public headers let a program use must be
exported under the public version, and no others.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PRIVATE = "CQLPP_PRIVATE"
ASIO_STATE = r"boost::asio::(?!execution::)"  # The variables of that namespace are empty tags.


def symbols(*arguments):
    """Yields the kind, the demangled name and the version of each defined symbol."""
    command = ["nm", "--defined-only", "--extern-only", "--demangle", *arguments]
    for line in subprocess.check_output(command, text=True).splitlines():
        if found := re.fullmatch(r"[0-9a-f]+ ([^A]) (.*?)(?:@@(.*))?", line):
            yield found.groups()


def namespaces():
    found = {"cql", "cql::detail"}
    for header in (ROOT / "src").rglob("*.hpp"):
        found.update(re.findall(r"^namespace (cql[\w:]*) \{", header.read_text(), re.MULTILINE))
    return sorted(found, key=len, reverse=True)


def probe_for(symbol, scopes):
    """A line that compiles if the function, or the class of the member, is declared."""
    scope = next((each for each in scopes if symbol.startswith(each + "::")), None)
    found = scope and re.match(rf"({scope}::(\w+))(::|\(|\[abi|$)", symbol)
    if not found or found[2] == "operator":
        return None
    return f"static_assert(sizeof({found[1]}));" if found[3] == "::" else f"using {found[1]};"


def those_that_compile(probes):
    include = ROOT / "include"
    lines = [f"#include <{each.relative_to(include)}>" for each in sorted(include.rglob("*.hpp"))]
    lines += ['#line 1 "probe"'] + [f"namespace n{n} {{ {each} }}" for n, each in enumerate(probes)]
    compiler = os.environ.get("CXX", "c++")
    unlimited = "-ferror-limit=0" if "clang" in compiler else "-fmax-errors=0"
    command = [compiler, "-std=c++23", "-fsyntax-only", unlimited, f"-I{include}", "-xc++", "-"]
    said = subprocess.run(command, input="\n".join(lines), text=True, capture_output=True).stderr
    refused = {int(line) for line in re.findall(r"^probe:(\d+):\d+: error", said, re.MULTILINE)}
    return {each for line, each in enumerate(probes, 1) if line not in refused}


def faults_of(build):
    scopes = namespaces()
    version_of = {}
    for library in ("cqlpp", "cqlpp_testing", "cqlpp_uv"):
        exported = {}
        for kind, name, version in symbols("--dynamic", build / f"src/lib{library}.so"):
            exported[name] = version
            ours = re.match(r"([\w ]+ for |[^(]* )?cql::", name)
            if not ours and not ("boost::asio::" in name and kind in "uVBD"):
                yield f"{library} exports {name}, which is not its own"
        private = sum(version == PRIVATE for version in exported.values())
        print(f"{library} exports {len(exported) - private} symbols, and {private} privately")

        for kind, name, _ in symbols(*(build / f"src/CMakeFiles/{library}.dir").rglob("*.o")):
            if kind in "TDBR" and probe_for(name, scopes):
                version_of[name] = exported.get(name)
            elif kind == "u" and re.match(ASIO_STATE, name) and name not in exported:
                yield f"{library} has its own copy of {name}"

    public = those_that_compile(sorted({probe_for(name, scopes) for name in version_of}))
    if not public or all(version_of.values()):
        yield "nothing is public, or nothing is hidden"
    for name, version in version_of.items():
        if (probe_for(name, scopes) in public) != (version not in (None, PRIVATE)):
            yield f"{name} is wrongly {'exported as ' + version if version else 'hidden'}"


if __name__ == "__main__":
    sys.exit("\n".join(faults_of(Path(sys.argv[1]))) or 0)
