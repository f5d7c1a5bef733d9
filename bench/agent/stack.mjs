// A local stack whose model is a script, behind the Chat Completions API on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { PlanClient } from 'durable-plan';
import { atEnd } from '../compare/resources.mjs';
import { scratchProject } from '../project.mjs';

const event = (fields) => `data: ${JSON.stringify(fields)}\n\n`;

/** `model.script` takes a request's messages, and gives the deltas of the reply. */
async function startModel() {
  const model = {};
  const server = createServer(async (request, response) => {
    const { messages } = await json(request);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    let reason = 'stop';
    for await (const delta of model.script(messages)) {
      if (delta.tool_calls) reason = 'tool_calls';
      response.write(event({ choices: [{ index: 0, delta }] }));
    }
    const usage = { prompt_tokens: 100, completion_tokens: 20 };
    response.end(`${event({ choices: [{ index: 0, delta: {}, finish_reason: reason }], usage })}data: [DONE]\n\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}/v1` });
}

export async function startStack() {
  const model = await startModel();
  const { cwd, dplan, remove } = await scratchProject({
    tools: [path.join(import.meta.dirname, '../noise.mjs')],
    models: { default: { provider: 'openai-compatible', model: 'script', base_url: model.url } },
  });
  atEnd(remove);
  const starting = dplan('up');
  // A stack that is still starting would outlive its removal.
  atEnd(() => starting.catch(() => {}));
  const { address } = await starting;
  const client = await PlanClient.connect({ cwd });
  atEnd(() => client.close());
  return { cwd, address, client, model };
}
