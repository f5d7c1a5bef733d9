// Walks the routes that the app really has. One that is not named here must be closed, and may change nothing
// for anybody but an operator.
import { beforeAll, expect, test } from 'vitest';
import { Runs } from '../../src/client/runs.js';
import { operations } from '../../src/operations/index.js';
import { roles } from '../../src/protocol.js';
import { routes as table } from '../../src/server/api/routes.js';
import { createApp } from '../../src/server/app.js';
import { ensureKey } from '../../src/signing/key.js';
import { tokens, useServing } from '../support/serving.js';

const open = [
  'GET /healthz',
  'POST /hooks/:name',
  'GET /auth/ways',
  'POST /auth/token',
  'POST /auth/sign-out',
  'GET /auth/link',
  'GET /auth/provider',
  'GET /auth/callback',
  'GET /assets/*',
  ...[
    '',
    'runs',
    'runs/:run_id',
    'runs/:run_id/requests/:request_id',
    'plans',
    'plans/*',
    'draft',
    'triggers',
    'locks',
  ].map((page) => `GET /${page}`),
];
const besidesOperators = {
  'POST /api/validate': ['viewer', 'approver', 'agent'],
  'POST /api/explain': ['viewer', 'approver', 'agent'],
  'POST /api/runs/:run_id/resumption': ['viewer', 'approver', 'agent'],
  'POST /api/runs/:run_id/revision': ['viewer', 'approver', 'agent'],
  'POST /api/runs': ['agent'],
  'POST /api/runs/:run_id/decisions': ['approver', 'agent'],
  'POST /api/runs/:run_id/approvals': ['approver'],
  'POST /api/runs/:run_id/send': ['approver'],
  'POST /api/runs/:run_id/abort': ['agent'],
  'POST /api/runs/:run_id/revise': ['agent'],
  'POST /api/runs/:run_id/resume': ['agent'],
};

const site = useServing({ worker: false });
let routes;
beforeAll(async () => {
  const { config, url } = site;
  const [key, runs] = [await ensureKey(config), await Runs.connect(config, {})];
  const app = createApp({ config, url, key, runs, log: console, closing: new AbortController().signal });
  await runs.temporal.close();
  const methodsOf = ({ method }) => (method === 'ALL' ? ['GET', 'POST', 'DELETE'] : [method]);
  const handlers = app.routes.filter(({ method, path }) => method !== 'ALL' || path !== '/*');
  routes = [...new Set(handlers.flatMap((route) => methodsOf(route).map((method) => `${method} ${route.path}`)))];
});

/** As JSON and as a stream. The parameters name nothing, so nothing changes. */
function ask(token, route, suffix = '') {
  const [method, path] = route.split(' ');
  const given = path.replace(/:\w+(\{.*?\})?|\*/g, 'none') + suffix;
  return Promise.all(
    ['application/json', 'text/event-stream'].map((accept) => site.api(token, method, given, undefined, { accept })),
  );
}

const isGuards = ({ status, headers }) => status === 401 && headers.get('www-authenticate') === 'Bearer';

test('only the routes that are marked open answer without a sign-in', async () => {
  const answering = new Set();
  for (const route of routes) {
    for (const token of [null, 'wrong']) if (!(await ask(token, route)).every(isGuards)) answering.add(route);
  }
  expect([...answering].sort()).toEqual(open.toSorted());
  expect(routes).toEqual(expect.arrayContaining(['GET /api/runs/:run_id/events', ...Object.keys(besidesOperators)]));
});

test('no suffix or other method gets past the guard', async () => {
  for (const route of routes.filter((each) => each.includes(' /api/'))) {
    for (const suffix of ['/', '/healthz', '.js', '?/healthz', '%2F..%2F..%2Fhealthz', ';/hooks/x'])
      expect((await ask(null, route, suffix)).every(isGuards), route + suffix).toBe(true);
    for (const method of ['HEAD', 'OPTIONS', 'PUT'])
      expect((await ask(null, route.replace(/^\w+/, method))).every(isGuards), `${method} ${route}`).toBe(true);
  }
});

test.each(roles)('the role %s gets what its row of the table says', async (role) => {
  for (const route of routes.filter((each) => !open.includes(each))) {
    const may = role === 'operator' || route.startsWith('GET ') || besidesOperators[route]?.includes(role);
    for (const { status } of await ask(tokens[role], route))
      expect(may ? [200, 400, 404] : [403], route).toContain(status);
  }
});

test('DPLAN_TOKEN leaves no change to be made directly', () => {
  const isSent = (operation) => table.some((row) => row.operation === operation && row.method !== 'GET');
  const direct = Object.entries(operations).filter(([, each]) => !each.roles.includes('viewer') && !isSent(each));
  // No command uses this one.
  expect(direct.map(([name]) => name)).toEqual(['execute']);
});
