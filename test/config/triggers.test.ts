import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/index.js';
import { project } from './project.js';

const hook = 'webhook: {scheme: GitHub, secret_env: S}';

async function load(trigger) {
  return (await loadConfig({ cwd: project({ 'dplan.config.yaml': `triggers:\n  ${trigger}\n` }) })).triggers;
}

test("a trigger's values stay as they were written", async () => {
  const [{ scheme, does }] = await load(`a: {plan: p, ${hook}, inputs: {v: '1.10', n: 1.5, id: 1234567890123456789}}`);
  expect([scheme, does.inputs]).toEqual(['github', { v: '1.10', n: 1.5, id: '1234567890123456789' }]);
});

test("braces that are not a trigger's, or that an expression quotes, are let through", async () => {
  const inputs = { a: '${HOME} {{ name }}', b: "${{ '{{ trigger.name }}' }}" };
  expect((await load(`a: {plan: p, ${hook}, inputs: ${JSON.stringify(inputs)}}`))[0].does.inputs).toEqual(inputs);
});

test.each([
  [`a: {plan: p, ${hook}, inputs: {version: 1.10}}`, /1\.10 in triggers\.a\.inputs\.version is read as[^]*in quotes/],
  [`a: {${hook}, send: {run: r, event: e, data: [01234]}}`, /01234 in triggers\.a\.send\.data\[0\] is read as/],
  [`a: {plan: p, ${hook}, inputs: {sha: trigger.body.after}}`, /write "\$\{\{ trigger\.body\.after \}\}"/],
  [`a: {plan: p, ${hook}, inputs: {sha: 'at \${trigger.body.after}'}}`, /write "\$\{\{ trigger\.body\.after \}\}"/],
  [`a: {${hook}, send: {run: '{{ trigger.body.run }}', event: e}}`, /write "\$\{\{ trigger\.body\.run \}\}"/],
  [`a: {${hook}, send: {run: trigger.body.run, event: e}}`, /passed on as this very text/],
  [`a: {plan: '\${{ trigger.body.plan }}', ${hook}}`, /"plan" must be the name of a plan, with no expression/],
  [`a: {plan: p, ${hook}, when: body.ref}`, /"body" cannot be read here/],
  [`a: {plan: p, ${hook}, when: trigger.headers.authorization}`, /leaves out "authorization"/],
  [`a: {plan: p, ${hook}, inputs: {k: '\${{ trigger.query.api_key }}'}}`, /leaves out "api_key"/],
  [`a b: {plan: p, ${hook}}`, /schema {2}A trigger's name has 1 to 64 letters/],
  [`a: {plan: p, ${hook}, send: {run: r, event: e}}`, /"plan" or "send", not both/],
  ['a: {plan: p}', /must have "schedule" or "webhook"/],
])('%s is refused', async (trigger, message) => {
  await expect(load(trigger)).rejects.toThrow(message);
});
