# Without a C compiler the build leaves out pg_query_go, which only checks SQL.
ifeq ($(shell command -v $(firstword $(shell go env CC))),)
export CGO_ENABLED := 0
endif

# Finds or installs PostgreSQL for the command that follows.
WITH_POSTGRES = CINDEX_PG_BIN="$$(.ci/postgres)" && export CINDEX_PG_BIN &&

PACKAGES ?= ./...
VERSIONS ?= 14 15 18

.PHONY: build test test-versions test-streams torture torture-webhooks conformance bench bench-quick demo lint clean

build:
	go build -o bin/cindex ./cmd/cindex

# Building tern first keeps its compile time out of the tests' deadlines.
test: build
	go tool tern version
	$(WITH_POSTGRES) go test $(TESTFLAGS) $(PACKAGES)

# The suite on each major version of PostgreSQL.
test-versions:
	MAKE="$(MAKE)" .ci/test-versions $(VERSIONS)

# Every conformance case, with the counts. `make test` takes a sample of them.
conformance:
	$(WITH_POSTGRES) go test -count=1 -v -run 'Cases$$' ./golden/conformance -all

# Live connections that stay open past the server's time-outs. It takes over a minute.
test-streams:
	$(WITH_POSTGRES) go test -count=1 -run Outlive ./golden/live -long

# The model test at length. `make test` plays the first few of these histories.
torture:
	$(WITH_POSTGRES) go test -count=1 -timeout 2h ./golden/model -histories 1000

# 100,000 events to a webhook that fails 30% of requests, from a server that is killed again and again.
torture-webhooks:
	$(WITH_POSTGRES) go test -count=1 -v -timeout 30m ./golden/webhooks -run Soak -events 100000

# Speed, as ratios between contenders on one synthetic ledger. ONLY is a regular expression
# that picks sections. DATA is a folder in which the loaded ledger is kept between runs.
RECORDS ?= 1000000
ROUNDS ?= 3
bench:
	$(WITH_POSTGRES) go test -count=1 -v -timeout 0 ./golden/bench \
		-records $(RECORDS) -rounds $(ROUNDS) -only '$(value ONLY)' -data '$(abspath $(DATA))'

bench-quick: RECORDS = 20000
bench-quick: ROUNDS = 1
bench-quick: bench

demo: build
	@$(WITH_POSTGRES) exec bin/cindex demo

lint:
	.ci/lint

clean:
	rm -rf bin .tools
