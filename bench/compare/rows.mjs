// What is measured. A row names a kind of `work`, its size at a given scale, the sides that do it, and its targets.
// Its `prepare` runs before each sample, untimed, and adds to the size what the work needs.
import assert from 'node:assert/strict';
import path from 'node:path';
import { againstTarget } from '../builds.mjs';
import { prepareOrders, verifyReports } from '../orders/setting.mjs';
import { range } from '../shapes.mjs';
import { criticalPath, generateGraph, readGraph, scaleGraph, verifyOrder } from './graphs.mjs';

const ours = ['dplan', 'unshared'];
const peers = ['langgraph', 'dbos'];
const pathMs = 20_000;
const largeGraphSteps = 1000;

const scaled = (count, scale) => Math.max(1, Math.round(count * scale));
const counted = (count) => count.toLocaleString('en');
const verifyOneStep = (value) => assert.equal(value, 1);

const chain = {
  name: 'chain',
  work: 'chain',
  size: (scale) => ({ steps: scaled(500, scale) }),
  title: ({ steps }) => `Chain of ${counted(steps)} steps`,
  verify: (value, { steps }) => assert.equal(value, steps),
  sides: [...ours, 'bare', 'stock', ...peers],
  targets: [{ against: peers, atMost: 0.5 }],
};

const wide = {
  name: 'wide',
  work: 'wide',
  size: (scale) => ({ steps: scaled(2000, scale), lanes: 16 }),
  title: ({ steps, lanes }) => `${counted(steps)} steps, ${lanes} at once`,
  verify: (values, { steps }) => assert.deepEqual(values, range(steps)),
  sides: [...ours, 'bare', ...peers],
  targets: [{ against: peers, atMost: 0.33 }],
};

/** Only dplan tells a write from a read, so the other sides do as in `chain`. A write never shares an activity. */
const writes = {
  ...chain,
  name: 'writes',
  size: (scale) => ({ ...chain.size(scale), tool: 'bench.write' }),
  title: ({ steps }) => `Chain of ${counted(steps)} writes`,
  sides: ['dplan', 'bare', ...peers],
  targets: [{ against: ['bare'], atMost: 1.3 }],
};

const orders = {
  name: 'orders',
  work: 'orders',
  size: (scale) => ({ files: scaled(1000, scale), pages: scaled(200, scale), regions: scaled(10, scale), lanes: 16 }),
  title: ({ files, pages, regions }) =>
    `Read ${counted(files)} files and ${counted(pages)} pages, write ${counted(regions)} reports`,
  prepare: prepareOrders,
  verify: verifyReports,
  sides: [...ours, 'bare', ...peers],
  targets: [],
};

const plans = {
  name: 'plans',
  work: 'plans',
  size: (scale) => ({ plans: scaled(100, scale), steps: 5 }),
  title: (size) => `${counted(size.plans)} plans of ${size.steps} steps at once`,
  verify: (values, size) => assert.deepEqual(values, Array(size.plans).fill(size.steps)),
  sides: [...ours, 'bare', ...peers],
  targets: [{ against: ['bare'], atMost: 1.4 }],
};

const graphRow = (name, steps) => ({
  name: `graph:${name}`,
  work: 'graph',
  size: (scale) => ({ graph: scaleGraph(steps, pathMs * scale) }),
  title: () => `Graph ${name}, ${counted(steps.length)} sleeps`,
  verify: verifyOrder,
  sides: ours,
  calculated: ({ graph }) => ({ path: criticalPath(graph, 'ms') }),
  targets: [{ against: ['path'], atMost: steps.length < largeGraphSteps ? 1.03 : 1.3 }],
});

const command = {
  name: 'command',
  work: 'command',
  size: () => ({}),
  title: () => 'dplan run of one step, the stack being up',
  verify: verifyOneStep,
  sides: ['dplan', 'bare'],
  targets: [{ against: ['bare'], atMost: 1.5 }],
};

const cold = {
  ...command,
  name: 'cold',
  work: 'cold',
  title: () => 'dplan run of one step, from nothing running',
  sides: ['dplan'],
  targets: [],
};

/** Another build can do every row. Its target stands in for the others, whose sides are seldom run with it. */
export function withOtherBuild(row) {
  const targets = [chain, wide].includes(row) ? [{ against: ['other'], atMost: againstTarget }] : [];
  return { ...row, sides: [...row.sides, 'other'], targets };
}

export function allRows(graphFiles, scale) {
  const graphs = graphFiles.map((file) => graphRow(path.parse(file).name, readGraph(file)));
  if (graphs.length === 0) graphs.push(graphRow('generated', generateGraph(scaled(200, scale))));
  return [chain, wide, writes, orders, plans, ...graphs, command, cold];
}
