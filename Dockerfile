FROM node:24.11.1-bookworm-slim AS build
# For the SQLite driver, where no prebuilt binary can be downloaded.
RUN apt-get update && apt-get install -y --no-install-recommends python3 make g++
WORKDIR /app
COPY . .
RUN npm ci
RUN npm prune --omit=dev --ignore-scripts

FROM node:24.11.1-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN install -d -o node -g node data
USER node
VOLUME /app/data
ENTRYPOINT ["node", "dist/skald.js"]
CMD ["start"]
