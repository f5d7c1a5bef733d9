// What plan.yaml does, for the other sides. Temporal bundles this file, so it imports nothing of Node's.
import { inLanes, range } from '../shapes.mjs';

export function reportsOf(orders, products) {
  const prices = new Map(products.map(({ sku, cents }) => [sku, cents]));
  const reports = {};
  for (const { id, region, sku, quantity } of orders) {
    const report = (reports[region] ??= { region, cents: 0, lines: [] });
    const cents = quantity * prices.get(sku);
    report.cents += cents;
    report.lines.push({ id, cents });
  }
  return Object.values(reports);
}

/** `steps` are those of steps.mjs, made durable. The sums are deterministic, so they need no step of their own. */
export async function inOrders({ workspace, inputs, lanes }, steps) {
  const files = await steps.listOrders(`${workspace}/${inputs.orders}`);
  const orders = await inLanes(files, lanes, steps.readOrder);
  const pages = await inLanes(range(inputs.pages), lanes, (page) => steps.fetchProducts(inputs.catalog, page));
  const reports = reportsOf(orders, pages.flat());
  await inLanes(reports, lanes, (report) => steps.saveReport(`${workspace}/${inputs.out}`, report));
  return reports.length;
}
