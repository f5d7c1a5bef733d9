/** A native plan or step in the making, with the place in the original that each field came from. */
import { type Json, type JsonObject, isJsonObject, own } from '../../protocol.js';
import type { Path } from '../path.js';

export class Draft {
  readonly fields: JsonObject = {};
  readonly origins: [native: Path, original: Path][];
  private kept: JsonObject = {};

  constructor(origin: Path) {
    this.origins = [[[], origin]];
  }

  /** An undefined value leaves the field out. */
  set(key: string, value: Json | undefined, origin?: Path): this {
    if (value !== undefined) this.fields[key] = value;
    return origin ? this.place([key], origin) : this;
  }

  place(native: Path, original: Path): this {
    this.origins.push([native, original]);
    return this;
  }

  /** Puts fields in `metadata`. A name that is taken gets an underscore more. */
  keep(fields: JsonObject): this {
    const added = Object.entries(fields).map(([key, value]): [string, Json] => {
      let free = key;
      while (own(this.kept, free) !== undefined || (free !== key && own(fields, free) !== undefined)) free += '_';
      return [free, value];
    });
    this.kept = { ...this.kept, ...Object.fromEntries(added) };
    return this;
  }

  /** Keeps what was left unread, merged with the original's own `metadata`. */
  keepRest(rest: JsonObject): this {
    const { metadata, ...others } = rest;
    return isJsonObject(metadata) ? this.keep(metadata).keep(others) : this.keep(rest);
  }

  finish(more: JsonObject = {}): JsonObject {
    return { ...this.fields, ...more, ...(Object.keys(this.kept).length > 0 && { metadata: this.kept }) };
  }
}
