# For builders that want a Dockerfile. `make image` needs none, and is what the tests cover.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN make programs PLATFORMS=linux/${TARGETARCH:-$(go env GOARCH)} VERSION=$VERSION \
 && install -d -m 1777 /image/tmp \
 && install -D -m 644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt \
 && install dist/linux_*/plumb /image/plumb

FROM scratch
COPY --from=build /image /
USER 65532:65532
ENTRYPOINT ["/plumb"]
CMD ["serve"]
