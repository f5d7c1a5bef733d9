// A caller of the two servers, which tries again until one of them answers.
import assert from 'node:assert/strict';
import { createHmac, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { operator, tokenVariable } from './project.mjs';
import { patienceMs, waitFor } from './waiting.mjs';

const [retryMs, requestMs] = [500, 60_000];

export const runPath = (id) => `runs/${encodeURIComponent(id)}`;

/** It notes on a server's life whether it `hasAnswered` and how many `posts` are open, and favours one that `isMarked`. */
export function createApi(servers, env) {
  /** How often a POST was cut off, or got each status of 500 or more. */
  const setbacks = {};
  let turn = 0;

  async function choose() {
    let lives;
    await waitFor('a server', () => (lives = servers.flatMap(({ life }) => life ?? [])).length > 0);
    return lives.find(({ isMarked }) => isMarked) ?? lives[turn++ % lives.length];
  }

  async function attempt(path, request) {
    const life = await choose();
    const posts = request.method === 'POST' ? 1 : 0;
    life.posts = (life.posts ?? 0) + posts;
    try {
      const response = await fetch(`${life.url}/${path}`, { ...request, signal: AbortSignal.timeout(requestMs) });
      const reply = await response.json();
      life.hasAnswered ||= response.ok;
      return { status: response.status, reply };
    } catch (error) {
      return { status: 'cut off', reply: error.message };
    } finally {
      life.posts -= posts;
    }
  }

  async function call(path, request, expected) {
    for (const end = Date.now() + patienceMs; ; await sleep(retryMs)) {
      const { status, reply } = await attempt(path, request);
      if (expected.includes(status)) return reply;
      const mayPass = status === 'cut off' || status >= 500;
      assert(mayPass && Date.now() < end, `${path} ${request.body ?? ''}: ${status}, ${JSON.stringify(reply)}`);
      if (request.method === 'POST') setbacks[status] = (setbacks[status] ?? 0) + 1;
    }
  }

  const as = (person) => ({ authorization: `Bearer ${env[tokenVariable(person)]}` });
  return {
    setbacks,
    get: (path, expected = [200]) => call(`api/${path}`, { headers: as(operator) }, expected),
    post: (path, fields, { person = operator, expected = [200, 201] } = {}) =>
      call(`api/${path}`, { method: 'POST', headers: as(person), body: JSON.stringify(fields) }, expected),
    deliver(hook, fields) {
      const body = JSON.stringify(fields);
      const headers = {
        'content-type': 'application/json',
        'x-github-delivery': randomUUID(),
        'x-hub-signature-256': `sha256=${createHmac('sha256', env.SOAK_HOOK_SECRET).update(body).digest('hex')}`,
      };
      return call(`hooks/${hook}`, { method: 'POST', headers, body }, [202]);
    },
  };
}
