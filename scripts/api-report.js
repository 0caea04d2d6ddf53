// Compares what each entry point exports with its report in api/. With --write, rewrites the reports.
import fs from 'node:fs';
import { resolve } from 'node:path';
import ts from 'typescript';

const { exports } = JSON.parse(fs.readFileSync('package.json', 'utf8'));
const entries = Object.entries(exports).filter(([, { types }]) => types && fs.existsSync(types));
const program = ts.createProgram(
  entries.map(([, { types }]) => types),
  { module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2023, types: ['node'] },
);
const checker = program.getTypeChecker();
const printer = ts.createPrinter({ removeComments: true });
const core = new Set();

// Leaving out what is marked @internal must not break the declarations for a user who checks them.
const declarations = program.getSourceFiles().filter(({ fileName }) => resolve(fileName).startsWith(resolve('dist')));
for (const { file, messageText } of declarations.flatMap((each) => program.getSemanticDiagnostics(each))) {
  console.error(`${file.fileName}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`);
  process.exitCode = 1;
}

const wanted = new Map(
  entries.map(([name, { types }]) => [`${name.slice(2).replace('/', '-') || 'index'}.txt`, describe(types)]),
);
for (const file of new Set([...wanted.keys(), ...fs.readdirSync('api')])) {
  const path = `api/${file}`;
  if (process.argv.includes('--write') && wanted.has(file)) fs.writeFileSync(path, wanted.get(file));
  else if (!fs.existsSync(path) || fs.readFileSync(path, 'utf8') !== wanted.get(file)) {
    console.error(
      `The API differs from ${path}. If that is meant, run "node scripts/api-report.js --write" and review the diff.`,
    );
    process.exitCode = 1;
  }
}

/** The exported names, then every declaration of ours that they reach. A part's report leaves out the core's. */
function describe(file) {
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
  const reached = new Set();
  const follow = (symbol) => {
    const target = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    for (const node of target.declarations ?? []) {
      const isOurs = resolve(node.getSourceFile().fileName).startsWith(resolve('dist'));
      const isTop = node.parent && (ts.isSourceFile(node.parent) || ts.isVariableDeclaration(node));
      if (!isOurs || !isTop || reached.has(node) || core.has(node)) continue;
      reached.add(node);
      visit(node);
    }
  };
  const visit = (node) => {
    const symbol = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
    if (symbol) follow(symbol);
    ts.forEachChild(node, visit);
  };
  exported.forEach(follow);
  if (core.size === 0) for (const node of reached) core.add(node);
  const texts = [...reached].map((node) =>
    printer.printNode(ts.EmitHint.Unspecified, node, node.getSourceFile()).replace(/^(export )?(declare )?/, ''),
  );
  return `exports: ${exported
    .map(({ name }) => name)
    .sort()
    .join(', ')}\n\n${texts.sort().join('\n\n')}\n`;
}
