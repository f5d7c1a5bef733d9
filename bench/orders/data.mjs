// The orders, the catalog and the reports that they must give. Every order and every page shows in a report.
import { range } from '../shapes.mjs';

const productsInPage = 5;

const productAt = (at) => ({ sku: `SKU-${at}`, name: `Product ${at}`, cents: 199 + ((at * 7919) % 9000) });

export const productsOn = (page) => range(productsInPage).map((at) => productAt(page * productsInPage + at));

const productOrdered = (at, pages) => productsOn(at % pages)[Math.floor(at / pages) % productsInPage];

export const orderAt = (at, { pages, regions }) => ({
  id: `order-${String(at).padStart(7, '0')}`,
  customer: `customer-${(at * 31) % 400}@example.com`,
  region: `region-${at % regions}`,
  sku: productOrdered(at, pages).sku,
  quantity: 1 + (at % 7),
});

/** By file name. It shares no code with any side's sums. */
export function expectedReports(size) {
  const reports = range(size.regions).map((first) => {
    const region = `region-${first}`;
    const lines = range(size.files)
      .filter((at) => at % size.regions === first)
      .map((at) => {
        const { id, quantity } = orderAt(at, size);
        return { id, cents: quantity * productOrdered(at, size.pages).cents };
      });
    return [`${region}.json`, { region, cents: lines.reduce((sum, { cents }) => sum + cents, 0), lines }];
  });
  return Object.fromEntries(reports);
}
