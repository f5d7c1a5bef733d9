/** Puts a prompt and its reply into the call's log. */
import { modelStreams } from '../protocol/logs.js';
import type { ToolContext } from '../tools/tool.js';
import type { Message } from './messages.js';
import { closing, opening } from './reasoning.js';
import type { Listener, RawCall } from './reply.js';

function bodyOf(message: Message): string {
  if (message.role === 'assistant')
    return message.parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
  const files = message.role === 'user' ? (message.files ?? []) : [];
  const named = files.map(
    ({ name, mediaType, data }) => `[file ${name}: ${mediaType}, ${Buffer.byteLength(data, 'base64')} bytes]`,
  );
  return [...named, message.text].join('\n');
}

function labelOf(message: Message): string {
  return message.role === 'result'
    ? `[${message.failed ? 'error' : 'result'} of ${message.name}]`
    : `[${message.role}]`;
}

/** One prompt, with or without a system prompt, needs no labels. */
export function promptText(messages: Message[]): string {
  const isPlain = /^(system,)?user$/.test(messages.map(({ role }) => role).join());
  return messages.map((message) => (isPlain ? '' : `${labelOf(message)}\n`) + bodyOf(message)).join('\n\n');
}

export class Transcript {
  /** Only a `<think>` block that opens the reply is known to be reasoning before the reply has ended. */
  private place: 'start' | 'thinking' | 'answer' = 'start';
  /** It may be the start of a tag. */
  private held = '';
  /** The streams that the reply has written to, and whether each is in the midst of a line. */
  private readonly written = new Map<string, boolean>();

  constructor(
    private readonly print: ToolContext['print'],
    prompt: string,
  ) {
    print?.(modelStreams.prompt, prompt.endsWith('\n') ? prompt : `${prompt}\n`);
  }

  readonly hear: Listener = (kind, piece) => {
    if (kind === 'reasoning') return this.write(modelStreams.reasoning, piece);
    this.held += piece;
    if (this.place === 'start') {
      const start = this.held.trimStart();
      if (start.startsWith(opening)) [this.place, this.held] = ['thinking', start.slice(opening.length)];
      else if (opening.startsWith(start)) return;
      else this.place = 'answer';
    }
    if (this.place === 'thinking') {
      const end = this.held.indexOf(closing);
      if (end < 0) return this.release(this.beforeOpenTag());
      this.release(end);
      [this.place, this.held] = ['answer', this.held.slice(closing.length)];
    }
    this.release();
  };

  end(): void {
    this.release();
  }

  showCalls(calls: RawCall[]): void {
    const lines = calls.map(({ name, input }) => `[call of ${name}] ${input}\n`).join('');
    if (lines !== '') this.write(modelStreams.reply, this.written.get(modelStreams.reply) ? `\n${lines}` : lines);
  }

  /** Sets what has come so far apart from the reply of the next model. */
  breakOff(next: string): void {
    this.release();
    for (const stream of this.written.keys())
      this.print?.(stream, `[This broke off, and is not used. The model "${next}" is asked.]\n`, { afterBreak: true });
    this.written.clear();
    this.place = 'start';
  }

  private write(stream: string, text: string): void {
    if (text === '') return;
    this.written.set(stream, !text.endsWith('\n'));
    this.print?.(stream, text);
  }

  private beforeOpenTag(): number {
    const at = this.held.lastIndexOf('<');
    return at >= 0 && closing.startsWith(this.held.slice(at)) ? at : this.held.length;
  }

  private release(end = this.held.length): void {
    const stream = this.place === 'thinking' ? modelStreams.reasoning : modelStreams.reply;
    this.write(stream, this.held.slice(0, end));
    this.held = this.held.slice(end);
  }
}
