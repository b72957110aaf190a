"""QR codes to put straight into a page."""

import re

from django.utils.html import format_html
from django.utils.safestring import SafeString
from zxingcpp import BarcodeFormat, create_barcode

_SIDE_AND_PATH = re.compile(r'<svg width="(\d+)".*<path d="([^"]+)"', re.DOTALL)
_DRAWING = (
    '<svg role="img" aria-label="{label}" shape-rendering="crispEdges" viewBox="0 0 {side} {side}"'
    ' class="qr"><path fill="#fff" d="M0 0h{side}v{side}H0z"/><path fill="#000" d="{path}"/></svg>'
)


def qr_code(text: str, *, label: str) -> SafeString:
    """Draw an inline SVG as wide as its container, named `label` for screen readers.

    It is black on white in either colour scheme, since many scanners cannot read the reverse.
    """
    document = create_barcode(text, BarcodeFormat.QRCode, ec_level="M").to_svg()
    ((side, path),) = _SIDE_AND_PATH.findall(document)
    return format_html(_DRAWING, label=label, side=side, path=path)
