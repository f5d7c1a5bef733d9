import { Mask } from '../../calls/mask.js';
import { recordTest } from '../../testing/record.js';
import { forTests } from '../../testing/run-test.js';
import { withCatalog } from '../catalog.js';
import { withCaller } from '../connect.js';
import { type ExitCode, exitCodes } from '../exit.js';
import { answer, divertOutput, warn } from '../terminal/output.js';
import { indented, safeLines } from '../terminal/text.js';
import { yamlText } from '../views/yaml.js';

export async function printRecording(id: string): Promise<ExitCode> {
  const run = await withCaller(({ runs }) => runs.restored(id));
  const { file, problems } = await divertOutput(() =>
    withCatalog(async ({ catalog }) => {
      const recorded = await recordTest(forTests(catalog), run);
      // A worker masks what tools give. An input or a person's answer may hold a secret too.
      const mask = Mask.of(catalog.config);
      return { file: mask.object(recorded.file), problems: recorded.problems.map(mask.text) };
    }),
  );
  answer(file, () => [yamlText(file)]);
  if (problems.length > 0) warn(['This test does not pass as it stands:', ...indented(problems.flatMap(safeLines))]);
  return exitCodes.ok;
}
