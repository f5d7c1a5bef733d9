/** A conversation in the store: a chain of segments, each with what one turn added, under the hash of its text. */
import { limits } from '../../limits.js';
import { StorageError } from '../../storage/error.js';
import { sha256 } from '../../storage/layout.js';
import { type Conversations, type SegmentStore, ToolError } from '../../tools/tool.js';
import type { CallPart, Message, Said } from '../messages.js';
import { spelled } from './offer.js';

export interface Segment {
  after: string | null;
  /** The digest of the schema that the model has last been told of. */
  schema?: string;
  messages: Message[];
}

/** The type of the error by which a turn says that the store has failed it, and that it may be taken again. */
const storeTrouble = 'storage';

async function reaching<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof StorageError ? new ToolError(error.message, { type: storeTrouble }) : error;
  }
}

/** From the first to the one named. */
export async function readSegments(store: SegmentStore, last: string | null): Promise<Segment[]> {
  const segments: Segment[] = [];
  for (let next = last; next !== null;) {
    const id = next;
    const text = await reaching(() => store.get(id));
    if (text === undefined) throw new ToolError(`The store lacks the conversation ${id}.`, { type: storeTrouble });
    // `writeSegment` wrote it, and the store has checked its hash.
    const segment = JSON.parse(text) as Segment;
    segments.push(segment);
    next = segment.after;
  }
  return segments.reverse();
}

/** An id may hold a short secret by chance. It would be masked in the turn's output, so another is drawn. */
export function looksSecret(id: string, tries: number, mask: Conversations['mask']): boolean {
  return tries < limits.models.idDraws && mask.text(id) !== id;
}

export async function writeSegment({ store, mask }: Conversations, json: string): Promise<string> {
  let text = json;
  let id = sha256(text);
  for (let tries = 0; looksSecret(id, tries, mask); tries++) id = sha256((text += ' '));
  await reaching(() => store.set(id, text));
  return id;
}

/** The store holds no secret, just as no output does. */
export function masked(message: Message, mask: Conversations['mask']): Message {
  if (message.role !== 'assistant') return { ...message, text: mask.text(message.text) };
  const parts = message.parts.map((part): Said | CallPart =>
    part.type === 'call'
      ? { ...part, name: spelled(mask.text(part.name)), args: mask.object(part.args) }
      : { ...part, text: mask.text(part.text) },
  );
  return { ...message, parts };
}
