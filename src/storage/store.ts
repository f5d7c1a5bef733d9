/** A place that all workers of a task queue share. Keys are paths of `[A-Za-z0-9_-]` joined by `/`. */
export interface Store {
  /** Where it is, for messages. */
  readonly name: string;
  /** Random, and made when the store is first used. Two stores never have the same. */
  id(): Promise<string>;
  /** `ageMs` is the time since the last write, by the store's own clock where it has one. */
  get(key: string): Promise<{ data: Uint8Array; ageMs: number } | null>;
  /** Replaces the whole value, or nothing. Unless `durable` is false, it outlasts a power cut once this resolves. */
  put(key: string, data: Uint8Array, options?: { durable?: boolean }): Promise<void>;
  /** Writes durably if the key is absent, and says whether it did. Of any number of callers, one wins. */
  create(key: string, data: Uint8Array): Promise<boolean>;
}
