import { expect, test } from 'vitest';
import { tools as listing } from '../src/operations/authoring.js';
import { perform } from '../src/operations/operation.js';
import { toolSearch } from '../src/tool-search.js';
import { resourcesWith } from './activities/resources.js';

const tools = Object.entries({
  'shop.reverse': 'Refund an order',
  'shop.list_orders': 'Lists what a customer has bought',
  'crm.getCompanyAddress': 'Looks one up',
  'crm.parseHTMLPage': 'Reads markup',
  'github.create_issue': 'Opens a ticket',
  'jp.weather': '東京の天気を調べる',
  'math.add': 'Gives a + b',
}).map(([name, description]) => ({ name, description }));
const search = await toolSearch(tools);
const names = (found) => found.map(({ name }) => name);

test.each([
  ['refund order', ['shop.reverse']],
  ['Refunding the orders', ['shop.reverse']],
  ['refundOrder', ['shop.reverse']],
  ['order', ['shop.list_orders', 'shop.reverse']],
  ['list order', ['shop.list_orders']],
  ['companies addresses', ['crm.getCompanyAddress']],
  ['get_company_address', ['crm.getCompanyAddress']],
  ['html page', ['crm.parseHTMLPage']],
  ['GitHub issues', ['github.create_issue']],
  ['refund money quickly', ['shop.reverse']],
  ['天気', ['jp.weather']],
  ['a + b', ['math.add']],
  ['teleport', []],
  ['???', []],
])('%j finds %j', (query, found) => {
  expect(names(search.find(query))).toEqual(found);
});

test('any piece of a name or a description finds its tool', () => {
  for (const tool of tools) {
    const text = `${tool.name} ${tool.description}`.toUpperCase();
    for (let at = 0; at < text.length; at++) expect(search.find(text.slice(at, at + 7))).toContain(tool);
  }
});

test('a goal is related to the tools that share a word of substance, the closest first', () => {
  expect(names(search.relatedTo('Give a refund for the order'))).toEqual([
    'shop.reverse',
    'shop.list_orders',
    'math.add',
  ]);
});

test("an agent's search leaves out what the policy denies", async () => {
  const given = tools.map((tool) => ({ ...tool, effect: 'read', input: { type: 'object' }, run: () => null }));
  const { catalog } = await resourcesWith({ policy: { deny: 'shop.list_*' } }, given);
  const found = await perform(listing, { search: 'shop orders' }, { actor: { role: 'agent' }, catalog });
  expect(names(found)).toEqual(['shop.reverse']);
});
