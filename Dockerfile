# The worker, and the server. Temporal's native module needs glibc, which rules out Alpine.
# This image has never been built. The pruned package and docker/ssh.sh were tried outside a container, on Debian 12.
FROM node:20-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json LICENSE ./
COPY scripts scripts
COPY src src
# Packing builds, and picks the files that a release holds.
RUN npm pack && tar -xzf durable-plan-*.tgz && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:20-bookworm-slim
# The native module reads the system's certificates, and the slim image has none.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates git libnss-wrapper openssh-client \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /app/package /app
COPY --from=build /app/node_modules /app/node_modules
COPY docker/ssh.sh /usr/local/bin/ssh
RUN ln -s /app/dist/cli/main.js /usr/local/bin/dplan \
  && chmod 755 /usr/local/bin/ssh /home/node \
  && install -d -o node -g node /project
# Keys and git's config are mounted in one place, whichever user the container runs as.
ENV HOME=/home/node
USER node
WORKDIR /project
ENTRYPOINT ["dplan"]
CMD ["worker"]
