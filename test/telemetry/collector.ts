// An OTLP receiver on loopback. It reads the spans of JSON requests, and keeps the bytes of all.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { vi } from 'vitest';

const plain = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

function spansIn({ resourceSpans }) {
  return resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans
      .flatMap(({ spans }) => spans)
      .map((span) => ({ ...span, ...plain(resource.attributes), ...plain(span.attributes) })),
  );
}

/** While `status` is null, it answers nothing. */
export async function startCollector(status: number | null = 200) {
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    collector.requests.push({ url: request.url, headers: request.headers, body, closed: once(response, 'close') });
    if (collector.status === null) return;
    if (request.headers['content-type'] === 'application/json') collector.spans.push(...spansIn(JSON.parse(body)));
    response.writeHead(collector.status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const collector = {
    status,
    url: `http://127.0.0.1:${server.address().port}`,
    requests: [],
    spans: [],
    /** The spans of the runs with this id, once they have ended this many times. */
    async spansOf(runId, endings = 1) {
      const own = () => collector.spans.filter((span) => span['dplan.run.id'] === runId);
      await until(() => own().filter((span) => span['dplan.status']).length >= endings);
      return own();
    },
    close: () => server.close().closeAllConnections(),
  };
  return collector;
}

export const until = (holds: () => unknown) => vi.waitUntil(holds, { timeout: 30_000, interval: 10 });
