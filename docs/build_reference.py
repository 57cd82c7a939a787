"""Write reference.md from the docstrings: `python docs/build_reference.py`."""

import inspect
import re
from functools import cached_property
from pathlib import Path

import docstring_parser

import intervalbench
from intervalbench import testing

PAGE = Path(__file__).with_name("reference.md")
HEAD = """# Reference

Every public function and class, from its docstring; `help(ib.compare)` adds a runnable example.
`intervalbench COMMAND --help` lists a command's options, and `intervalbench methods` those of each method.
`make reference` writes this page.
"""
# By the part of the package that defines a name.
SECTIONS = {
    "engine": "Comparing",
    "proof": "Proofs",
    "observe": "Your own counts",
    "study": "Studies",
    "report": "Tables and figures",
    "testing": "Claims, in `intervalbench.testing`",
    None: "Building blocks, and plugins",
}


def one_line(text):
    return " ".join(text.split())


def signature(name, thing):
    """Without annotations: the entries under it give the types."""
    parameters = inspect.signature(thing).parameters.values()
    bare = [one.replace(annotation=one.empty) for one in parameters if one.name != "self"]
    return name + re.sub(r"=<[^>]*>", "=...", str(inspect.Signature(bare)))


def members(kind):
    """The documented properties and methods that a class defines."""
    for name in vars(kind):
        member = getattr(kind, name)
        is_property = isinstance(member, property | cached_property)
        if not name.startswith("_") and (is_property or inspect.isroutine(member)) and member.__doc__:
            summary = one_line(inspect.cleandoc(member.__doc__).split("\n\n")[0])
            yield f"- `.{name if is_property else signature(name, member)}`: {summary}"


def field(label, described):
    kind = f" ({described.type_name})" if described.type_name else ""
    return f"- {label}{kind}" + (f": {one_line(described.description)}" if described.description else "")


def entry(name, thing):
    doc = docstring_parser.parse(thing.__doc__, docstring_parser.Style.NUMPYDOC)
    fields = [field(f"`{one.arg_name}`", one) for one in doc.params]
    fields += [field("Returns", one) for one in doc.many_returns]
    fields += [field("Raises", one) for one in doc.raises]
    fields += members(thing) if inspect.isclass(thing) else []
    never_called = inspect.isabstract(thing) or thing is intervalbench.Refusal
    call = "" if never_called else f"`{signature(name, thing)}`"
    parts = [f"### `{name}`", call, doc.short_description, doc.long_description, "\n".join(fields)]
    return "\n\n".join(filter(None, parts))


def reference():
    sections = {title: {} for title in SECTIONS.values()}
    for module in (intervalbench, testing):
        for name in module.__all__:
            thing = getattr(module, name)
            thing = getattr(thing, "py_func", thing)
            if inspect.isclass(thing) or inspect.isfunction(thing):
                part = thing.__module__.split(".")[1]
                sections[SECTIONS.get(part, SECTIONS[None])][name] = entry(name, thing)
    index = [
        f"| {title} | {', '.join(f'[`{name}`](#{name.lower()})' for name in entries)} |"
        for title, entries in sections.items()
    ]
    bodies = ["\n\n".join([f"## {title}", *entries.values()]) for title, entries in sections.items()]
    return "\n".join([HEAD, "| Topic | Names |", "|---|---|", *index, "", "\n\n".join(bodies), ""])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
