import { callWithUsage } from '../../../src/calls/call.js';
import { resourcesWith } from '../../activities/resources.js';

export const providers = ['anthropic', 'openai', 'openai-compatible'];

const input = { type: 'object', properties: { id: { type: 'string' }, n: { type: 'integer' } }, required: ['id'] };

export const tool = (name, fields = {}) => ({ name, description: `Does ${name}`, input, run() {}, ...fields });

/** Calls `llm` as a worker with this config would. It gives the result, and the text of each stream of the log. */
export async function asker(config, { tools = [tool('shop.find')], root = undefined, segments = new Map() } = {}) {
  const { catalog } = await resourcesWith(config, tools, root);
  async function ask(args, fields = {}) {
    const logged = {};
    const append = (stream, text) => void (logged[stream] = (logged[stream] ?? '') + text);
    const call = { tool: 'llm', args, idempotencyKey: 'k', attempt: 1, timeoutMs: 60_000, ...fields };
    const openLog = () => ({ append, close() {} });
    const result = await callWithUsage(catalog, call, {
      signal: new AbortController().signal,
      log() {},
      openLog,
      segments,
    });
    return { ...result, logged, output: result.outcome.output, error: result.outcome.error };
  }
  /** The turn after `last`, or the first. Each call of `last` gets a result, unless `results` are given. */
  function turn(last, { tools = ['shop.find'], plans = [], ...args } = {}, fields = {}) {
    const results = last?.output.calls?.map(({ id }, at) => ({ id, content: `Result ${at}` }));
    const agent = { after: last?.output.stored ?? null, tools, plans };
    return ask({ ...(last ? results && { results } : { prompt: 'Help' }), ...args, agent }, fields);
  }
  return { ask, turn, catalog, segments };
}
