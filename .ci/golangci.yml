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
          deny:
            - pkg: github.com/cindex-project/cindex
              desc: runtime may import grammar only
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
