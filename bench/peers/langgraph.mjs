import { randomUUID } from 'node:crypto';
import { Annotation, END, Send, START, StateGraph } from '@langchain/langgraph';
import { PostgresSaver } from '@langchain/langgraph-checkpoint-postgres';
import { fetchProducts, listOrders, readOrder, saveReport } from '../orders/steps.mjs';
import { reportsOf } from '../orders/workflow.mjs';
import { range } from '../shapes.mjs';
import { serve } from './serve.mjs';

const checkpointer = PostgresSaver.fromConnString(process.env.DATABASE_URL);
await checkpointer.setup();

// One node in a loop. With a node for each step, every checkpoint would grow with the length of the chain.
const chain = new StateGraph(Annotation.Root({ steps: Annotation(), value: Annotation() }))
  .addNode('echo', async ({ value }) => ({ value: value + 1 }))
  .addEdge(START, 'echo')
  .addConditionalEdges('echo', ({ steps, value }) => (value < steps ? 'echo' : END))
  .compile({ checkpointer });

const list = () => Annotation({ reducer: (all, more) => all.concat(more), default: () => [] });
const wide = new StateGraph(Annotation.Root({ steps: Annotation(), values: list() }))
  .addNode('echo', async ({ value }) => ({ values: [value] }))
  .addConditionalEdges(START, ({ steps }) => range(steps).map((value) => new Send('echo', { value })))
  .addEdge('echo', END)
  .compile({ checkpointer });

// Files and pages fan out together, which takes the fewest checkpoints.
const state = { workspace: Annotation(), inputs: Annotation(), files: Annotation(), reports: Annotation() };
const orders = new StateGraph(Annotation.Root({ ...state, orders: list(), products: list() }))
  .addNode('list', async ({ workspace, inputs }) => ({ files: await listOrders(`${workspace}/${inputs.orders}`) }))
  .addNode('read', async ({ file }) => ({ orders: [await readOrder(file)] }))
  .addNode('fetch', async ({ catalog, page }) => ({ products: await fetchProducts(catalog, page) }))
  .addNode('sum', ({ orders, products }) => ({ reports: reportsOf(orders, products) }))
  .addNode('save', ({ folder, report }) => saveReport(folder, report))
  .addEdge(START, 'list')
  .addConditionalEdges('list', ({ files, inputs: { catalog, pages } }) => [
    ...files.map((file) => new Send('read', { file })),
    ...range(pages).map((page) => new Send('fetch', { catalog, page })),
  ])
  .addEdge(['read', 'fetch'], 'sum')
  .addConditionalEdges('sum', ({ workspace, inputs, reports }) =>
    reports.map((report) => new Send('save', { folder: `${workspace}/${inputs.out}`, report })),
  )
  .addEdge('save', END)
  .compile({ checkpointer });

const invoke = (graph, input, options) =>
  graph.invoke(input, { configurable: { thread_id: randomUUID() }, durability: 'sync', ...options });

serve({
  chain: async ({ steps }) => (await invoke(chain, { steps, value: 0 }, { recursionLimit: steps + 1 })).value,
  wide: async ({ steps, lanes }) => (await invoke(wide, { steps }, { maxConcurrency: lanes })).values,
  orders: async ({ workspace, inputs, lanes }) =>
    (await invoke(orders, { workspace, inputs }, { maxConcurrency: lanes })).reports.length,
});
