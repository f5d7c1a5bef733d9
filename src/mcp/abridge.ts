/** Makes values fit a model's context. Sizes count the characters of a value's JSON. */
import { limits } from '../limits.js';
import { isJsonObject, type JsonObject } from '../protocol.js';

export type Fields = Record<string, unknown>;

export function sizeOf(value: unknown): number {
  return JSON.stringify(value ?? null).length;
}

/** As much of a text's start as fits, with no character split in two. */
function startOf(text: string, room: number): string {
  let start = text.slice(0, room);
  while (start.length > 2 && sizeOf(start) > room) start = start.slice(0, Math.floor(start.length * 0.9));
  return start.length < text.length ? start.replace(/[\ud800-\udbff]$/, '') : start;
}

/** Keeps a value's shape: the start of each text, and the first entries of each list or object. */
function abridge(value: unknown, room: number): unknown {
  if (typeof value === 'string') return `${startOf(value, room - 1)}…`;
  if (Array.isArray(value)) return share(value.entries(), room).map(([, inner]) => inner);
  return isJsonObject(value) ? Object.fromEntries(share(Object.entries<unknown>(value), room)) : value;
}

/** Small parts stay whole, and large ones share the rest, so that one cannot hide the next. */
function share<Key>(entries: Iterable<[Key, unknown]>, room: number): [Key, unknown][] {
  const least = Math.min(limits.agent.partCharacters, Math.floor(room / 4));
  const parts = [];
  let left = room - '{}'.length;
  for (const [key, value] of entries) {
    const size = sizeOf(value);
    const given = Math.min(size, least);
    const cost = given + sizeOf(key) + ':,'.length;
    if (cost > left) break;
    left -= cost;
    parts.push({ key, value, size, given });
  }
  for (const [index, part] of [...parts].sort((a, b) => a.size - b.size).entries()) {
    const extra = Math.min(part.size - part.given, Math.floor(left / (parts.length - index)));
    part.given += extra;
    left -= extra;
  }
  return parts.map(({ key, value, size, given }) => [key, size > given ? abridge(value, given) : value]);
}

/** An agent sends these back, so they are never cut. */
const identifiers = new Set(['id', 'run_id', 'step_id', 'request_id', 'name', 'commands']);

/** Cuts the parts of one reply, and keeps a record of it. */
export class Cutter {
  private readonly cuts = new Map<string, string[]>();

  constructor(private readonly scale: { characters: number; entries: number }) {}

  /** `rest` says how to get what was cut. */
  note(what: string, rest: string): void {
    this.cuts.set(rest, [...(this.cuts.get(rest) ?? []), what]);
  }

  fields(object: object, prefix: string, rest: string): Fields {
    const { characters } = this.scale;
    const cut = ([key, value]: [string, unknown]): [string, unknown] => {
      const size = sizeOf(value);
      if (size <= characters || identifiers.has(key)) return [key, value];
      this.note(`${prefix}${key} (${size} characters)`, rest);
      return [key, abridge(value, characters)];
    };
    return Object.fromEntries(Object.entries(object).map(cut));
  }

  /** The entries of lowest rank, in their own order. */
  list<Entry>(
    entries: Entry[],
    name: string,
    rest: string,
    rank: (entry: Entry, index: number) => number = () => 0,
  ): Entry[] {
    const most = this.scale.entries;
    if (entries.length <= most) return entries;
    this.note(`${name} (${most} of ${entries.length} shown)`, rest);
    return entries
      .map((entry, index) => ({ entry, index, rank: rank(entry, index) }))
      .sort((a, b) => a.rank - b.rank)
      .slice(0, most)
      .sort((a, b) => a.index - b.index)
      .map(({ entry }) => entry);
  }

  record(): JsonObject {
    return this.cuts.size === 0 ? {} : { cut: [...this.cuts].map(([rest, what]) => ({ what, rest })) };
  }
}

/** Builds a reply with ever less room for its parts, until it fits. */
export function fitted(build: (cutter: Cutter) => Fields, room: number = limits.agent.replyCharacters): Fields {
  let reply: Fields = {};
  for (const scale of limits.agent.scales) {
    const cutter = new Cutter(scale);
    reply = { ...build(cutter), ...cutter.record() };
    if (sizeOf(reply) <= room) break;
  }
  return reply;
}

/** A value under its name if it fits in one reply, and otherwise one page of its text. */
export function paged(name: string, value: unknown, offset: number): Fields {
  const { pageCharacters } = limits.agent;
  if (offset === 0 && sizeOf(value) <= pageCharacters) return { [name]: value };
  const [format, whole] = typeof value === 'string' ? ['text', value] : ['json', JSON.stringify(value)];
  const text = startOf(whole.slice(offset), pageCharacters);
  const end = offset + text.length;
  const next_offset = end < whole.length ? end : null;
  return { page: { field: name, format, offset, next_offset, total_characters: whole.length, text } };
}

/** As many entries of a list as fit in one reply. */
export function listed(name: string, entries: object[], offset: number, cutter: Cutter, rest: string): Fields {
  const shown: Fields[] = [];
  let left: number = limits.agent.pageCharacters;
  for (const entry of entries.slice(offset)) {
    left -= sizeOf(entry);
    if (left < 0 && shown.length > 0) break;
    shown.push(left < 0 ? cutter.fields(entry, `${name}[0].`, rest) : { ...entry });
  }
  const end = offset + shown.length;
  return { [name]: shown, total: entries.length, next_offset: end < entries.length ? end : null };
}
