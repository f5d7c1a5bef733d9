import { messageOf } from '../../thrown.js';
import { action, defineCommand } from '../command.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { ArgumentError } from '../failure.js';
import { showProgress } from '../progress.js';
import { answer } from '../terminal/output.js';

export const upCommand = defineCommand(
  'up',
  "Start this project's Temporal server, worker and console in the background",
  ['dplan up', 'DPLAN_CONFIG=staging.yaml dplan up --replace'],
)
  .option('--replace', 'replace the worker, even if open runs then get another config or lose a variable')
  .rules(
    'Any command that needs Temporal starts this stack by itself. With `TEMPORAL_ADDRESS` or `temporal.address`, ' +
      'none does, and `up` is refused.',
    'It listens on 127.0.0.1, on ports 7233 (Temporal), 8233 (its Web UI) and 8240 (the console), or on free ones ' +
      'if those are taken. Temporal has no authentication here, so any user of the machine can start and decide ' +
      'runs.',
    'The worker keeps the environment of the command that started it. Use `--replace` after changing a package, ' +
      'or a variable that only a package reads.',
    'It stops after 30 idle minutes. Export `DPLAN_IDLE_SECONDS` to change that, with 0 for never.',
  )
  .details('Its files', [
    "All are in the project's `.dplan/`. `temporal/` is the SQLite database, which keeps ended runs for 3,650 " +
      "days, and `server.key` is the console's key.",
    "`server.log`, `worker.log` and `console.log` are the processes' output. One past 16 MiB is renamed to `.old` " +
      'when its process next starts.',
    '`stack.json` names the processes, their ports and what the worker was made from. `lock/` names the command ' +
      'that is starting or stopping them, and `used` says when the stack was last used.',
    'If the folder is removed or moved, as by `git clean`, the worker gives its calls 10 s, and stops the stack.',
    'On a full disk, commands say so, and exit 5 if they cannot work. Free some space, and the runs go on. `down` ' +
      'needs none.',
  ])
  .details('Replacing the worker', [
    '`up`, `run`, `resume`, `open`, `triggers` and `trigger` replace a worker that is out of date, and let the ' +
      'old one drain. If the new one fails to load, the old one stays.',
    'It is out of date after a change to the config, a tool module, a file that one imports by a relative path or ' +
      "through tsconfig's `paths`, those `paths`, this package or a variable. The variables that count are those " +
      'that the config names or such a file reads by name, `DPLAN_IDLE_SECONDS`, the proxy settings and, with S3 ' +
      "storage, AWS's.",
    'While a run is open, a command with another config file is refused with exit 2, also if the worker is down. ' +
      "A project's first `dplan.config.yaml` is not another.",
    "While a run is open or the config has triggers, a command that lacks one of the worker's variables leaves " +
      'the old worker in place, with a notice. It is refused if that worker has another namespace, task queue or store. If the worker is down, a ' +
      'new one starts, with a notice.',
    '`--replace` overrides both.',
  ])
  .details('Repairs', [
    'A command starts whichever process is missing, waits for another command that is starting the stack, and ' +
      'restarts what a killed one left half started.',
    'A new Temporal server takes its old port, and the worker reconnects. If the port is taken, both start anew ' +
      'on another. Another namespace in the config restarts both on the same database.',
  ])
  .details('Idleness', [
    'The stack is idle with no command, no signed-in request, no open run, no schedule and no trigger in the ' +
      'config. A run that waits for an approval or a timer is open, and any other workflow in the namespace counts ' +
      'too.',
    'The Web UI, the `temporal` command and a worker of your own do not count as use. If you work only through ' +
      'those, set 0.',
    'It is the worker that stops the stack, so a server whose worker was killed stays up. A command that arrives ' +
      'while it stops waits, and starts it again.',
  ])
  .details('The console', [
    "It is the stack's own [`serve`](#serve), on the port of `server.listen` but always on loopback. If that is " +
      'in use, it takes the one that it had before, or any free one. To serve other machines, run `dplan serve` on ' +
      'another port.',
    'It is replaced whenever the worker is. At first it only opens its port, and loads the rest for its first ' +
      'request, or at once if there is a webhook.',
    "If it cannot start, as without a webhook's secret, `up` says why and gives `console_url: null`. Only `open` " +
      'and commands under `DPLAN_TOKEN` then fail.',
  ])
  .details('What it needs', [
    '`/proc` or `ps`. It is tested on Linux, and on Windows it needs WSL.',
    'A `temporal` program, the first of: the file in `DPLAN_TEMPORAL_CLI`; the one that this project used before, ' +
      'since the development server does not migrate its database; one on `PATH` whose server is 1.31 or later; ' +
      '`~/.cache/durable-plan/temporal-1.7.0`, or that under `XDG_CACHE_HOME`.',
    "With none, it installs conda-forge's `temporalio-cli` 1.7.0 into that cache with `micromamba`, `mamba` or " +
      "`conda`. Failing that, Temporal's SDK downloads it, by a route that has not been tested against the download " +
      'site.',
  ])
  .printsJson(
    '`{address, ui_url, console_url, pids: {server, worker, console}}`. `console_url` signs in whoever has it.',
  )
  .action(action(up));

export const downCommand = defineCommand('down', 'Drain and stop the local stack; open runs go on at the next start', [
  'dplan down',
])
  .printsJson('`{stopped}`.')
  .action(action(down));

async function up({ replace }: { replace?: boolean }): Promise<ExitCode> {
  const [{ loadConfig }, { connectionOptions }, { ensureStack }, { awaitLocalServer }, { signInLink }] =
    await Promise.all([
      import('../../config/index.js'),
      import('../../config/connection.js'),
      import('../../local/index.js'),
      import('../../local/served.js'),
      import('../../server/sign-in/link.js'),
    ]);
  const config = await loadConfig();
  const cluster = connectionOptions(config).address;
  if (cluster !== null) {
    throw new ArgumentError(
      `Temporal's address is set to ${cluster}, so there is no local stack to start. Run \`dplan worker\`, or unset TEMPORAL_ADDRESS and temporal.address.`,
    );
  }
  const stack = await ensureStack(config, { refresh: true, replace, onProgress: showProgress });
  const served = await awaitLocalServer(config)
    .then(async (url) => ({ url, link: await signInLink(config, url) }))
    .catch((error: unknown) => void showProgress(`Warning: ${messageOf(error)}`));
  const { address, ui_url } = stack;
  const pids = { ...stack.pids, console: served && stack.pids.console };
  answer({ address, ui_url, console_url: served?.link ?? null, pids }, () => [
    `Temporal: ${address} (pid ${pids.server})`,
    `Worker:   pid ${pids.worker}`,
    `Web UI:   ${ui_url}`,
    // The link itself is left out of what may be a job's log.
    ...(served ? [`Console:  ${served.url} (\`dplan open\` signs you in)`] : []),
  ]);
  return exitCodes.ok;
}

async function down(): Promise<ExitCode> {
  const [{ loadConfig }, { stopStack }] = await Promise.all([
    import('../../config/index.js'),
    import('../../local/index.js'),
  ]);
  const stopped = await stopStack(await loadConfig());
  answer({ stopped }, () => [
    stopped ? 'Stopped the local stack. Its runs are kept.' : 'The local stack is not running.',
  ]);
  return exitCodes.ok;
}
