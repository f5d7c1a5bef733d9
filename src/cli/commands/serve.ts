import { once } from 'node:events';
import { action, defineCommand } from '../command.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { ArgumentError } from '../failure.js';
import { interruptSignal } from '../signals.js';
import { answer } from '../terminal/output.js';

export const serveCommand = defineCommand('serve', 'Serve the console, API and webhooks, until SIGTERM or Ctrl-C', [
  'TEMPORAL_ADDRESS=localhost:7233 dplan serve',
  'dplan serve --listen 0.0.0.0:8240',
])
  .option('--listen <host:port>', "where to listen, in place of the config's server.listen")
  .rules(
    'It serves [the API](api.md), webhooks and the console over plain HTTP, and keeps no state. See [running for ' +
      'a team](../guides/team.md).',
    'On SIGTERM or Ctrl-C it ends its streams, gives other requests 9 s, and exits 0.',
    'It exits 2 if the config is wrong, its port is taken, or the key or a secret is unfit.',
  )
  .printsJson('`{url, pid}`, once it listens.')
  .action(action(serve));

async function serve(options: { listen?: string }): Promise<ExitCode> {
  const [{ loadConfig }, { listenSchema }, { startServer }] = await Promise.all([
    import('../../config/index.js'),
    import('../../config/server.js'),
    import('../../server/index.js'),
  ]);
  const given = listenSchema.optional().safeParse(options.listen);
  if (!given.success) throw new ArgumentError(`--listen ${given.error.issues[0]?.message ?? ''}.`);
  const config = await loadConfig();
  const listen = given.data ?? config.server.listen;
  const server = await startServer({ ...config, server: { ...config.server, listen } });
  const stopped = Promise.race([once(process, 'SIGTERM'), once(interruptSignal(), 'abort')]);
  answer({ url: server.url, pid: process.pid }, () => [`Serving at ${server.url}`]);
  await stopped;
  await server.close();
  return exitCodes.ok;
}
