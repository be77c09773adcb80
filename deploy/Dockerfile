# From the top of the checkout:
#
#   docker build -f deploy/Dockerfile --build-arg RELEASE="$(git describe --tags --always)" -t cindex .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH RELEASE
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.release=$RELEASE" -o /cindex ./cmd/cindex
# Large windows are spooled to /tmp, by whichever user the container is given.
RUN mkdir /skeleton && mkdir -m 1777 /skeleton/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /cindex /usr/local/bin/cindex
COPY --from=build /skeleton/ /
COPY LICENSE /LICENSE
USER 65532:65532
WORKDIR /project
EXPOSE 8080 9464
ENTRYPOINT ["/usr/local/bin/cindex"]
CMD ["--help"]
