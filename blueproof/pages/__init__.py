"""Explanations as HTML that needs nothing else: no download, and no script but the search."""

from blueproof.pages.rendering import SIGNATURE, fragment, page

__all__ = ["SIGNATURE", "fragment", "page"]
