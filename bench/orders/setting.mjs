// Lays out what the `orders` row reads, and checks what it wrote. All sides have the same files and the same server.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { lazy, scratchFolder, startService } from '../compare/resources.mjs';
import { range } from '../shapes.mjs';
import { expectedReports, orderAt } from './data.mjs';

export const sharedWorkspace = lazy(scratchFolder);

/** A process of its own, since this one is the client of some sides and idle for others. */
const catalog = lazy(async () => {
  const file = path.join(import.meta.dirname, 'catalog.mjs');
  const child = await startService(process.execPath, [file], { ipc: true, ready: /catalog is ready/ });
  return (await once(child, 'message'))[0];
});

function writeOrders(folder, size) {
  fs.mkdirSync(folder);
  for (const order of range(size.files).map((at) => orderAt(at, size)))
    fs.writeFileSync(path.join(folder, `${order.id}.json`), JSON.stringify(order, null, 2));
}

/** Each sample writes to a new folder, so none can pass on the reports of another. */
export async function prepareOrders(size) {
  const workspace = sharedWorkspace();
  const orders = `orders-${size.files}-${size.pages}-${size.regions}`;
  if (!fs.existsSync(path.join(workspace, orders))) writeOrders(path.join(workspace, orders), size);
  const out = path.basename(fs.mkdtempSync(path.join(workspace, 'reports-')));
  return { ...size, workspace, inputs: { orders, catalog: await catalog(), pages: size.pages, out } };
}

export function verifyReports(count, size) {
  const folder = path.join(size.workspace, size.inputs.out);
  const written = fs.readdirSync(folder).map((name) => [name, JSON.parse(fs.readFileSync(path.join(folder, name)))]);
  assert.deepEqual(Object.fromEntries(written), expectedReports(size));
  assert.equal(count, size.regions);
}
