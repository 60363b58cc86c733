"""Reads and measures SVG figures."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np

SVG = "{http://www.w3.org/2000/svg}"
# A text's box holds blank space above its capitals and below its descenders, which is trimmed.
BOXES = """(selector) => [...document.querySelectorAll(selector)].map((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const blank = element.tagName === "text" && !element.hasAttribute("transform") ? 0.08 * (bottom - top) : 0;
    return [left, top + 2 * blank, right, bottom - blank];
})"""


def texts(element):
    return [text.text for text in element.iter(f"{SVG}text")]


def boxes(path, *selectors):
    """For each selector, the left, top, right and bottom of its elements as Chromium lays them out."""
    script = f"document.body.textContent = JSON.stringify({json.dumps(selectors)}.map({BOXES}))"
    page = Path("measured.html").resolve()
    page.write_text(f"<meta charset=utf-8>{Path(path).read_text('utf-8')}<script>{script}</script>", "utf-8")
    command = [os.environ.get("CHROMIUM", "chromium"), "--headless", "--no-sandbox", "--disable-background-networking"]
    command += [f"--user-data-dir={page.with_name('profile')}", "--dump-dom", page.as_uri()]
    dumped = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    return [np.reshape(found, (-1, 4)) for found in json.loads(re.search(r"<body>(.*?)</body>", dumped)[1])]


def overlaps(first, second):
    """Whether each of the first boxes overlaps each of the second."""
    first, second = first[:, None], second[None]
    return ((first[..., :2] < second[..., 2:]) & (second[..., :2] < first[..., 2:])).all(-1)
