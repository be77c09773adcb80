version: "2"

run:
  relative-path-mode: gomod
  tests: true
  build-tags: [browser, npm]
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
  exclusions:
    presets:
      - std-error-handling
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # The import directions between the top folders. Tests may cross them, to
    # build their fixtures with the real compiler.
    depguard:
      rules:
        grammar:
          list-mode: lax
          files: ["${base-path}/grammar/**", "!$test"]
          allow:
            - github.com/cindex-project/cindex/grammar
          deny:
            - pkg: github.com/cindex-project/cindex
              desc: grammar may import no other top folder
        sqlgen:
          list-mode: lax
          files: ["${base-path}/sqlgen/**", "!$test"]
          allow:
            - github.com/cindex-project/cindex/sqlgen
          deny:
            - pkg: github.com/cindex-project/cindex
              desc: sqlgen may import no other top folder
        compiler:
          list-mode: lax
          files: ["${base-path}/compiler/**", "!$test"]
          allow:
            - github.com/cindex-project/cindex/compiler
            - github.com/cindex-project/cindex/grammar
            - github.com/cindex-project/cindex/sqlgen
          deny:
            - pkg: github.com/cindex-project/cindex
              desc: compiler may import grammar and sqlgen only
        migrate:
          list-mode: lax
          files: ["${base-path}/migrate/**", "!$test"]
          allow:
            - github.com/cindex-project/cindex/migrate
            - github.com/cindex-project/cindex/sqlgen
          deny:
            - pkg: github.com/cindex-project/cindex
              desc: migrate may import sqlgen only
        runtime:
          list-mode: lax
          files: ["${base-path}/runtime/**", "!$test"]
          allow:
            - github.com/cindex-project/cindex/runtime
            - github.com/cindex-project/cindex/grammar
            - github.com/cindex-project/cindex/sqlgen/catalog
          deny:
            - pkg: github.com/cindex-project/cindex
              desc: runtime may import grammar and sqlgen/catalog only
        # The layers of runtime/internal, from the bottom up. Each may import itself and those before it.
        runtime-pg:
          list-mode: lax
          files: ["${base-path}/runtime/internal/pg/**", "!$test"]
          allow:
            - github.com/cindex-project/cindex/runtime/internal/pg
          deny:
            - pkg: github.com/cindex-project/cindex/runtime
              desc: pg may import no other layer of the runtime
        runtime-catalog:
          list-mode: lax
          files: ["${base-path}/runtime/internal/catalog/**", "!$test"]
          allow:
            - github.com/cindex-project/cindex/runtime/internal/pg
            - github.com/cindex-project/cindex/runtime/internal/catalog
          deny:
            - pkg: github.com/cindex-project/cindex/runtime
              desc: catalog may import only the layers below it
        runtime-ingest:
          list-mode: lax
          files: ["${base-path}/runtime/internal/ingest/**", "!$test"]
          allow:
            - github.com/cindex-project/cindex/runtime/internal/pg
            - github.com/cindex-project/cindex/runtime/internal/catalog
            - github.com/cindex-project/cindex/runtime/internal/ingest
          deny:
            - pkg: github.com/cindex-project/cindex/runtime
              desc: ingest may import only the layers below it
        runtime-read:
          list-mode: lax
          files: ["${base-path}/runtime/internal/read/**", "!$test"]
          allow:
            - github.com/cindex-project/cindex/runtime/internal/pg
            - github.com/cindex-project/cindex/runtime/internal/catalog
            - github.com/cindex-project/cindex/runtime/internal/ingest
            - github.com/cindex-project/cindex/runtime/internal/read
          deny:
            - pkg: github.com/cindex-project/cindex/runtime
              desc: read may import only the layers below it
        runtime-inspect:
          list-mode: lax
          files: ["${base-path}/runtime/internal/inspect/**", "!$test"]
          allow:
            - github.com/cindex-project/cindex/runtime/internal/pg
            - github.com/cindex-project/cindex/runtime/internal/catalog
            - github.com/cindex-project/cindex/runtime/internal/ingest
            - github.com/cindex-project/cindex/runtime/internal/read
            - github.com/cindex-project/cindex/runtime/internal/inspect
          deny:
            - pkg: github.com/cindex-project/cindex/runtime
              desc: inspect may import only the layers below it
        runtime-refresh:
          list-mode: lax
          files: ["${base-path}/runtime/internal/refresh/**", "!$test"]
          allow:
            - github.com/cindex-project/cindex/runtime/internal/pg
            - github.com/cindex-project/cindex/runtime/internal/catalog
            - github.com/cindex-project/cindex/runtime/internal/ingest
            - github.com/cindex-project/cindex/runtime/internal/read
            - github.com/cindex-project/cindex/runtime/internal/inspect
            - github.com/cindex-project/cindex/runtime/internal/refresh
          deny:
            - pkg: github.com/cindex-project/cindex/runtime
              desc: refresh may import only the layers below it
        runtime-webhook:
          list-mode: lax
          files: ["${base-path}/runtime/internal/webhook/**", "!$test"]
          allow:
            - github.com/cindex-project/cindex/runtime/internal/pg
            - github.com/cindex-project/cindex/runtime/internal/catalog
            - github.com/cindex-project/cindex/runtime/internal/ingest
            - github.com/cindex-project/cindex/runtime/internal/read
            - github.com/cindex-project/cindex/runtime/internal/inspect
            - github.com/cindex-project/cindex/runtime/internal/refresh
            - github.com/cindex-project/cindex/runtime/internal/webhook
          deny:
            - pkg: github.com/cindex-project/cindex/runtime
              desc: webhook may import only the layers below it
        runtime-serve:
          list-mode: lax
          files: ["${base-path}/runtime/internal/serve/**", "!$test"]
          allow:
            - github.com/cindex-project/cindex/runtime/internal/pg
            - github.com/cindex-project/cindex/runtime/internal/catalog
            - github.com/cindex-project/cindex/runtime/internal/ingest
            - github.com/cindex-project/cindex/runtime/internal/read
            - github.com/cindex-project/cindex/runtime/internal/inspect
            - github.com/cindex-project/cindex/runtime/internal/refresh
            - github.com/cindex-project/cindex/runtime/internal/webhook
            - github.com/cindex-project/cindex/runtime/internal/serve
          deny:
            - pkg: github.com/cindex-project/cindex/runtime
              desc: serve may import only the layers below it
        examples:
          list-mode: lax
          files: ["${base-path}/examples/**", "!$test"]
          allow:
            - github.com/cindex-project/cindex/examples
          deny:
            - pkg: github.com/cindex-project/cindex
              desc: examples may import no other top folder

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
