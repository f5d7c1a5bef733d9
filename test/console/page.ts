// Short ways to find things on a page, and to wait until it shows them.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, vi } from 'vitest';
import { pagePath } from '../../src/protocol/pages.js';

const require = createRequire(import.meta.url);
const axeSource = readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8');

export const patienceMs = 60_000;
export const eventually = (check) => vi.waitFor(check, { timeout: patienceMs, interval: 50 });

const byRole = (role) => (scope, name) => scope.getByRole(role, { name, exact: true });
export const button = byRole('button');
export const link = byRole('link');
export const dialog = byRole('dialog');
export const table = byRole('table');
export const field = (scope, label) => scope.getByLabel(label, { exact: true });
export const press = (scope, name) => button(scope, name).click();
export const follow = (scope, name) => link(scope, name).click();
export const panel = (page) => page.getByRole('complementary');
export const heading = (page) => page.locator('.page-head');

/** The card of a request, wherever it is shown. */
export function card(page, run, requestId) {
  return page.getByRole('article').filter({ has: page.locator(`a[href$="${pagePath(run.id, requestId)}"]`) });
}

/** A step in a graph, by its whole id. */
export function node(page, id) {
  return page.locator('.step-box .face').filter({ has: page.locator(`strong[title="${id}"]`) });
}

const squeezed = (text) => text.replace(/\s+/g, ' ').trim();
const textsOf = async (locator) => (await locator.allInnerTexts()).map(squeezed);

/** Waits until a page or a part of it shows all of these texts or patterns at once. Any white space is one space. */
export function sees(scope, ...wanted) {
  return eventually(async () => {
    const text = (await textsOf('goto' in scope ? scope.locator('body') : scope)).join(' ');
    for (const each of wanted) expect(text).toMatch(each);
  });
}

/** Waits until these are the texts of all that a locator finds, in order. */
export function lists(locator, texts) {
  return eventually(async () => expect(await textsOf(locator)).toEqual(texts));
}

export const lacks = (locator) => lists(locator, []);

/** Waits until a field is marked as wrong, and has this fault beside it. */
export async function hasFault(control, fault) {
  await control.and(control.page().locator('[aria-invalid=true]')).waitFor();
  await sees(control.page().locator(`[id="${await control.getAttribute('aria-describedby')}"]`), fault);
}

export function fitsWidth(page) {
  return eventually(async () => {
    const width = await page.locator('html').evaluate((root) => root.scrollWidth);
    expect(width, `The width of ${page.url()}`).toBeLessThanOrEqual(page.viewportSize().width);
  });
}

/** Fails the test, which goes on, if axe finds anything serious in either theme. A theme changes only colours. */
export async function isAccessible(page) {
  await lacks(page.getByRole('status').filter({ hasText: 'Loading…' }));
  if (!(await page.evaluate(() => 'axe' in globalThis))) await page.evaluate(axeSource);
  const rules = { dark: { runOnly: ['color-contrast', 'link-in-text-block'] }, light: {} };
  for (const [colorScheme, options] of Object.entries(rules)) {
    await page.emulateMedia({ colorScheme });
    const found = await page.evaluate(async (given) => {
      const { violations } = await globalThis.axe.run({ ...given, preload: false, resultTypes: ['violations'] });
      return violations
        .filter(({ impact }) => ['serious', 'critical'].includes(impact))
        .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
    }, options);
    expect.soft(found, `axe, ${colorScheme}, at ${page.url()}`).toEqual([]);
  }
}
