// Starts a plan, approves a step and prints the result. After `npm run build`: npx jiti examples/client.ts
// It starts a local stack for this folder, which `dplan down`, run here, stops.
import { PlanClient } from 'durable-plan';

const plan = {
  id: 'word-count',
  inputs: { file: null },
  steps: [
    { id: 'count', tool: 'text.count_words', args: { file: '${{ inputs.file }}' } },
    {
      id: 'save',
      tool: 'text.save_note',
      args: { text: '${{ inputs.file }} has ${{ steps.count.output.words }} words.' },
      approval: 'Save this note?',
    },
  ],
  output: { words: '${{ steps.count.output.words }}', note: '${{ steps.save.output.file }}' },
};

const client = await PlanClient.connect({
  config: { tools: ['./client-tools.ts'] },
  cwd: import.meta.dirname,
  refresh: true,
  onProgress: console.error,
});
const run = await client.start(plan, { inputs: { file: 'client.ts' } });
console.log('Started', run.url ?? run.id);

const { requests } = await run.wait({ until: 'blocked' });
for (const request of requests) {
  console.log(request.message, request.args);
  console.log(await run.approve(request.id, { reason: 'The note is right.' }));
}

const report = await run.result();
console.log(report.status, report.error ?? report.output);
await client.close();
