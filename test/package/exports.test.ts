// Each export is a promise to users: document it before you add it here, and never take one away in a minor release.
import path from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';

const promised = {
  'index.ts': {
    values: `ConfigError PlanClient PlanError ToolError UnreachableError UsageError
      configSchema definePlan defineTool loadConfig loadPlan planSchema resolveConfig stepSchema validatePlan`,
    types: `Answered Deleted PruneOptions ListOptions RunPage
      LogLine LogOptions Logs
      Config ConfigInput ConnectOptions Decision DefinedTool Diagnostic InboxEntry InboxOptions Json JsonObject LockStatus Modification
      Plan PlanSource Progress Receipt Report Request Resolution ResumeOptions ReviseOptions Run RunEvent RunStatus
      RunSummary Spending StartOptions Step StepReport Tool ToolContext Trial WaitOptions WatchOptions`,
  },
  'testing.ts': { values: 'testPlan', types: 'Fault Mock TestCall TestOptions Tested' },
  'worker.ts': { values: 'createWorker', types: 'PlanWorker WorkerOptions' },
};

const source = (file) => path.join(import.meta.dirname, '../../src', file);
const names = (text) => text.split(/\s+/).sort();
const options = { module: ts.ModuleKind.NodeNext, noLib: true, types: [] };
const program = ts.createProgram(Object.keys(promised).map(source), options);

test.each(Object.entries(promised))('%s exports what is promised and no more', async (file, { values, types }) => {
  expect(Object.keys(await import(source(file))).sort()).toEqual(names(values));

  const checker = program.getTypeChecker();
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(source(file))));
  expect(exported.map(({ name }) => name).sort()).toEqual(names(`${values} ${types}`));
});
