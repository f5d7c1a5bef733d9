/** Keeps the worker's credentials out of whatever a call gives back. */
import { inspect } from 'node:util';
import { credentialsOf, credentialSpellings, patternOf } from '../config/credentials.js';
import type { Config } from '../config/index.js';
import { limits } from '../limits.js';
import { isJsonObject, type Json, type JsonObject, type Outcome } from '../protocol.js';
import type { ToolContext } from '../tools/tool.js';
import { callError } from './call-error.js';
import { toJson } from './to-json.js';

export class Mask {
  private static last: { credentials: string; mask: Mask } | undefined;
  /** What each spelling is replaced by. */
  private readonly labels = new Map<string, string>();
  private readonly pattern: RegExp | null;

  /** The environment may change between calls, but seldom does. */
  static of(config: Config): Mask {
    const credentials = JSON.stringify(credentialsOf(config));
    if (Mask.last?.credentials !== credentials) Mask.last = { credentials, mask: new Mask(config) };
    return Mask.last.mask;
  }

  private constructor(config: Config) {
    for (const [spelling, name] of credentialSpellings(config)) this.labels.set(spelling, `[secret ${name}]`);
    // Labels match too, so that masking twice changes nothing.
    this.pattern = patternOf([...this.labels.keys(), ...new Set(this.labels.values())]);
  }

  readonly text = (text: string): string =>
    this.pattern ? text.replace(this.pattern, (found) => this.labels.get(found) ?? found) : text;

  /** Masks a text that will go on. An end that may be the start of a secret is `held`, to be given again with what follows. */
  soFar(text: string): { masked: string; held: string } {
    if (!this.pattern) return { masked: text, held: '' };
    let end = this.openSecretAt(text, 0);
    for (const { 0: found, index } of end < text.length ? text.matchAll(this.pattern) : []) {
      if (index >= end) break;
      if (index + found.length > end) end = this.openSecretAt(text, index + found.length);
    }
    return { masked: this.text(text.slice(0, end)), held: text.slice(end) };
  }

  /** Masks what was `held` of a text that broke off. */
  cutShort(held: string): string {
    return this.text(this.cutEnd(held));
  }

  outcome(outcome: Outcome): Outcome {
    if (!this.pattern) return outcome;
    const masked = { ...outcome };
    if ('output' in masked) masked.output = this.json(masked.output);
    if ('undo' in masked && masked.undo) {
      masked.undo = { tool: this.text(masked.undo.tool), args: this.object(masked.undo.args) };
    }
    if ('error' in masked) {
      const { type, message } = masked.error;
      masked.error = { ...masked.error, ...callError(this.text(type), this.message(message)) };
    }
    return masked;
  }

  log(log: ToolContext['log']): ToolContext['log'] {
    if (!this.pattern) return log;
    return (message, fields) => {
      const entries = Object.entries(fields ?? {}).map(([key, value]): [string, Json] => [key, loggable(value)]);
      const line = loggable(message);
      log(
        this.text(typeof line === 'string' ? line : JSON.stringify(line)),
        fields && this.object(Object.fromEntries(entries)),
      );
    };
  }

  /** Where the longest end of a text begins that is the start of a secret, and not all of it. */
  private openSecretAt(text: string, from: number): number {
    let earliest = text.length;
    for (const spelling of this.labels.keys()) {
      const first = spelling.charAt(0);
      let at = text.indexOf(first, Math.max(from, text.length - spelling.length + 1));
      while (at >= 0 && !spelling.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
      if (at >= 0) earliest = Math.min(earliest, at);
    }
    return earliest;
  }

  private json(value: Json): Json {
    if (typeof value === 'string') return this.text(value);
    if (typeof value === 'number') return this.labels.get(String(value)) ?? value;
    if (Array.isArray(value)) return value.map((item) => this.json(item));
    return isJsonObject(value) ? this.object(value) : value;
  }

  object(object: JsonObject): JsonObject {
    return Object.fromEntries(Object.entries(object).map(([key, item]) => [this.text(key), this.json(item)]));
  }

  /** A message may quote a value that was cut at "…", in the middle of a secret. */
  private message(message: string): string {
    const pieces = this.text(message).split('…');
    const last = pieces.length - 1;
    return pieces
      .map((piece, index) => (index > 0 ? this.cutStart(piece) : piece))
      .map((piece, index) => (index < last ? this.cutEnd(piece) : piece))
      .join('…');
  }

  private cutStart(piece: string): string {
    for (const [spelling, label] of this.labels) {
      for (let size = Math.min(spelling.length, piece.length); size >= limits.maskedPartCharacters; size--) {
        if (piece.startsWith(spelling.slice(-size))) return label + piece.slice(size);
      }
    }
    return piece;
  }

  private cutEnd(piece: string): string {
    for (const [spelling, label] of this.labels) {
      for (let size = Math.min(spelling.length, piece.length); size >= limits.maskedPartCharacters; size--) {
        if (piece.endsWith(spelling.slice(0, size))) return piece.slice(0, -size) + label;
      }
    }
    return piece;
  }
}

/** What is not JSON, such as an Error, is logged as text, where a secret can be found. */
function loggable(value: unknown): Json {
  const copied = toJson(value, 'field');
  return 'json' in copied ? copied.json : inspect(value, { breakLength: Infinity, maxStringLength: null });
}
