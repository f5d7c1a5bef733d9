// The agents' model, on loopback. It chooses each write once, whatever it is told of the one before.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { atEnd } from '../compare/resources.mjs';

const script = [
  { tool: 'soak__reconciled', name: 'first' },
  { tool: 'soak__blind', name: 'second' },
];

function choiceAfter(messages) {
  const next = script[messages.filter(({ role }) => role === 'tool').length];
  if (!next) return { delta: { content: 'Done.' }, finish_reason: 'stop' };
  const [, run] = /Write for <(.+?)>/.exec(JSON.stringify(messages));
  const call = { name: next.tool, arguments: JSON.stringify({ run, kind: 'agent', name: next.name }) };
  const delta = { tool_calls: [{ index: 0, id: next.name, type: 'function', function: call }] };
  return { delta, finish_reason: 'tool_calls' };
}

/** Gives its `base_url`. */
export async function startModel() {
  const server = createServer(async (request, response) => {
    // A worker may be killed while it asks.
    const body = await json(request).catch(() => null);
    if (!body) return response.destroy();
    const choices = [{ index: 0, ...choiceAfter(body.messages) }];
    const usage = { prompt_tokens: 100, completion_tokens: 20 };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify({ choices, usage })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/v1`;
}
