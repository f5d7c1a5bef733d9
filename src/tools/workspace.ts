/** Keeps built-in tools inside the workspace, and away from its protected paths. */
import fs from 'node:fs/promises';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Config } from '../config/index.js';
import { limits } from '../limits.js';
import { codeOf } from '../thrown.js';
import { ToolError } from './tool.js';

export type Access = 'read' | 'change';

interface Protection {
  what: string;
  readable: boolean;
  /** Matches any one part of a path. */
  name?: RegExp;
  places: string[];
}

function protectionsOf({ root, workspace, file, tools, storage }: Config): Protection[] {
  const named = (name: string): string[] => [...new Set([root, workspace])].map((folder) => path.join(folder, name));
  const configName = /^dplan\.config\.(ya?ml|json)$/;
  return [
    { what: 'the .dplan folder', readable: false, name: /^\.dplan$/, places: named('.dplan') },
    { what: '.env files', readable: false, name: /^\.env/, places: named('.env') },
    { what: 'the blob store', readable: false, places: 'dir' in storage ? [storage.dir] : [] },
    { what: 'the .git folder', readable: true, name: /^\.git$/, places: named('.git') },
    { what: 'the config', readable: true, name: configName, places: file === null ? [] : [file] },
    { what: 'a tool module', readable: true, places: tools },
  ];
}

/** Some file systems take names that differ in case or in Unicode form for the same. */
function fold(name: string): string {
  return name
    .normalize('NFKC')
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .toLowerCase();
}

export function isWithin(folder: string, target: string): boolean {
  return target === folder || target.startsWith(path.join(folder, path.sep));
}

/** Where a path leads, even if its end, or that of a link in it, does not exist yet. */
async function realPath(target: string, links = 0): Promise<string> {
  try {
    return await fs.realpath(target);
  } catch (error) {
    if (!['ENOENT', 'ENOTDIR'].includes(codeOf(error)) || links > limits.files.linksInPath) throw error;
  }
  const folder = await realPath(path.dirname(target), links);
  const entry = path.join(folder, path.basename(target));
  const link = await fs.readlink(entry).catch(() => null);
  return link === null ? entry : realPath(path.resolve(folder, link), links + 1);
}

const nextLooks = new WeakMap<Config, Promise<Workspace>>();

export class Workspace {
  private constructor(
    /** A real path, like all that the methods return. */
    readonly root: string,
    private readonly configured: string,
    private readonly protections: Protection[],
  ) {}

  /** Open it for each call, since links may change between calls. Calls that ask before the look begins share it. */
  static open(config: Config): Promise<Workspace> {
    let next = nextLooks.get(config);
    if (!next) {
      next = setImmediate().then(() => {
        nextLooks.delete(config);
        return Workspace.look(config);
      });
      nextLooks.set(config, next);
    }
    return next;
  }

  private static async look(config: Config): Promise<Workspace> {
    const protections = protectionsOf(config).map(async (protection) => {
      const real = await Promise.all(protection.places.map((place) => realPath(place).catch(() => place)));
      return { ...protection, places: [...protection.places, ...real].map(fold) };
    });
    return new Workspace(await realPath(config.workspace), config.workspace, await Promise.all(protections));
  }

  /** What `given` leads to, through every link. */
  async target(given: string, access: Access): Promise<string> {
    return this.check(await realPath(this.spelled(given, access, this.root)), access, given);
  }

  /** Like `target`, but a link at the end stands for itself. */
  async entry(given: string, access: Access, from: string = this.root): Promise<string> {
    const spelled = this.spelled(given, access, from);
    return this.check(path.join(await realPath(path.dirname(spelled)), path.basename(spelled)), access, given);
  }

  async folder(given: string): Promise<string> {
    const folder = await this.target(given, 'read');
    if ((await fs.stat(folder).catch(() => null))?.isDirectory()) return folder;
    throw new ToolError(`There is no folder ${JSON.stringify(given)} in the workspace ${this.root}.`);
  }

  canRead(real: string): boolean {
    return isWithin(this.root, real) && this.protectionOf(real, 'read') === undefined;
  }

  relative(real: string): string {
    return path.relative(this.root, real) || '.';
  }

  /** Returns `real` if the access is allowed. */
  check(real: string, access: Access, given: string = this.relative(real)): string {
    const shown = JSON.stringify(given);
    if (!isWithin(this.root, real)) {
      const message = `${shown} leads out of the workspace ${this.root}. Use a path inside it, or change "workspace" in the config.`;
      throw new ToolError(message, { type: 'security' });
    }
    const protection = this.protectionOf(real, access);
    if (protection === undefined) return real;
    throw new ToolError(`${shown} is protected: built-in tools cannot ${access} ${protection.what}.`, {
      type: 'security',
    });
  }

  /** The path before links are followed. It is checked too, since a protected name may itself be a link. */
  private spelled(given: string, access: Access, from: string): string {
    if (given.includes('\0')) {
      throw new ToolError(`The path ${JSON.stringify(given)} holds a NUL character.`, { type: 'invalid_args' });
    }
    const absolute = path.resolve(from, given);
    if (isWithin(this.root, absolute)) return this.check(absolute, access, given);
    const rebased = path.join(this.root, path.relative(this.configured, absolute));
    return this.check(isWithin(this.configured, absolute) ? rebased : absolute, access, given);
  }

  private protectionOf(real: string, access: Access): Protection | undefined {
    const parts = fold(this.relative(real)).split(path.sep);
    const folded = fold(real);
    // Changing a folder or a link on the way to a protected place would change that place.
    const reaches = (place: string): boolean =>
      isWithin(place, folded) || (access === 'change' && real !== this.root && isWithin(folded, place));
    return this.protections.find(
      ({ readable, name, places }) =>
        (access === 'change' || !readable) && (parts.some((part) => name?.test(part)) || places.some(reaches)),
    );
  }
}
