/** One turn of an agent: it reads the conversation, adds what is new and the model's reply, and stores those. */
import { LRUCache } from 'lru-cache';
import type { ModelConfig } from '../../config/models.js';
import { limits } from '../../limits.js';
import { quote } from '../../plan/wording.js';
import { fnv1a } from '../../protocol/fnv1a.js';
import type { ChosenCall, JsonObject, TurnOutput } from '../../protocol.js';
import { sha256 } from '../../storage/layout.js';
import { type Conversations, type ToolContext, ToolError } from '../../tools/tool.js';
import { UnusableOutput } from '../../tools/unusable-output.js';
import type { ModelArguments } from '../arguments.js';
import { ask } from '../ask.js';
import type { Attachment } from '../files.js';
import { type CallPart, type Message, messagesOf, type Said } from '../messages.js';
import { fillPrompt } from '../prompt.js';
import { withoutReasoning } from '../reasoning.js';
import { readReply, type Reply } from '../reply.js';
import { promptText, Transcript } from '../transcript.js';
import { readCall, uniqueId } from './calls.js';
import { type Callable, type Offered, offeredIn, spelled } from './offer.js';
import { masked, readSegments, type Segment, writeSegment } from './segments.js';

interface Turn {
  args: ModelArguments;
  agent: NonNullable<ModelArguments['agent']>;
  models: ModelConfig[];
  files: Attachment[];
}

/** A turn that has been paid for, with the text of its segment. */
interface Taken {
  output: TurnOutput;
  segment: string;
}

function callsIn(message: Message | undefined): CallPart[] {
  return message?.role === 'assistant' ? message.parts.filter((part) => part.type === 'call') : [];
}

/** Providers refuse a call that has no result, and a result that has no call. */
function resultsFor(calls: CallPart[], given: NonNullable<ModelArguments['results']>): Message[] {
  const stray = given.find(({ id }) => !calls.some((call) => call.id === id));
  if (stray) throw new ToolError(`The turn before made no call ${quote(stray.id)}.`, { type: 'invalid_args' });
  return calls.map(({ id, name }) => {
    const { content, failed } = given.find((each) => each.id === id) ?? { content: 'It has no result.', failed: true };
    return { role: 'result', id, name, text: content.trim() === '' ? '(empty)' : content, ...(failed && { failed }) };
  });
}

/** In words only: a server that holds its replies to a schema leaves the model no way to call a tool. */
function formOf(schema: JsonObject | undefined): string {
  return schema ? fillPrompt('agent-schema', { schema: JSON.stringify(schema) }) : fillPrompt('agent-text');
}

/** Some servers end a reply that holds calls with `stop`. */
function outputOf(reply: Reply, calls: ChosenCall[], schema: JsonObject | undefined): TurnOutput {
  const { kind } = reply.ending;
  const isWhole = kind === 'tool_call' || (kind === 'whole' && calls.length > 0);
  if (!isWhole) return { answer: readReply(reply, schema) };
  const text = withoutReasoning(reply.text).answer.trim();
  if (calls.length === 0) throw new UnusableOutput('The reply ends for a call of a tool, and holds none.', text);
  return { ...(text !== '' && { text }), calls };
}

function readParts(
  reply: Reply,
  earlier: Message[],
  offer: Map<string, Offered>,
  mask: Conversations['mask'],
): { parts: (Said | CallPart)[]; calls: ChosenCall[] } {
  const count = reply.parts.filter(({ type }) => type === 'call').length;
  if (count > limits.models.callsInTurn) {
    const fault = `The reply holds ${count} calls, and none was made. Make at most ${limits.models.callsInTurn} at once.`;
    throw new UnusableOutput(fault, withoutReasoning(reply.text).answer);
  }
  const used = new Set(earlier.flatMap(callsIn).map(({ id }) => id));
  const calls: ChosenCall[] = [];
  const parts = reply.parts.flatMap((part): (Said | CallPart)[] => {
    // Anthropic refuses a block of text that is blank.
    if (part.type !== 'call') return part.type === 'text' && part.text.trim() === '' ? [] : [part];
    const call = readCall(part, uniqueId(part.id, used, mask), offer);
    calls.push(call);
    return [{ type: 'call', id: call.id, name: spelled(part.name), args: call.args, signature: part.signature }];
  });
  return { parts, calls };
}

async function take(turn: Turn, callable: Callable, { store, mask }: Conversations, ctx: ToolContext): Promise<Taken> {
  const { args, agent, models, files } = turn;
  const segments = await readSegments(store, agent.after);
  const earlier = segments.flatMap(({ messages }) => messages);
  const schema = args.schema ?? undefined;
  const digest = schema && fnv1a(JSON.stringify(schema));
  const form = digest === segments.at(-1)?.schema ? undefined : formOf(schema);
  const added = [
    ...resultsFor(callsIn(earlier.at(-1)), args.results ?? []),
    ...messagesOf(args, { files, form, feedback: ctx.feedback }),
  ].map((message) => masked(message, mask));
  if (added.length === 0) throw new ToolError('The turn has no results and no prompt.', { type: 'invalid_args' });

  const offer = offeredIn(agent, callable);
  const tools = [...offer.values()].map(({ shown }) => shown);
  const question = { messages: [...earlier, ...added], tools, temperature: args.temperature ?? undefined, cache: true };
  const transcript = new Transcript(ctx.print, promptText(added));
  const reply = await ask(models, question, transcript, ctx);
  const { parts, calls } = readParts(reply, earlier, offer, mask);
  const output = outputOf(reply, calls, schema);
  transcript.showCalls(reply.parts.filter((part) => part.type === 'call'));

  const said = masked({ role: 'assistant', parts, origin: reply.origin }, mask);
  const segment: Segment = { after: agent.after, schema: digest, messages: [...added, said] };
  return { output, segment: JSON.stringify(segment) };
}

export function turnTaker(callable: Callable): (turn: Turn, ctx: ToolContext) => Promise<TurnOutput> {
  // A turn that the store would not take comes again, and is then only stored.
  const unstored = new LRUCache<string, Taken>({
    maxSize: limits.models.unstoredCharacters,
    sizeCalculation: ({ segment }) => segment.length,
  });
  return async (turn, ctx) => {
    const { conversations, idempotencyKey, feedback } = ctx;
    if (!conversations) throw new Error("An agent's turn was given no store for its conversation.");
    const key = sha256(JSON.stringify([idempotencyKey, feedback, turn.args]));
    const taken = unstored.get(key) ?? (await take(turn, callable, conversations, ctx));
    unstored.set(key, taken);
    const stored = await writeSegment(conversations, taken.segment);
    unstored.delete(key);
    return { ...taken.output, stored };
  };
}
