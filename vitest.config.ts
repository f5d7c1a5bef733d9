import { defineConfig } from 'vitest/config';

/** These change nothing in their process, so they share one, and its modules are loaded once. */
const pure = ['test/{expression,plan,engine,docs,console/unit}/**/*.test.ts'];
const needNoServer = [
  'test/{simulator,transcripts,config,catalog,calls,tools}/**/*.test.ts',
  'test/models/calls/*.test.ts',
];

// No test, nor any process that one starts, may ask a real metadata service for credentials.
process.env.AWS_EC2_METADATA_DISABLED = 'true';

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: 'pure', include: pure, isolate: false, testTimeout: 30_000 } },
      { test: { name: 'unit', include: needNoServer, testTimeout: 30_000 } },
      {
        test: {
          name: 'server',
          include: ['test/**/*.test.ts'],
          exclude: [...pure, ...needNoServer],
          globalSetup: 'test/support/server.ts',
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
    ],
  },
});
