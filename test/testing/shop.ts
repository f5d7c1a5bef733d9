import { onTestFinished } from 'vitest';
import { buildCatalog } from '../../src/catalog/index.js';
import { resolveConfig } from '../../src/config/index.js';
import { testPlan } from '../../src/testing.js';

/** Tools that note each real call. */
export function shop() {
  const called = [];
  const tool = (name, effect, more) => ({
    name,
    effect,
    input: {
      type: 'object',
      properties: { n: { type: 'integer' }, to: {}, url: { type: 'string', pattern: '^https:' } },
    },
    run(args) {
      called.push(name);
      if (args.fail) throw new Error('It broke.');
      return args.value ?? null;
    },
    ...more,
  });
  const tools = [
    tool('t.read', 'read'),
    tool('t.write', 'write'),
    tool('t.put', 'idempotent'),
    tool('t.typed', 'read', { output: { type: 'object', required: ['total'] } }),
    tool('t.reconciled', 'write', { reconcile: () => called.push('reconcile') }),
    tool('t.mail', 'write', { targets: ['to'] }),
  ];
  return {
    called,
    tools,
    test: (plan, options) => testPlan(plan, { tools, config: {}, ...options }),
    async catalog(config = {}) {
      const catalog = await buildCatalog(resolveConfig(config, import.meta.dirname), tools);
      onTestFinished(() => catalog.close());
      return catalog;
    },
  };
}

export const ok = (output = null) => ({ output });
export const step = (id, tool, more) => ({ id, tool: `t.${tool}`, ...more });
