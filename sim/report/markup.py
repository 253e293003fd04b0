"""A grid of labels and numbers, written as LaTeX or Markdown."""

import itertools
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from sim.report.digits import SUPERSCRIPTS

LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "[": "{[}",  # after a line break, LaTeX would read these two as its options
    "*": "{*}",
    "−": "$-$",
    "–": "--",
    "×": r"$\times$",
    "∞": r"$\infty$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "√": r"$\surd$",
    "†": r"$^\dagger$",
    "‡": r"$^\ddagger$",
    "ε": r"$\varepsilon$",
}
GREEK = {
    letter: "$\\" + (str.title if letter.isupper() else str.lower)(unicodedata.name(letter).split()[-1]) + "$"
    for letter in "αβγδζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ"
} | {"λ": r"$\lambda$", "Λ": r"$\Lambda$"}
WARNINGS = ("†", "‡", "Incomplete")
AMS_COMMANDS = (r"\mathbb", r"\operatorname", r"\text")
RAISED = {chr(raised): chr(level) for level, raised in zip(SUPERSCRIPTS, SUPERSCRIPTS.values(), strict=True)}


@dataclass(frozen=True)
class Cell:
    """Text as `labels` gives it: mathematics between dollar signs, and other dollar signs escaped."""

    text: str
    bold: bool = False


@dataclass(frozen=True)
class Grid:
    stubs: list[str]  # the headings of the columns that name a row
    heads: list[tuple[str, ...]]  # for each column of numbers, one heading for each level
    body: list[list[Cell]]
    notes: list[str]


def _converted(label: str, text: Callable[[str], str], math: Callable[[str], str]) -> str:
    pieces = re.split(r"(?<!\\)\$", " ".join(label.split()))
    return "".join(
        f"${math(piece)}$" if index % 2 else text(piece.replace(r"\$", "$"))
        for index, piece in enumerate(pieces)
    )


def _latex_text(text: str) -> str:
    escaped = "".join(LATEX.get(character) or GREEK.get(character, character) for character in text)
    return re.sub(
        f"[{''.join(RAISED)}]+", lambda run: f"$^{{{''.join(map(RAISED.__getitem__, run[0]))}}}$", escaped
    )


def _latex(label: str) -> str:
    return _converted(
        label, _latex_text, lambda math: "".join(GREEK.get(one, one).replace("$", " ") for one in math)
    )


def latex(grid: Grid) -> str:
    """A `tabular` that needs only booktabs. Notes are comments for the caption; warnings are printed too."""
    stubs, depth = len(grid.stubs), len(grid.heads[0])
    lines = [rf"\begin{{tabular}}{{{'l' * stubs}{'r' * len(grid.heads)}}}", r"\toprule"]
    for level in range(depth - 1):
        cells, rules, start = [""] * stubs, "", stubs + 1
        for head, group in itertools.groupby(head[: level + 1] for head in grid.heads):
            span = len(list(group))
            cells.append(rf"\multicolumn{{{span}}}{{c}}{{{_latex(head[-1])}}}")
            rules += rf"\cmidrule(lr){{{start}-{start + span - 1}}}" if head[-1] else ""
            start += span
        lines += [" & ".join(cells) + r" \\", rules]
    lines += [
        " & ".join(map(_latex, [*grid.stubs, *(head[-1] for head in grid.heads)])) + r" \\",
        r"\midrule",
    ]
    for row in grid.body:
        cells = [
            rf"\textbf{{\boldmath {_latex(cell.text)}}}" if cell.bold else _latex(cell.text) for cell in row
        ]
        lines.append(" & ".join(cells) + r" \\")
    lines.append(r"\bottomrule")
    lines += [
        rf"\multicolumn{{{stubs + len(grid.heads)}}}{{l}}{{\footnotesize {_latex(note)}}} \\"
        for note in grid.notes
        if note.startswith(WARNINGS)
    ]
    body = "\n".join([*lines, r"\end{tabular}", ""])
    provided = [rf"\providecommand{{{name}}}{{\mathrm}}" for name in AMS_COMMANDS if name + "{" in body]
    return "\n".join([*(f"% {_latex(note)}" for note in grid.notes), *provided, body])


def _markdown(label: str) -> str:
    return _converted(
        label,
        lambda text: re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", text),
        lambda math: math.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip(),
    )


def markdown(grid: Grid) -> str:
    table = [
        [_markdown(label) for label in [*grid.stubs, *(", ".join(filter(None, head)) for head in grid.heads)]]
    ]
    table += [
        [f"**{_markdown(cell.text)}**" if cell.bold else _markdown(cell.text) for cell in row]
        for row in grid.body
    ]
    widths = [max(3, *map(len, column)) for column in zip(*table, strict=True)]
    stubs = len(grid.stubs)
    table.insert(
        1, ["-" * width if index < stubs else "-" * (width - 1) + ":" for index, width in enumerate(widths)]
    )
    lines = [
        " | ".join(
            text.ljust(widths[index]) if index < stubs else text.rjust(widths[index])
            for index, text in enumerate(row)
        )
        for row in table
    ]
    return "\n".join([*(f"| {line} |" for line in lines), "", " ".join(map(_markdown, grid.notes)), ""])
