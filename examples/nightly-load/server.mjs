// Stands for a shop that gives out a day's 230 orders 50 at a time, and for a chat. It prints each request.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { parseArgs } from 'node:util';

const { values } = parseArgs({
  options: { port: { type: 'string', default: '8702' }, 'fail-page': { type: 'string' } },
});
const [ordersInDay, pageSize] = [230, 50];
/** As many as a step has attempts, so that the run fails and its resume does not. */
let failuresLeft = 3;

function pageOf({ pathname, searchParams }) {
  const day = searchParams.get('day');
  const cursor = /^after-(\d+)$/.exec(searchParams.get('cursor') ?? 'after-0');
  if (pathname !== '/orders' || !day || !cursor) return [400, { error: 'Ask for /orders?day=DAY&cursor=CURSOR' }];

  const start = Number(cursor[1]);
  const page = Math.floor(start / pageSize) + 1;
  const fails = page === Number(values['fail-page']) && failuresLeft-- > 0;
  console.log(`${day}: page ${page} ${fails ? 'failed' : 'sent'}`);
  if (fails) return [503, { error: 'The database is being backed up' }];

  const end = Math.min(start + pageSize, ordersInDay);
  const orders = [];
  for (let n = start + 1; n <= end; n++) orders.push({ id: `A${n}`, day, customer: `C${n % 40}`, cents: 500 + n * 35 });
  return [200, { orders, next: end < ordersInDay ? `after-${end}` : null }];
}

async function answer(request) {
  if (request.url !== '/chat') return pageOf(new URL(request.url, 'http://127.0.0.1'));
  console.log(`chat: ${(await json(request)).text}`);
  return [200, {}];
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request).catch((error) => [400, { error: error.message }]);
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
});
server.listen(Number(values.port), '127.0.0.1', () => console.log(`The shop is at 127.0.0.1:${server.address().port}`));
