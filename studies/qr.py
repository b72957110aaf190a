"""QR codes to put straight into a page."""

import segno
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe


def qr_code(text: str, *, label: str) -> SafeString:
    """Draw an inline SVG as wide as its container, named `label` for screen readers.

    It is black on white in either colour scheme, since many scanners cannot read the reverse.
    """
    code = segno.make_qr(text, error="m", encoding="utf-8")
    drawing = code.svg_inline(omitsize=True, light="#fff", svgclass="qr", lineclass=None)
    start = format_html('<svg role="img" aria-label="{}" shape-rendering="crispEdges"', label)
    return start + mark_safe(drawing.removeprefix("<svg"))
