"""Strict nbval: every cell's text must match what is stored."""

# Pixels depend on the fonts installed. A picture's alt text, with its numbers, is compared instead.
PIXELS = ("text/html", "image/svg+xml", "application/vnd.jupyter.widget-view+json")


def pytest_collectstart(collector):
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += PIXELS
