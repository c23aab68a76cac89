"""Writes the C# enums, structs and imports that match truecast.h.

interop.py            writes them
interop.py --check    fails if they are stale
interop.py --layout   prints a C program that prints each struct's layout, for the tests
"""

import re
import sys
import textwrap
from html import escape
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
HEADER = (ROOT.parent / "c/include/truecast.h").read_text(encoding="utf-8")


def words(text: str) -> set[str]:
    return set(text.split())


# Unity or System has types with these names too, so ours take the prefix Tc.
CLASHING = words("bounds camera event gizmos index material pointer ray scene transform")
RENAMED = {"id": "ObjectId", "kind": "ShapeKind", "line": "GizmoLine", "point": "GizmoPoint", "call": "RecordedCall"}
# These keep their C names and stay internal, mostly because they hold pointers.
INTERNAL = words("departure filter finding_part load_options mesh model_info object panel question rays scalar widget")
# Users fill these in, as they do settings. The other structs are read-only.
MUTABLE = words("body_state flight joints mover quat ray sweep transform vec2 vec3 walk_input walker_state")
HIDDEN_FIELDS = words("default_material departure matrix shape stamp")
# The header declares fields with these names as uint32_t. In C# each has the enum type of the same name.
ENUM_NAMES = words("crossing cull device facing feature grip index projection quality reason remedy response scalar")
ENUM_NAMES |= {"side"}
NULLABLE = words("""object_set_drawn_transform.transform object_set_material.material object_set_motion.from
    object_set_motion.to pointer_update.ray""")
PLAIN = {"double": "double", "float": "float", "int32_t": "int", "uint8_t": "byte", "char": "byte", "void": "void"}
PLAIN |= {"size_t": "long", "uint64_t": "long", "tc_bool": "uint", "tc_color": "uint", "tc_predicate": "IntPtr"}
# The C# equivalents of the C names that the header's comments mention.
MENTIONS = {
    "TC_NONE": "-1",
    "tc_cast_all": "TcScene.CastAll",
    "tc_trace": "TcScene.Trace",
    "tc_billboard_place": "Billboard.Place",
    "tc_finding_blockers": "Explanation.Blockers",
    "tc_last_error": "Library.ThrowIfFailed",
    "tc_limb_blend": "Limb.Blend",
    "tc_object": "TcObject",
    "tc_ray_new": "new TcRay",
    "tc_ray_segment": "TcRay.Segment",
    "INFINITY": "double.PositiveInfinity",
    "-INFINITY": "double.NegativeInfinity",
}


class Item(NamedTuple):
    """A field or a parameter."""

    doc: str
    const: bool
    type: str
    pointer: bool
    name: str
    length: str


DOC = r"((?:^ *//.*\n)*)"
ITEM = r" *(const )?(?:struct )?(\w+) (\*?)(\w+)(\[\d+\])?"


def items(text: str) -> list[Item]:
    found = re.findall(DOC + ITEM, text, re.MULTILINE)
    return [Item(doc, bool(const), kind, bool(star), name, size) for doc, const, kind, star, name, size in found]


ENUMS = re.findall(DOC + r"^enum tc_(\w+)\n[^{]*\{\n(.*(?:\n.*)*?)\n\};", HEADER, re.MULTILINE)
STRUCTS = re.findall(DOC + r"^typedef struct tc_(\w+) \{\n((?: .*\n)*)\}", HEADER, re.MULTILINE)
FUNCTIONS = {
    name: (doc, items(rest))
    for doc, name, rest in re.findall(DOC + r"^tc_status tc_(\w+)\(([^)]*)", HEADER, re.MULTILINE)
}
HANDLES = set(re.findall(r"^typedef uint64_t (tc_\w+);", HEADER, re.MULTILINE)) - {"tc_id"}


def pascal(name: str) -> str:
    return name.title().replace("_", "").replace("Opengl", "OpenGL").replace("Direct3d", "Direct3D")


def camel(name: str) -> str:
    return {"object": "@object"}.get(name, name[0] + pascal(name)[1:])


def type_name(name: str) -> str:
    return f"tc_{name}" if name in INTERNAL else RENAMED.get(name, "Tc" * (name in CLASHING) + pascal(name))


def mention(match: re.Match[str]) -> str:
    word = match[1]
    if word.startswith("TC_") and word not in MENTIONS:
        _, kind, value = word.lower().split("_", 2)
        return f"<c>{type_name(kind)}.{pascal(value)}</c>"
    name = type_name(word[3:]) if word.startswith("tc_") else pascal(word)
    return f"<c>{MENTIONS.get(word, name)}</c>"


def summary(doc: str) -> list[str]:
    text = escape(" ".join(doc.replace("//", " ").split()), quote=False)
    text = re.sub(r"`([^`]*)`", mention, re.sub(r"^A `tc_\w+`\. ?", "", text))
    return [f"/// {line}" for line in textwrap.wrap(f"<summary>{text}</summary>", 105)] if text else []


def value_type(owner: str, item: Item) -> str:
    if item.type in HANDLES:
        return "ulong"
    if item.type != "uint32_t":
        return PLAIN.get(item.type) or type_name(item.type[3:])
    if item.name in ENUM_NAMES:
        return type_name(item.name)
    if item.name in ("kind", "part"):
        return type_name({"event": "event_kind", "finding_text": "finding_part"}.get(owner, "kind"))
    # Counts and numbers are signed, as in .NET, so TC_NONE is -1. Masks are not.
    return "uint" if re.search("layers|channels|remedy_number", item.name) else "int"


def block(head: str, body: list[str]) -> list[str]:
    return [head, "{", *(f"    {line}".rstrip() for line in body), "}", ""]


