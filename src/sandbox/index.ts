import { fields, text } from '../tools/schemas.js';
import type { Tool } from '../tools/tool.js';
import type { Job } from './job.js';

/** What a `code` step calls. Its output is the variable `result`. */
export const codeAction: Tool<Job> = {
  name: 'code',
  description: 'Run Python or JavaScript with no files, network or environment. The output is its variable `result`.',
  input: fields(
    { language: { enum: ['python', 'javascript'] }, source: text('The program.') },
    { variables: { type: 'object', description: 'Values that the program reads by name.' } },
  ),
  effect: 'read',
  run: async (job, ctx) => (await import('./process.js')).runInProcess(job, ctx),
};
