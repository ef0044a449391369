"""Writes the extension's tables of algorithms and constants, from swath.h. The build runs it.

An algorithm is a function that takes a queue first and has an sw_output. Its parameters' C types
say how `Call.run` converts each argument; tables.h has the list.

Usage: read_header.py swath.h tables.c
"""

import re
import sys
from pathlib import Path

CONVERSIONS = {
    "sw_iter": "AS_INPUT",
    "sw_output": "AS_OUTPUT",
    "const sw_iter *": "AS_INPUTS",
    "const sw_output *": "AS_OUTPUTS",
    "sw_op": "AS_OPERATOR",
    "const sw_op *": "AS_OPERATOR_POINTER",
    "const sw_type *": "AS_TYPE",
    "const char *": "AS_TEXT",
    "bool": "AS_FLAG",
    "int": "AS_INT",
    "int64_t": "AS_INT64",
    "double": "AS_DOUBLE",
    "const double *": "AS_DOUBLES",
}
# An input may be replaced by a copy, so an output that is declared as one would stay unwritten.
OUTPUT_NAME = re.compile(r"(\w+_)?outs?")

Members = list[tuple[str, str]]  # The C type and the name of each.


def members_of(text: str, separator: str) -> Members:
    members = []
    for declaration in filter(None, map(str.strip, text.split(separator))):
        match = re.fullmatch(r"([\w *]+?) ?(\w+)", " ".join(declaration.split()))
        if not match:
            sys.exit(f"swath.h: '{declaration}' must declare one name, and no array or function")
        if "sw_iter" in match[1] and OUTPUT_NAME.fullmatch(match[2]):
            sys.exit(f"swath.h: '{declaration}' must be an sw_output")
        members.append((match[1], match[2]))
    return members


class Tables:
    def __init__(self, header: str) -> None:
        self.header = re.sub(r"(?s)/\*.*?\*/", "", header)
        self.structs = dict(re.findall(r"typedef struct (\w+) \{([^}]*)\}", self.header))
        self.enums = re.findall(r"typedef enum (\w+)", self.header)
        self.lines = ['#include "tables.h"']
        self.described: set[str] = set()

    def conversion(self, kind: str) -> str:
        """The conversion of a C type, and the layout of the struct if it is one."""
        if kind in CONVERSIONS or kind in self.enums:
            return f"{CONVERSIONS.get(kind, 'AS_INT')}, NULL"
        struct = kind.removeprefix("const ").removesuffix(" *")
        if struct not in self.structs:
            sys.exit(f"swath.h: the Python extension has no conversion to '{kind}'")
        if struct not in self.described:
            self.describe(struct, members_of(self.structs[struct], ";"))
        return f"{'AS_STRUCT' if struct == kind else 'AS_STRUCT_POINTER'}, &{struct}_layout"

    def describe(self, struct: str, members: Members) -> None:
        rows = [
            f'    {{"{name}", offsetof({struct}, {name}), {self.conversion(kind)}}},'
            for kind, name in members
        ]
        self.described.add(struct)
        self.lines += [f"static const member {struct}_members[] = {{", *rows, "};"]
        self.lines.append(
            f"static const layout {struct}_layout = "
            f"{{sizeof({struct}), {len(rows)}, {struct}_members}};"
        )

    def add_algorithm(self, name: str, parameters: Members) -> str:
        """Adds a struct of the arguments and a function that passes them on; returns its row."""
        struct = f"{name}_arguments"
        fields = " ".join(f"{kind} {field};" for kind, field in parameters)
        self.lines.append(f"typedef struct {{ {fields} }} {struct};")
        self.describe(struct, parameters)
        self.lines += [
            f"static sw_status run_{name}(sw_queue queue, const void *arguments) {{",
            f"    const {struct} *a = arguments;",
            f"    return sw_{name}(queue, {', '.join(f'a->{field}' for _, field in parameters)});",
            "}",
        ]
        return f'    {{"{name}", &{struct}_layout, run_{name}}},'

    def source(self) -> str:
        functions = re.findall(r"sw_status\s+sw_(\w+)\(\s*sw_queue queue,([^;]*)\);", self.header)
        rows = [
            self.add_algorithm(name, members_of(parameters, ","))
            for name, parameters in functions
            if re.search(r"\bsw_output\b|\bouts?\b|_outs?\b", parameters)
        ]
        self.lines += ["const algorithm algorithms[] = {", *rows, "    {0},", "};"]
        bodies = re.findall(r"\benum \w* ?\{([^}]*)\}", self.header)
        names = re.findall(r"(?:^|,)\s*SW_(\w+)", ",".join(bodies))
        rows = [f'    {{"{name}", SW_{name}}},' for name in names]
        self.lines += ["const constant constants[] = {", *rows, "    {0},", "};", ""]
        return "\n".join(self.lines)


if __name__ == "__main__":
    _, header, output = sys.argv
    Path(output).write_text(Tables(Path(header).read_text()).source())