def enums() -> list[str]:
    lines = []
    for doc, name, text in ENUMS:
        values = re.findall(DOC + r" +(\w+) = (\d+)", text, re.MULTILINE)
        prefix = {"status": "TC_(ERROR_)?", "event_kind": "TC_EVENT_"}.get(name, f"TC_{name.upper()}_")
        body = [line for doc, key, n in values for line in [*summary(doc), f"{pascal(re.sub(prefix, '', key))} = {n},"]]
        lines += summary(doc) + block(f"{'internal' if name in INTERNAL else 'public'} enum {type_name(name)}", body)
    return lines


def field(owner: str, item: Item, mutable: bool) -> list[str]:
    kind, name, frozen = value_type(owner, item) + "*" * item.pointer, pascal(item.name), "" if mutable else "readonly "
    if item.length:
        return [f"internal fixed {kind} {name}{item.length};"]
    if item.name in HIDDEN_FIELDS | {"struct_size", "reserved"}:
        return [f"internal {frozen}{kind} {name};"]
    if item.type != "tc_bool":
        return [*summary(item.doc), f"public {frozen}{kind} {name};"]
    # A bool field would stop the struct from being blittable.
    store = camel(item.name)
    access = (
        f"{{ readonly get => {store} != 0; set => {store} = value ? 1u : 0u; }}" if mutable else f"=> {store} != 0;"
    )
    return [f"private {frozen}uint {store};", *summary(item.doc), f"public bool {name} {access}"]


def initialiser(name: str) -> list[str]:
    doc, (_, _, *rest) = FUNCTIONS[f"{name}_init"]
    kind, passed = type_name(name), "".join(f", {camel(item.name)}" for item in rest)
    call = f"Native.Check(Native.tc_{name}_init(out {'this' if rest else 'var it'}, sizeof({kind}){passed}));"
    if not rest:
        return [*summary("The defaults."), f"public static {kind} Default {{ get {{ {call} return it; }} }}"]
    taken = ", ".join(f"{value_type(name, item)} {camel(item.name)}" for item in rest)
    return [*summary(doc), f"public {kind}({taken}) => {call}"]


def structs() -> list[str]:
    lines = []
    for doc, name, text in STRUCTS:
        is_settings = f"{name}_init" in FUNCTIONS
        mutable = is_settings or name in MUTABLE | INTERNAL
        body = [line for item in items(text) for line in field(name, item, mutable)]
        access = ("internal" if name in INTERNAL else "public") + ("" if mutable else " readonly")
        lines += [*summary(doc), "[StructLayout(LayoutKind.Sequential)]"]
        lines += block(
            f"{access} unsafe partial struct {type_name(name)}", body + (initialiser(name) if is_settings else [])
        )
    return lines


def parameter(function: str, item: Item, following: str) -> str:
    kind = value_type(function, item)
    # Batches are also called from Burst, which passes only numbers and pointers. A destroy function gets a
    # plain number, because its SafeHandle is already being released.
    if function.endswith(("_batch", "_destroy")) or f"{function}.{item.name}" in NULLABLE:
        return kind + "*" * item.pointer
    kind = {"tc_bool": "bool", "void": "byte"}.get(item.type, kind)
    if not item.pointer:
        return type_name(item.type[3:]) if item.type in HANDLES else kind
    if item.const:
        return "byte[]?" if item.type == "char" else f"in {kind}"
    is_read = item.name == "state" and function.endswith("_step")
    return f"ref {kind}" if is_read or following in ("capacity", "count") or item.name == "ids" else f"out {kind}"


def imports() -> list[str]:
    lines = []
    declared = [(name, "IntPtr", "") for name in re.findall(r"^const char \*tc_(\w+)\(void\)", HEADER, re.MULTILINE)]
    for name, (_, taken) in FUNCTIONS.items():
        following = [item.name for item in taken[1:]] + [""]
        listed = ", ".join(
            f"{parameter(name, item, after)} {camel(item.name)}" for item, after in zip(taken, following, strict=True)
        )
        declared.append((name, "Status", listed))
    for name, result, listed in declared:
        lines.append('[DllImport("truecast_c", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]')
        lines.append(f"internal static extern {result} tc_{name}({listed});")
    return block("internal static unsafe partial class Native", lines)


def source(lines: list[str]) -> str:
    head = [
        "// <auto-generated>From truecast.h, by bindings/dotnet/tools/interop.py.</auto-generated>",
        "#nullable enable",
        "#pragma warning disable CS0169, CS0649, CS1591",
        "",
        "using System;",
        "using System.Runtime.InteropServices;",
        "",
    ]
    return "\n".join(head + block("namespace Truecast", lines[:-1]))


def layout() -> str:
    prints = []
    for _, name, text in STRUCTS:
        offsets = [f"offsetof(tc_{name}, {item.name})" for item in items(text)]
        numbers = [*offsets, f"sizeof(tc_{name})"]
        prints.append(f'printf("{type_name(name)}{" %zu" * len(numbers)}\\n", {", ".join(numbers)});')
    return "\n".join(["#include <stdio.h>", "#include <truecast.h>", *block("int main(void)", prints)])


def main() -> None:
    if sys.argv[1:] not in ([], ["--check"], ["--layout"]):
        sys.exit(__doc__)
    if sys.argv[1:] == ["--layout"]:
        print(layout())
        return
    for name, lines in (("Enums", enums()), ("Structs", structs()), ("Imports", imports())):
        path = ROOT / f"unity/Core/Generated/{name}.g.cs"
        if sys.argv[1:] != ["--check"]:
            path.write_bytes(source(lines).encode())
        elif path.read_text(encoding="utf-8") != source(lines):
            sys.exit(f"{path} is stale: run bindings/dotnet/tools/interop.py")


if __name__ == "__main__":
    main()
