# Without a C compiler the build leaves out pg_query_go, which only checks SQL.
ifeq ($(shell command -v $(firstword $(shell go env CC 2>/dev/null) cc)),)
export CGO_ENABLED := 0
endif

# Finds or installs PostgreSQL for the command that follows.
WITH_POSTGRES = CINDEX_PG_BIN="$$(.ci/postgres)" && export CINDEX_PG_BIN &&

PACKAGES ?= ./...
VERSIONS ?= 14 15 16 17 18
RELEASE ?= $(shell git describe --tags --always --dirty 2>/dev/null)
PREFIX ?= /usr/local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: build install dist site coverage test-recordings test-deploy test test-versions test-streams test-console test-npm test-clients torture torture-webhooks soak conformance bench bench-quick demo lint clean

build:
	go build -ldflags '-X main.release=$(RELEASE)' -o bin/cindex ./cmd/cindex

# Go is seldom on the PATH of `sudo make install`, which then takes what `make build` left.
install: $(if $(shell command -v go),build,bin/cindex)
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/cindex '$(DESTDIR)$(PREFIX)/bin/cindex'

# Static binaries in archives, with checksums, in dist/. RELEASE names the version.
dist:
	RELEASE='$(RELEASE)' .ci/dist $(PLATFORMS)

test:
	$(WITH_POSTGRES) .ci/test '$(PACKAGES)' $(TESTFLAGS)

# The share of statements that `make test` runs, those run by the binary included.
coverage:
	$(WITH_POSTGRES) .ci/coverage

# Every recording through every way of refreshing. In `make test` they take turns.
test-recordings:
	$(WITH_POSTGRES) go test -count=1 -run 'TestRecordings$$' ./golden/refresh -all

# The suite on each major version of PostgreSQL.
test-versions:
	MAKE="$(MAKE)" .ci/test-versions $(VERSIONS)

# Every conformance case, with the counts. `make test` takes a sample of them.
conformance:
	$(WITH_POSTGRES) go test -count=1 -v -run 'Cases$$' ./golden/authoring -all

# Live connections that stay open past the server's time-outs. It takes over a minute.
test-streams:
	$(WITH_POSTGRES) go test -count=1 -run Outlive ./golden/serve -long

# The files in deploy/, each checked by its own tool, the pg_cron schedule run for real, and cindex behind PgBouncer.
test-deploy:
	tools="$$(.ci/deploy-tools)" && $(WITH_POSTGRES) PATH="$$tools:$$PATH" go test -count=1 -run TestDeploy ./golden/serve -tools

# The console in headless Chromium, which must be on PATH. The tag keeps its driver out of other builds.
test-console:
	$(WITH_POSTGRES) go test -count=1 -tags browser -run TestConsole ./golden/serve

# A GraphQL client and the TypeScript consumer, with their packages from npm. It needs node.
test-npm:
	$(WITH_POSTGRES) go test -count=1 -tags npm -run TestNPM ./golden/serve

# Clients made by openapi-typescript, oapi-codegen and genqlient from `cindex schema`, against a server. It needs node.
test-clients:
	$(WITH_POSTGRES) go test -count=1 -timeout 30m -tags npm -run TestGenerated ./golden/serve

# The model test at length. `make test` plays the first few of these histories.
torture:
	$(WITH_POSTGRES) go test -count=1 -v -timeout 6h ./golden/model -histories 1000

# 100,000 events to a webhook that fails 30% of requests, from a server that is killed again and again.
torture-webhooks:
	$(WITH_POSTGRES) go test -count=1 -v -timeout 30m ./golden/serve -run TestWebhookSoak -events 100000

# A steady load of transactions, queries and webhooks, through restarts of cindex and PostgreSQL.
# The database lives in TMPDIR, which should be on a disk.
DURATION ?= 30m
soak:
	$(WITH_POSTGRES) go test -count=1 -v -timeout 0 -run TestSoak ./golden/bench -duration $(DURATION)

# Speed, as ratios between contenders on one synthetic ledger. ONLY is a regular expression
# that picks sections. DATA is a folder in which the loaded ledger is kept between runs.
RECORDS ?= 400000
ROUNDS ?= 3
bench:
	$(WITH_POSTGRES) go test -count=1 -v -timeout 0 -run TestBench ./golden/bench \
		-records $(RECORDS) -rounds $(ROUNDS) -only '$(value ONLY)' -data '$(abspath $(DATA))'

bench-quick: RECORDS = 20000
bench-quick: ROUNDS = 1
bench-quick: bench

# Records golden/upgrade/releases/NUMBER with that release's BINARY. Use the oldest PostgreSQL at hand, with its pg_dump.
.PHONY: upgrade-fixture
upgrade-fixture:
	$(WITH_POSTGRES) go test -count=1 ./golden/upgrade -run TestRecord -record -release '$(NUMBER)' -binary '$(abspath $(BINARY))'

# Builds each release from git's history, and checks that it refuses what this build has upgraded.
.PHONY: test-releases
test-releases:
	$(WITH_POSTGRES) for commit in golden/upgrade/releases/*/commit; do \
		number=$$(basename "$$(dirname $$commit)") && source="$$PWD/.tools/release-$$number" && \
		rm -rf "$$source" && mkdir -p "$$source" && git archive "$$(cat $$commit)" | tar -x -C "$$source" && \
		CGO_ENABLED=0 go build -C "$$source" -buildvcs=false -o cindex ./cmd/cindex && \
		go test -count=1 ./golden/upgrade -run TestReleaseRefuses -release $$number -binary "$$source/cindex" || exit 1; \
	done && go test -count=1 ./golden/upgrade -run TestInterrupted -every-file

demo: build
	@$(WITH_POSTGRES) exec bin/cindex demo

# The manual as a site, in bin/site.
site:
	docs/site/build

lint:
	.ci/lint

clean:
	rm -rf bin dist .tools
