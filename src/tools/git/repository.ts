/** Finds a repository in the workspace, and runs git in it. */
import type { Config } from '../../config/index.js';
import { type Exit, exitError, runProcess } from '../shell/process.js';
import { ToolError } from '../tool.js';
import { type Access, isWithin, Workspace } from '../workspace.js';

interface Extras {
  stdin?: string;
  env?: Record<string, string>;
}

// File tools could lay out a bare repository with a config of their own, so git must not discover one.
const settings = [
  'safe.bareRepository=explicit',
  'core.fsmonitor=false',
  'protocol.ext.allow=never',
  'core.logAllRefUpdates=true',
  'core.quotePath=false',
  'log.showSignature=false',
].flatMap((setting) => ['-c', setting]);

const variables = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
  GIT_EDITOR: ':',
  GIT_OPTIONAL_LOCKS: '0',
  // Git's own messages are matched, so they must be in English.
  LANGUAGE: 'en',
};

function runGit(cwd: string, args: string[], signal: AbortSignal, { stdin, env }: Extras = {}): Promise<Exit> {
  return runProcess({
    program: 'git',
    args: [...settings, ...args],
    cwd,
    stdin,
    env: { ...variables, ...env },
    signal,
  });
}

export class Repository {
  private constructor(
    readonly workspace: Workspace,
    /** The root of the working tree, where git runs. */
    readonly top: string,
    /** The folder that the plan named, to which its paths are relative. */
    readonly folder: string,
    private readonly signal: AbortSignal,
  ) {}

  static async open(config: Config, given: string, access: Access, signal: AbortSignal): Promise<Repository> {
    const workspace = await Workspace.open(config);
    const folder = await workspace.folder(given);
    const found = await runGit(folder, ['rev-parse', '--show-toplevel'], signal);
    const top = found.stdout.replace(/\n$/, '');
    if (found.code !== 0 || !isWithin(top, folder)) {
      const advice = `Set "repo_path" to a working tree, or run git init there.\n${found.stderr}`.trim();
      throw new ToolError(`${JSON.stringify(given)} (${folder}) is not a git repository. ${advice}`);
    }
    if (access === 'change' && !isWithin(workspace.root, top)) {
      const message = `The repository ${top} reaches outside the workspace, so git tools only read it. Set "workspace" in the config to its root.`;
      throw new ToolError(message, { type: 'security' });
    }
    return new Repository(workspace, top, folder, signal);
  }

  /** Git's output. A value must follow `--`, or be a checked name, or go in `stdin`. */
  async git(args: string[], extras?: Extras): Promise<string> {
    const exit = await runGit(this.top, args, this.signal, extras);
    if (exit.code !== 0) throw exitError(`git ${args[0]}`, exit);
    return exit.stdout;
  }

  /** For commands that say no with exit code 1. */
  async ask(args: string[]): Promise<string | null> {
    const exit = await runGit(this.top, args, this.signal);
    if (exit.code !== 0 && exit.code !== 1) throw exitError(`git ${args[0]}`, exit);
    return exit.code === 0 ? exit.stdout.trim() : null;
  }

  resolve(ref: string): Promise<string | null> {
    return this.ask(['rev-parse', '--quiet', '--verify', ref]);
  }

  /** Null when HEAD is detached. */
  async branch(): Promise<string | null> {
    return (await this.git(['branch', '--show-current'])).trim() || null;
  }

  /** The full ref of a name that git can take for nothing but a branch or a tag. */
  async ref(kind: 'branch' | 'tag', name: string): Promise<string> {
    const ref = `refs/${kind === 'branch' ? 'heads' : 'tags'}/${name}`;
    const isSpecial = /^([-+]|refs\/|@$|HEAD$)|\0/.test(name);
    if (!isSpecial && (await this.ask(['check-ref-format', ref])) !== null) return ref;
    const message = `${JSON.stringify(name)} is not a valid ${kind} name. Use a plain name, such as release/1.2.`;
    throw new ToolError(message, { type: 'invalid_args' });
  }
}
