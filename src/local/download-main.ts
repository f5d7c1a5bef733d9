// Downloads the Temporal CLI into the folder given. The SDK downloads only in order to start a server, which prints
// to standard output, so this is a process of its own.
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { limits } from '../limits.js';
import { messageOf } from '../thrown.js';
import { cliVersion } from './settings.js';

try {
  const environment = await TestWorkflowEnvironment.createLocal({
    server: {
      executable: { type: 'cached-download', version: `v${cliVersion}`, downloadDir: process.argv[2] },
      startupTimeout: limits.stackStartMs,
    },
  });
  await environment.teardown();
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
