// Pretend package mirrors, of which the first is gone, and a planner that knows one remedy: try the next.
import { defineTool, ToolError } from 'durable-plan';
import { z } from 'zod';

const mirrors = ['north', 'south'];

const step = z.looseObject({ id: z.string(), args: z.record(z.string(), z.json()).optional() });

export default [
  defineTool({
    name: 'packages.newest',
    description: "The file of a package's newest version",
    effect: 'read',
    input: z.object({ name: z.string() }),
    run: ({ name }) => ({ file: `${name}-2.1.0.tgz` }),
  }),
  defineTool({
    name: 'packages.download',
    description: 'Fetch a file from a mirror',
    effect: 'idempotent',
    input: z.object({ file: z.string(), mirror: z.string() }),
    run({ file, mirror }) {
      if (mirror !== 'south') throw new ToolError(`The mirror ${mirror} has closed.`, { type: 'mirror_gone' });
      return { path: `cache/${mirror}/${file}` };
    },
  }),
  defineTool({
    name: 'packages.install',
    description: 'Install a file that was downloaded',
    effect: 'write',
    input: z.object({ path: z.string() }),
    run: ({ path }) => `Installed ${path}`,
  }),
  defineTool({
    name: 'mirrors.planner',
    description: 'Move a download whose mirror is gone to the next mirror',
    effect: 'read',
    // The part of the feedback context that this planner reads.
    input: z.looseObject({
      plan: z.looseObject({ steps: z.array(step) }),
      failed_steps: z.array(z.looseObject({ id: z.string(), error: z.looseObject({ type: z.string() }).nullable() })),
    }),
    run({ plan, failed_steps }) {
      const failure = failed_steps.find(({ error }) => error?.type === 'mirror_gone');
      const broken = plan.steps.find(({ id }) => id === failure?.id);
      if (!broken) return { give_up: 'No mirror is at fault.' };
      const mirror = mirrors[mirrors.findIndex((each) => each === broken.args?.mirror) + 1];
      if (mirror === undefined) return { give_up: 'No mirror is left to try.' };
      return {
        steps: plan.steps.map((each) => (each === broken ? { ...each, args: { ...each.args, mirror } } : each)),
      };
    },
  }),
];
