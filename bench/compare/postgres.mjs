import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { freePorts } from '../../dist/local/ports.js';
import { loopback } from '../../dist/local/settings.js';
import { runCommand, scratchFolder, startService } from './resources.mjs';

const debian = '/usr/lib/postgresql';

function findBinaries() {
  const versions = fs.existsSync(debian) ? fs.readdirSync(debian).sort((a, b) => b - a) : [];
  const folders = [...process.env.PATH.split(path.delimiter), ...versions.map((at) => path.join(debian, at, 'bin'))];
  const found = folders.find((folder) =>
    ['initdb', 'postgres'].every((name) => fs.existsSync(path.join(folder, name))),
  );
  if (found) return path.resolve(found);
  throw new Error(
    'The peers need PostgreSQL. Put its `initdb` and `postgres` on PATH, or pass --sides dplan,unshared,bare,stock.',
  );
}

/** PostgreSQL refuses to run as root. */
async function handOver(folder) {
  if (process.getuid() !== 0) return {};
  const [uid, gid] = await Promise.all(
    ['-u', '-g'].map(async (flag) => Number(await runCommand('id', [flag, 'nobody']))),
  );
  fs.chownSync(folder, uid, gid);
  return { uid, gid };
}

/** A new cluster with the default settings, so with `fsync` and `synchronous_commit` on. */
export async function startPostgres() {
  const binaries = findBinaries();
  const [initdb, postgres] = ['initdb', 'postgres'].map((name) => path.join(binaries, name));
  const cwd = scratchFolder();
  // SIGINT makes either program stop its own children and free its shared memory.
  const options = { cwd, env: { LC_ALL: 'C' }, stopSignal: 'SIGINT', ...(await handOver(cwd)) };
  const password = randomUUID();
  fs.writeFileSync(path.join(cwd, 'password'), password);
  fs.chmodSync(path.join(cwd, 'password'), 0o644);
  const access = ['--username=bench', '--pwfile=password', '--auth=scram-sha-256'];
  await runCommand(initdb, ['-D', 'data', '--encoding=UTF8', ...access], options);
  const { port } = await freePorts();
  await startService(postgres, ['-D', 'data', '-h', loopback, '-p', String(port), '-k', ''], {
    ...options,
    ready: /ready to accept connections/,
  });
  return {
    url: `postgresql://bench:${password}@${loopback}:${port}/postgres?sslmode=disable`,
    version: /\d+\.\d+/.exec(await runCommand(postgres, ['--version']))[0],
  };
}
