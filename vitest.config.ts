import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These change nothing in their process, so they need no set-up. */
const pure = ['test/{expression,plan,engine,docs,library,console/unit}/**/*.test.ts'];
const needNoServer = [
  'test/{simulator,transcripts,config,catalog,calls,tools,testing}/**/*.test.ts',
  'test/models/calls/*.test.ts',
];

// No test, nor any process that one starts, may ask a real metadata service for credentials.
process.env.AWS_EC2_METADATA_DISABLED = 'true';
// The tests stay on loopback, and each Node that they start would parse these certificates first.
delete process.env.NODE_EXTRA_CA_CERTS;

/** The long simulations come first and the short files last, so that no core idles at the end. */
class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ project }: TestSpecification) => ['unit', 'server', 'pure'].indexOf(project.name);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

// These limits only end a test that hangs, so they leave room for a machine that is several times slower.
const shared = { isolate: false, testTimeout: 180_000, hookTimeout: 180_000, expect: { poll: { timeout: 60_000 } } };
const setupFiles = 'test/support/fresh-file.ts';

export default defineConfig({
  test: {
    // Many files wait for a timeout or a restart, and the third keeps two cores busy meanwhile.
    maxWorkers: 3,
    sequence: { sequencer: LongestFirst },
    projects: [
      { test: { ...shared, name: 'pure', include: pure } },
      { test: { ...shared, name: 'unit', include: needNoServer, setupFiles } },
      {
        test: {
          ...shared,
          name: 'server',
          include: ['test/**/*.test.ts'],
          exclude: [...pure, ...needNoServer],
          globalSetup: 'test/support/server.ts',
          setupFiles,
        },
      },
    ],
  },
});
