/** Turns what one call logs and prints into masked text for its log. */
import { StringDecoder } from 'node:string_decoder';
import { inspect } from 'node:util';
import { limits } from '../limits.js';
import { isModelStream, logStream } from '../protocol/logs.js';
import { spellForLog } from './log-json.js';
import type { Mask } from './mask.js';

/** Where the text goes. Neither method throws. */
export interface LogSink {
  append(stream: string, text: string): void;
  close(): void;
}

interface Stream {
  decoder: StringDecoder;
  /** Not yet masked, since it may be the start of a secret. */
  held: string;
  /** Masked. It waits a moment for the end of its line, so that another stream does not come between. */
  unfinished: string;
  timer?: NodeJS.Timeout;
  isMidLine: boolean;
}

export class CallLog {
  private readonly streams = new Map<string, Stream>();

  constructor(
    private readonly sink: LogSink,
    private readonly mask: Mask,
  ) {}

  log(message: unknown, fields?: Record<string, unknown>): void {
    const parts = [typeof message === 'string' ? message : spell(message), ...(fields ? [spell(fields)] : [])];
    const text = this.mask.text(parts.join(' '));
    this.sink.append(logStream, text.endsWith('\n') ? text : `${text}\n`);
  }

  print(name: string, chunk: string | Buffer, { afterBreak = false } = {}): void {
    const stream = this.streams.get(name) ?? {
      decoder: new StringDecoder(),
      held: '',
      unfinished: '',
      isMidLine: false,
    };
    this.streams.set(name, stream);
    if (afterBreak) this.finish(name, stream, false);
    const { masked, held } = this.mask.soFar(stream.held + stream.decoder.write(chunk));
    stream.held = held;
    const end = masked.lastIndexOf('\n') + 1;
    if (end > 0) this.release(name, stream, masked.slice(0, end));
    stream.unfinished += masked.slice(end);
    const waitMs = isModelStream(name) ? limits.logs.unfinishedReplyMs : limits.logs.unfinishedMs;
    if (stream.unfinished.length >= limits.logs.unfinishedCharacters) this.release(name, stream);
    else if (stream.unfinished !== '') stream.timer ??= setTimeout(() => this.release(name, stream), waitMs);
  }

  close(hasFinished: boolean): void {
    for (const [name, stream] of this.streams) this.finish(name, stream, hasFinished);
    this.sink.close();
  }

  /** A text that is not whole may have been stopped in the middle of a secret. */
  private finish(name: string, stream: Stream, isWhole: boolean): void {
    const rest = (isWhole ? this.mask.text(stream.held) : this.mask.cutShort(stream.held)) + stream.decoder.end();
    stream.held = '';
    this.release(name, stream, rest);
    if (stream.isMidLine) this.release(name, stream, '\n');
  }

  private release(name: string, stream: Stream, more = ''): void {
    clearTimeout(stream.timer);
    const text = stream.unfinished + more;
    [stream.timer, stream.unfinished] = [undefined, ''];
    if (text === '') return;
    stream.isMidLine = !text.endsWith('\n');
    this.sink.append(name, text);
  }
}

function spell(value: unknown): string {
  try {
    return JSON.stringify([value], spellForLog).slice(1, -1);
  } catch {
    return inspect(value, { breakLength: Infinity });
  }
}
