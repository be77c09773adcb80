site_name: cindex
docs_dir: ..
site_dir: ../../bin/site
exclude_docs: /site/
use_directory_urls: false
hooks: [github.py]
theme:
  name: readthedocs
  highlightjs: false

# A warning fails the build.
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - README.md
  - tutorial.md
  - Guides: [developing.md, tokens.md, deposits.md, examples.md, bi-tools.md, production.md, operations.md, security.md, scaling.md, sources.md, network.md, from-cinder.md]
  - Reference: [filters.md, views.md, http-api.md, graphql.md, events.md, commands.md, configuration.md]
  - How it works: [architecture.md, performance.md]
