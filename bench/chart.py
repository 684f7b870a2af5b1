"""Draws the pass's speed-ups as bars."""

from collections.abc import Mapping
from html import escape

ROW, LABELS, BARS, MARGIN = 22, 150, 440, 50


def svg(ratios: Mapping[str, float]) -> str:
    scale, height = BARS / max(ratios.values()), ROW * (len(ratios) + 2)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LABELS + BARS + MARGIN}" height="{height}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LABELS}" y="{ROW - 4}" font-weight="bold">Times as fast as --test-convert-to-spirv</text>',
    ]
    for row, (name, ratio) in enumerate(ratios.items(), start=1):
        top, length = row * ROW + 8, round(ratio * scale)
        parts += [
            f'<text x="{LABELS - 8}" y="{top + 12}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{LABELS}" y="{top}" width="{length}" height="{ROW - 6}" fill="#3b6ea5"/>',
            f'<text x="{LABELS + length + 6}" y="{top + 12}">{ratio:.0f}x</text>',
        ]
    return "\n".join([*parts, "</svg>", ""])
