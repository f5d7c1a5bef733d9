// Starts the one Temporal server that the suite shares. Tests keep apart by using task queues of their own.
import { TestWorkflowEnvironment } from '@temporalio/testing';
import type { TestProject } from 'vitest/node';
import { limits } from '../../src/limits.js';
import { findTemporal } from '../../src/local/binary.js';
import { tuningArguments } from '../../src/local/settings.js';

declare module 'vitest' {
  export interface ProvidedContext {
    temporalAddress: string;
    /** The path of the `temporal` binary. */
    temporalCli: string;
  }
}

export default async function setup(project: TestProject) {
  const cli = await findTemporal({ onProgress: console.error });
  const environment = await TestWorkflowEnvironment.createLocal({
    server: {
      executable: { type: 'existing-path', path: cli },
      extraArgs: tuningArguments,
      log: { format: 'pretty', level: 'never' },
      startupTimeout: limits.stackStartMs,
    },
  });
  project.provide('temporalAddress', environment.address);
  project.provide('temporalCli', cli);
  return () => environment.teardown();
}
