ARG NODE_IMAGE=node:24-bookworm-slim
ARG NATS_IMAGE=nats:2.12-alpine

FROM ${NATS_IMAGE} AS nats

FROM ${NODE_IMAGE} AS build
WORKDIR /src
COPY . .
# All other packages are in the bundle. Storing their gigabyte as a layer would take as long as the build.
RUN npm ci --cache /tmp/npm && npm run build \
  && mkdir unbundled && mv node_modules/better-sqlite3 node_modules/@vscode unbundled \
  && rm -rf node_modules /tmp/npm

FROM ${NODE_IMAGE}
WORKDIR /app
COPY --from=nats /usr/local/bin/nats-server /usr/local/bin/nats-server
COPY --from=build /src/unbundled node_modules
COPY --from=build /src/package.json ./
COPY --from=build /src/dist dist
ENTRYPOINT ["node", "/app/dist/cli.js", "container"]
