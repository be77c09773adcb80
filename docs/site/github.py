"""Adapts pages that are written to be read in the repository."""

import re
from pathlib import Path

from mkdocs.exceptions import PluginError

OUTSIDE_LINK = re.compile(r"\[([^\]]+)\]\(\.\./([^)#]+)[^)]*\)")
TABLE_ROW = re.compile(r"^\|.*", re.MULTILINE)


def on_page_markdown(markdown, page, config, **_):
    def unlink(link):
        """The site holds only docs/, so a link that leaves it becomes a path."""
        label, path = link.groups()
        if not (Path(config.docs_dir).parent / path).exists():
            raise PluginError(f"{page.file.src_uri} links to {path}, which does not exist")
        return label if path in label else f"{label} (`{path}`)"

    # GitHub needs a pipe in a table's code escaped, and MkDocs would show the backslash.
    markdown = TABLE_ROW.sub(lambda row: row[0].replace(r"\|", "|"), markdown)
    return OUTSIDE_LINK.sub(unlink, markdown)
