// A real S3 server on loopback: SeaweedFS, from `weed` on PATH.
import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { AwsClient } from 'aws4fetch';
import { vi } from 'vitest';

/** Whether the S3 tests can run. In CI they must. */
export function hasSeaweed() {
  if (process.env.CI || spawnSync('weed', ['version']).status === 0) return true;
  console.warn('Skipping the S3 tests: `weed` is not on PATH. Install seaweedfs from conda-forge to run them.');
  return false;
}

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** `s3` is the config of an empty bucket, and `env` holds the variables that open it. */
export async function startSeaweed() {
  const dir = mkdtempSync(path.join(tmpdir(), 'dplan-s3-'));
  const [accessKeyId, secretAccessKey] = ['dplan', randomUUID()];
  const credentials = [{ accessKey: accessKeyId, secretKey: secretAccessKey }];
  const identities = [{ name: 'dplan', credentials, actions: ['Admin', 'Read', 'Write', 'List'] }];
  writeFileSync(path.join(dir, 's3.json'), JSON.stringify({ identities }));
  const portFlags = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = await freePorts(portFlags.length);
  const flags = {
    ...Object.fromEntries(portFlags.map((flag, index) => [flag, ports[index]])),
    dir,
    ip: '127.0.0.1',
    'ip.bind': '127.0.0.1',
    s3: true,
    's3.config': path.join(dir, 's3.json'),
    's3.port.iceberg': 0,
    's3.localSocket': path.join(dir, 's3.sock'),
    'filer.localSocket': path.join(dir, 'filer.sock'),
    'master.telemetry': false,
    'master.peers': 'none',
    'master.volumeSizeLimitMB': 1024,
    'volume.max': 32,
    'volume.minFreeSpace': '10MiB',
  };
  const args = Object.entries(flags).map(([flag, value]) => `-${flag}=${value}`);
  const server = spawn('weed', ['server', ...args], {
    cwd: dir,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let log = '';
  server.stderr.on('data', (chunk) => (log = (log + chunk).slice(-2000)));
  await once(server, 'spawn');
  const exited = once(server, 'exit');
  async function stop() {
    server.kill('SIGKILL');
    await exited;
    rmSync(dir, { recursive: true, force: true });
    // It makes these whatever the flags say.
    for (const port of ports) {
      for (const part of ['s3', 'master', 'volume', 'filer']) {
        rmSync(`/tmp/seaweedfs-${part}-grpc-${port}.sock`, { force: true });
      }
    }
  }

  const s3 = { bucket: 'dplan-test', endpoint: `http://127.0.0.1:${ports[0]}`, region: 'us-east-1' };
  const aws = new AwsClient({ accessKeyId, secretAccessKey, service: 's3', region: s3.region, retries: 0 });
  const request = (method, key, body?) => aws.fetch(`${s3.endpoint}/${s3.bucket}/${key}`, { method, body });
  try {
    await vi.waitFor(
      async () => {
        await request('PUT', '');
        // A new server takes one write at once, and holds the next until it has made its volumes.
        for (const key of ['ready/1', 'ready/2', 'ready/3']) {
          if (!(await request('PUT', key, 'yes')).ok) throw new Error('It takes no writes.');
        }
      },
      { timeout: 50_000, interval: 200 },
    );
  } catch (cause) {
    await stop();
    throw new Error(`SeaweedFS did not start:\n${log}`, { cause });
  }
  const env = { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey, AWS_SESSION_TOKEN: '' };
  return { s3, env, request, stop };
}
