# Build from the root of the checkout: docker build --file deploy/docker/Dockerfile --tag toolgate .
FROM node:24-trixie-slim AS node
FROM ghcr.io/astral-sh/uv:0.14.0 AS uv

FROM rust:1.95-trixie AS build
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv
COPY --from=node /usr/local /usr/local
WORKDIR /src
COPY . .
RUN scripts/package \
    && mkdir /package \
    && tar -xzf target/dist/toolgate-*.tar.gz --strip-components=1 -C /package

# `--target slim` is enough where every server is remote.
FROM debian:trixie-slim AS slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 toolgate \
    && useradd --uid 10001 --gid 10001 --home-dir /var/lib/toolgate --shell /usr/sbin/nologin toolgate \
    && install --directory --owner toolgate --group toolgate --mode 0700 /var/lib/toolgate
COPY --from=build /package /usr/local
# The data is one level down, because the root of a mounted volume can't always be made private.
ENV TOOLGATE_DATA_DIR=/var/lib/toolgate/data \
    TOOLGATE_LISTEN=0.0.0.0:8000
USER 10001:10001
WORKDIR /var/lib/toolgate
VOLUME /var/lib/toolgate
EXPOSE 8000
# The probes answer plain HTTP even with TLS on.
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD curl --fail --silent --show-error --noproxy '*' \
    "http://127.0.0.1:${TOOLGATE_LISTEN##*:}/readyz" || exit 1
ENTRYPOINT ["toolgate"]
CMD ["serve"]

# Stdio servers run inside the container, and most start with npx or uvx.
FROM slim
USER root
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git libatomic1 python3 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=node /usr/local /usr/local
COPY --from=uv /uv /uvx /usr/local/bin/
USER 10001:10001
