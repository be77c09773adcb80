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
  - Start: [install.md, getting-started.md, tokens.md, recipes.md, first-event.md, from-cinder.md]
  - Define tables: [filters.md, exploring.md, examples.md, dar.md, rollups.md, views.md, storage.md]
  - Read them: [console.md, http-api.md, graphql.md, party-sql.md]
  - React to changes: [events.md, live.md, webhooks.md]
  - Do without PQS: [ledger-api.md, scan.md, network.md, local-store.md]
  - Run it: [deploy.md, operations.md, checking.md, security.md, performance.md, scaling.md]
  - Look up: [commands.md, configuration.md]
  - Change it: [architecture.md, contributing.md]
