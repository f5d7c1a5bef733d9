import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { inUserCache } from '../config/user-cache.js';
import { limits } from '../limits.js';
import { messageOf } from '../thrown.js';
import { inBuild } from './build.js';
import { StackError } from './error.js';
import { cliVersion } from './settings.js';

const run = promisify(execFile);
const oldestServer = { major: 1, minor: 31 };

interface FindOptions {
  /** The binary that made the project's database. */
  earlier?: string | undefined;
  onProgress?: ((message: string) => void) | undefined;
}

interface Source {
  name: string;
  /** Puts the binary somewhere in `folder`, and returns its path. */
  fetch: (folder: string) => Promise<string>;
}

/** The path of a `temporal` binary, which is installed into the user's cache if the machine has none. */
export async function findTemporal({ earlier, onProgress }: FindOptions = {}): Promise<string> {
  const named = process.env.DPLAN_TEMPORAL_CLI;
  if (named) return resolveNamed(named);
  if (earlier && isExecutable(earlier)) return earlier;

  const failures: string[] = [];
  for (const candidate of onPath('temporal')) {
    if (await isRecent(candidate)) return candidate;
    failures.push(`${candidate}: its server is not version ${oldestServer.major}.${oldestServer.minor} or later`);
  }

  const cached = inUserCache(`temporal-${cliVersion}`);
  if (isExecutable(cached)) return cached;
  for (const source of sources()) {
    onProgress?.(`Installing Temporal ${cliVersion} from ${source.name}. This happens once.`);
    try {
      await install(source, cached);
      return cached;
    } catch (error) {
      failures.push(`${source.name}: ${messageOf(error).trim().split('\n').at(-1) ?? ''}`);
    }
  }
  throw new StackError(
    [
      'No `temporal` binary was found, and none could be installed.',
      ...failures.map((failure) => `  ${failure}`),
      `Install the Temporal CLI ${cliVersion} (https://docs.temporal.io/cli, or \`brew install temporal\`), and put it on`,
      'PATH or name it in DPLAN_TEMPORAL_CLI. To use a server that runs already, set TEMPORAL_ADDRESS.',
    ].join('\n'),
  );
}

function resolveNamed(named: string): string {
  const found = [...(named.includes(path.sep) ? [] : onPath(named)), path.resolve(named)].find(isExecutable);
  if (found) return found;
  throw new StackError(
    `DPLAN_TEMPORAL_CLI is ${JSON.stringify(named)}, which is not an executable file. ` +
      'Set it to the path of the `temporal` binary, or unset it to have one installed.',
  );
}

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

function onPath(command: string): string[] {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return [...new Set(folders)].map((folder) => path.join(folder, command)).filter(isExecutable);
}

/** Goes by the server's version, because conda-forge's build gives its own as 0.0.0. */
async function isRecent(cli: string): Promise<boolean> {
  const { stdout } = await run(cli, ['--version'], { timeout: limits.stackStartMs }).catch(() => ({ stdout: '' }));
  const [, major = 0, minor = 0] = /Server (\d+)\.(\d+)/.exec(stdout)?.map(Number) ?? [];
  return major > oldestServer.major || (major === oldestServer.major && minor >= oldestServer.minor);
}

function sources(): Source[] {
  const options = { timeout: limits.temporalInstallMs };
  const condas = ['micromamba', 'mamba', 'conda'].flatMap((command) => onPath(command).slice(0, 1));
  const fromConda = (conda: string): Source => ({
    name: `conda-forge with ${path.basename(conda)}`,
    async fetch(folder) {
      const prefix = path.join(folder, 'env');
      const channel = ['--override-channels', '-c', 'conda-forge'];
      await run(conda, ['create', '-y', '-q', '-p', prefix, ...channel, `temporalio-cli=${cliVersion}`], options);
      return path.join(prefix, 'bin', 'temporal');
    },
  });
  const fromSdk: Source = {
    name: "Temporal's download site",
    async fetch(folder) {
      await run(process.execPath, [inBuild('local/download-main.js'), folder], options);
      return path.join(folder, `temporal-v${cliVersion}`);
    },
  };
  return [...condas.map(fromConda), fromSdk];
}

/** The rename keeps an install that was cut off, or one that runs at the same time, from being seen half done. */
async function install(source: Source, target: string): Promise<void> {
  fs.mkdirSync(path.dirname(target), { recursive: true });
  const folder = fs.mkdtempSync(`${target}.partial-`);
  try {
    const binary = await source.fetch(folder);
    if (!(await isRecent(binary))) throw new Error('the binary that it gave does not run');
    fs.renameSync(binary, target);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
