import os from 'node:os';
import type { JsonObject } from '../protocol.js';
import { fields, text } from './schemas.js';
import type { Tool } from './tool.js';

const number = (description: string): JsonObject => ({ type: 'number', description });

const identity = {
  platform: text('The operating system, such as linux or darwin.'),
  architecture: text('The processor, such as x64 or arm64.'),
  versions: fields({ node: text('The version of Node.js.'), os: text('The release of the kernel.') }),
};

function identify(): JsonObject {
  const versions = { node: process.versions.node, os: os.release() };
  return { platform: process.platform, architecture: process.arch, versions };
}

export const systemTools: Tool[] = [
  {
    name: 'system.get_info',
    description: "Describe the worker's machine: its platform, architecture, versions and size.",
    output: fields({ ...identity, cpus: number('Processors in use.'), memory_bytes: number('All its memory.') }),
    effect: 'read',
    run: () => ({ ...identify(), cpus: os.availableParallelism(), memory_bytes: os.totalmem() }),
  },
  {
    name: 'system.get_status',
    description: "Say how the worker's machine is doing now: its uptime, load and free memory.",
    output: fields({
      ...identity,
      uptime_seconds: number('Time since the machine started.'),
      load_average: number('Its load over the last minute.'),
      free_memory_bytes: number('Memory that is available.'),
    }),
    effect: 'read',
    run: () => ({
      ...identify(),
      uptime_seconds: os.uptime(),
      load_average: os.loadavg()[0],
      free_memory_bytes: os.freemem(),
    }),
  },
];
