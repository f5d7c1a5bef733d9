import { execFileSync } from 'node:child_process';
import { expect, inject, test } from 'vitest';

const script = `
import { createRequire } from 'node:module';
const isLoaded = () => Object.keys(createRequire(import.meta.url).cache).some((file) => /@temporalio.client/.test(file));
const { PlanClient } = await import('durable-plan');
const before = isLoaded();
await (await PlanClient.connect({ config: { temporal: { address: process.argv[1] } } })).close();
console.log(before, isLoaded());
`;

test("Temporal's client is loaded by connect, and not by importing the package", () => {
  const args = ['--input-type=module', '--eval', script, inject('temporalAddress')];
  expect(execFileSync(process.execPath, args, { encoding: 'utf8', env: { NO_COLOR: '1' } })).toBe('false true\n');
});
