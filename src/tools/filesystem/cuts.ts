/** Cuts the worker's secrets out of a file on its way to the store, and puts them back. */
import { scrypt } from 'node:crypto';
import { z } from 'zod';
import { credentialSpellings, patternOf } from '../../config/credentials.js';
import type { Config } from '../../config/index.js';
import { cannot } from './disk.js';

/** One spelling of a secret, and its offsets in the whole file. */
export const cutSchema = z.object({ secret: z.string(), digest: z.string(), at: z.array(z.number()) });

type Cut = z.output<typeof cutSchema>;

const digestBytes = 16;

/** Serves one snapshot. Texts here are Latin-1, a character to a byte, so that any file comes through whole. */
export class Cutter {
  private readonly names = new Map<string, string>();
  private readonly digests = new Map<string, Promise<string>>();
  private readonly pattern: RegExp | null;

  constructor(
    config: Config,
    private readonly salt: string,
  ) {
    for (const [spelling, name] of credentialSpellings(config)) {
      this.names.set(Buffer.from(spelling).toString('latin1'), name);
    }
    this.pattern = patternOf([...this.names.keys()]);
  }

  async cut(content: Buffer): Promise<{ rest: Buffer; cuts: Cut[] }> {
    if (!this.pattern) return { rest: content, cuts: [] };
    const offsets = new Map([...this.names.keys()].map((spelling): [string, number[]] => [spelling, []]));
    const rest = content.toString('latin1').replace(this.pattern, (spelling, offset: number) => {
      offsets.get(spelling)?.push(offset);
      return '';
    });
    const cuts: Cut[] = [];
    for (const [spelling, secret] of this.names) {
      const at = offsets.get(spelling);
      if (at?.length) cuts.push({ secret, digest: await this.digest(spelling), at });
    }
    return { rest: Buffer.from(rest, 'latin1'), cuts };
  }

  /** Throws unless the worker has the very value that was cut from `file`. */
  async spellingOf({ secret, digest }: Cut, file: string): Promise<string> {
    for (const spelling of this.names.keys()) if ((await this.digest(spelling)) === digest) return spelling;
    const state = [...this.names.values()].includes(secret) ? 'has changed since' : 'is not set on this worker';
    const reason = `it held the secret "${secret}", which was not saved with it and ${state}`;
    throw cannot('restore', file, `${reason}. Give the worker the earlier value, or restore the file by hand`);
  }

  async putBack(rest: Uint8Array, cuts: Cut[], file: string): Promise<Uint8Array> {
    const gaps: { offset: number; bytes: Buffer }[] = [];
    for (const cut of cuts) {
      const bytes = Buffer.from(await this.spellingOf(cut, file), 'latin1');
      for (const offset of cut.at) gaps.push({ offset, bytes });
    }
    const pieces: Uint8Array[] = [];
    let taken = 0;
    let added = 0;
    for (const { offset, bytes } of gaps.sort((a, b) => a.offset - b.offset)) {
      pieces.push(rest.subarray(taken, offset - added), bytes);
      taken = offset - added;
      added += bytes.length;
    }
    return Buffer.concat([...pieces, rest.subarray(taken)]);
  }

  /** Slow and salted, since whoever reads the store can test guesses against it. */
  private digest(spelling: string): Promise<string> {
    const digest =
      this.digests.get(spelling) ??
      new Promise<string>((resolve, reject) => {
        scrypt(spelling, this.salt, digestBytes, (error, key) =>
          error ? reject(error) : resolve(key.toString('hex')),
        );
      });
    this.digests.set(spelling, digest);
    return digest;
  }
}
