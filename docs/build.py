"""Rebuild the catalogue from the code, and the gallery from a run of each shipped experiment."""

import sys
from pathlib import Path

from PIL import Image

import sim
from sim import problems
from sim.cli.browsing import described
from sim.spec.shipped import experiments, point_of

DOCS = Path(__file__).parent
MOST_PIXELS = 1100
COLOURS = 48


def catalogue() -> str:
    index = "\n".join(
        f"| [`{name}`](#{name}) | {problems.load(name).summary} |" for name in problems.CATALOGUE
    )
    return "\n".join(
        [
            "# The catalogue\n",
            "`make gallery` writes this page from the code; `minimax-sim describe NAME` prints an entry.",
            "Names in brackets are what a truth or an estimator reads, from the sweep or as its options.\n",
            f"| Problem | |\n|---|---|\n{index}\n",
            *map(described, problems.CATALOGUE),
        ]
    )


def thumbnail(figure: Path, target: Path) -> None:
    with Image.open(figure) as image:
        small = image.convert("RGB")
    small = small.resize((small.width // 2, small.height // 2), Image.Resampling.LANCZOS)
    small.thumbnail((MOST_PIXELS, MOST_PIXELS), Image.Resampling.LANCZOS)
    small.quantize(COLOURS, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE).save(target, optimize=True)


def gallery() -> str:
    parts = [
        "# Gallery\n\nThe first figure of each shipped experiment. Run one with `minimax-sim run NAME`.\n"
    ]
    images = DOCS / "gallery"
    images.mkdir(exist_ok=True)
    for name, spec in experiments().items():
        result = sim.run(name, out=DOCS.parent / "results" / name)
        if result.status:
            sys.exit(result.summary)
        first = next(file for file in result.files if file.endswith(".png"))
        thumbnail(result.folder / first, images / f"{name}.png")
        link = f"[`{name}`](../{spec.relative_to(DOCS.parent).as_posix()})"
        parts.append(f"## {link}\n\n{point_of(spec)}\n\n![{result.manifest['title']}](gallery/{name}.png)\n")
    return "\n".join(parts)


if __name__ == "__main__":
    (DOCS / "catalogue.md").write_text(catalogue(), encoding="utf-8")
    (DOCS / "gallery.md").write_text(gallery(), encoding="utf-8")
