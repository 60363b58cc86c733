"""A report as a notebook shows it."""

import html


def framed(report: str) -> str:
    # The frame keeps the page's styles and script apart from the notebook's.
    style = "width: 100%; height: 820px; border: 1px solid #ccc; resize: vertical"
    # Without a base of its own, the page's menu would link to the notebook's address.
    page = html.escape(report.replace("<head>", '<head><base href="about:srcdoc">', 1))
    rights = 'sandbox="allow-scripts allow-downloads" allow="clipboard-write *"'
    return f'<iframe title="dimloss report" {rights} style="{style}" srcdoc="{page}"></iframe>'
