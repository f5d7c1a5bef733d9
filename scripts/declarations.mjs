// A thread of the build, which writes the type declarations of the entry points and of what those refer to.
// `npm run typecheck` does the checking.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { workerData } from 'node:worker_threads';
import ts from 'typescript';

const intoDist = { outDir: path.resolve('dist'), composite: false, tsBuildInfoFile: undefined };

function writeDeclarations(entries) {
  const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, process.cwd());
  const files = new Set(entries.map((file) => path.resolve(file)));
  const settings = { ...options, ...intoDist, noCheck: true };
  // Most of the text in the dependencies' types is JSDoc, which the output keeps without its being parsed.
  const host = { ...ts.createCompilerHost(settings), jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  const program = ts.createProgram([...files], settings, host);
  for (const file of files) {
    const { emitSkipped } = program.emit(program.getSourceFile(file), (target, text) => {
      mkdirSync(path.dirname(target), { recursive: true });
      writeFileSync(target, text);
      for (const { fileName } of ts.preProcessFile(text).importedFiles) {
        if (fileName.startsWith('.')) files.add(path.resolve(path.dirname(file), fileName.replace(/\.js$/, '.ts')));
      }
    });
    if (emitSkipped) throw new Error(`The types of ${file} cannot be written. \`npm run typecheck\` says why.`);
  }
}

writeDeclarations(workerData);
