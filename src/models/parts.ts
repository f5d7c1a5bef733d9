/** Gathers the parts of a reply, whole or as they come, with what the provider will want back. */
import type { Client } from './providers.js';
import type { Listener, ReplyPart } from './reply.js';

type Content = Awaited<ReturnType<Client['doGenerate']>>['content'][number];
type Streamed = Awaited<ReturnType<Client['doStream']>>['stream'] extends ReadableStream<infer Part> ? Part : never;

function sealsIn({ providerMetadata }: Pick<Content, 'providerMetadata'>): { signature?: string; redacted?: string } {
  const signature = providerMetadata?.anthropic?.signature ?? providerMetadata?.compatible?.thoughtSignature;
  const redacted = providerMetadata?.anthropic?.redactedData;
  return { ...(typeof signature === 'string' && { signature }), ...(typeof redacted === 'string' && { redacted }) };
}

export class Parts {
  readonly all: ReplyPart[] = [];
  private readonly open = new Map<string, Extract<ReplyPart, { text: string }>>();

  constructor(private readonly hear: Listener) {}

  get text(): string {
    return this.all.map((part) => (part.type === 'text' ? part.text : '')).join('');
  }

  add(part: Content | Streamed): void {
    if (part.type === 'tool-call') {
      this.all.push({ type: 'call', id: part.toolCallId, name: part.toolName, input: part.input, ...sealsIn(part) });
    } else if (part.type === 'text' || part.type === 'reasoning') {
      this.all.push({ type: part.type, text: part.text, ...sealsIn(part) });
      this.hear(part.type, part.text);
    } else if (part.type === 'text-start' || part.type === 'reasoning-start') {
      const type = part.type === 'text-start' ? 'text' : 'reasoning';
      this.open.delete(type + part.id);
      Object.assign(this.opened(type, part.id), sealsIn(part));
    } else if (part.type === 'text-delta' || part.type === 'reasoning-delta') {
      const type = part.type === 'text-delta' ? 'text' : 'reasoning';
      Object.assign(this.opened(type, part.id), sealsIn(part)).text += part.delta;
      this.hear(type, part.delta);
    }
  }

  private opened(type: 'text' | 'reasoning', id: string): { text: string } {
    const known = this.open.get(type + id);
    if (known) return known;
    const part = { type, text: '' };
    this.open.set(type + id, part);
    this.all.push(part);
    return part;
  }
}
