import { randomUUID } from 'node:crypto';
import { Annotation, END, Send, START, StateGraph } from '@langchain/langgraph';
import { PostgresSaver } from '@langchain/langgraph-checkpoint-postgres';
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

const values = Annotation({ reducer: (all, more) => all.concat(more), default: () => [] });
const wide = new StateGraph(Annotation.Root({ steps: Annotation(), values }))
  .addNode('echo', async ({ value }) => ({ values: [value] }))
  .addConditionalEdges(START, ({ steps }) => range(steps).map((value) => new Send('echo', { value })))
  .addEdge('echo', END)
  .compile({ checkpointer });

const invoke = (graph, input, options) =>
  graph.invoke(input, { configurable: { thread_id: randomUUID() }, durability: 'sync', ...options });

serve({
  chain: async ({ steps }) => (await invoke(chain, { steps, value: 0 }, { recursionLimit: steps + 1 })).value,
  wide: async ({ steps, lanes }) => (await invoke(wide, { steps }, { maxConcurrency: lanes })).values,
});
