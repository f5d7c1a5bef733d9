/** The action of an `llm` step and of an agent's turn. The judge and the planner call their model through it too. */
import type { Config } from '../config/index.js';
import { defaultModel } from '../config/models.js';
import { defineTool, type Tool } from '../tools/tool.js';
import type { Callable } from './agent/offer.js';
import { turnTaker } from './agent/turn.js';
import { type ModelArguments, modelArguments } from './arguments.js';
import { ask, modelsFor } from './ask.js';
import { readFiles } from './files.js';
import { messagesOf } from './messages.js';
import { fillPrompt } from './prompt.js';
import { readReply } from './reply.js';
import { promptText, Transcript } from './transcript.js';

export function llmAction(config: Config, callable: Callable): Tool<ModelArguments> {
  const takeTurn = turnTaker(callable);
  return defineTool({
    name: 'llm',
    effect: 'read',
    input: modelArguments,
    async run(args, ctx) {
      const models = modelsFor(args.model ?? defaultModel, config.models);
      const files = await readFiles(args.files ?? [], config, callable.denies);
      if (args.agent) return takeTurn({ args, agent: args.agent, models, files }, ctx);
      const schema = args.schema ?? undefined;
      const form = schema && fillPrompt('schema', { schema: JSON.stringify(schema) });
      const messages = messagesOf(args, { files, form, feedback: ctx.feedback });
      const question = { messages, schema, temperature: args.temperature ?? undefined, cache: args.cache };
      return readReply(await ask(models, question, new Transcript(ctx.print, promptText(messages)), ctx), schema);
    },
  });
}
