FROM node:24.16.0-bookworm-slim AS build
# For the SQLite driver, where no prebuilt binary can be downloaded.
RUN apt-get update && apt-get install -y --no-install-recommends python3 make g++
WORKDIR /app
COPY . .
RUN npm ci
RUN npm prune --omit=dev --ignore-scripts

FROM node:24.16.0-bookworm-slim
# Debian packages for the local sandbox or for MCP servers.
ARG EXTRA_PACKAGES=""
RUN [ -z "$EXTRA_PACKAGES" ] || (apt-get update && apt-get install -y --no-install-recommends $EXTRA_PACKAGES && rm -rf /var/lib/apt/lists)
WORKDIR /app
COPY --from=build /app/package.json package.json
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/skills skills
RUN install -d -o node -g node -m 700 data models
USER node
ENV NODE_ENV=production HTTP_PORT=8080 MODELS_DIR=/app/models
VOLUME /app/data
HEALTHCHECK --start-period=30s CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.HTTP_PORT}/healthz`).then((answer) => process.exit(answer.ok ? 0 : 1))"]
ENTRYPOINT ["node", "dist/skald.js"]
CMD ["start"]
