import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/** Columns: the importing file, its text, and the rule of eslint.config.mjs that rejects it, if one does. */
const CASES: [filePath: string, text: string, ruleId: string | undefined][] = [
  ['lambda/model/a.ts', 'import { a } from "../store/codec";', 'project/layers'],
  ['lambda/model/a.ts', 'import type { A } from "../store/codec";', 'project/layers'],
  ['lambda/model/a.ts', 'import "../store/codec";', 'project/layers'],
  ['lambda/model/a.ts', 'import("../store/codec.js");', 'project/layers'],
  ['lambda/model/a.ts', 'type A = import("../store/codec").Codec<string>;', 'project/layers'],
  ['lambda/model/a.ts', 'export { a } from "../store/codec";', 'project/layers'],
  ['lambda/model/a.ts', 'export * from "../store/codec";', 'project/layers'],
  ['lambda/model/records/a.ts', 'import "../../../lib/contract/hash";', undefined],
  ['lambda/planner/a.ts', 'import "../aws/clients";', 'project/layers'],
  ['lambda/aws/a.ts', 'import "../store/codec";', 'project/layers'],
  ['lambda/store/a.ts', 'import "../reporting/redactor";', 'project/layers'],
  ['lambda/reporting/a.ts', 'import "../planner/canary";', 'project/layers'],
  ['lambda/controller/a.ts', 'import "../workflows/deploy";', 'project/layers'],
  ['lambda/workflows/a.ts', 'import "./deploy";', 'project/layers'],
  ['lambda/workflows/a.ts', 'import "./steps/run-waves";', undefined],
  ['lambda/workflows/a.ts', 'import "../runtime/job";', 'project/layers'],
  ['lambda/queries/a.ts', 'import "../workflows/deploy";', 'project/layers'],
  ['lambda/runtime/a.ts', 'import "../queries/provider";', 'project/layers'],
  ['lambda/a.ts', 'import "../lib";', 'project/layers'],
  ['lib/a.ts', 'import "../lambda/api";', 'project/layers'],
  ['lib/contract/a.ts', 'import "../config/error-codes";', 'project/layers'],
  ['lib/config/a.ts', 'import "../options";', 'project/layers'],
  ['lib/config/yaml/a.ts', 'import "../error-codes";', 'project/layers'],
  ['lib/private/template/a.ts', 'import "../model/property-builders";', 'project/layers'],
  ['lib/private/model/a.ts', 'import "../resources/provider/provider";', 'project/layers'],
  ['lib/private/resources/a.ts', 'import { A } from "../../options";', 'project/layers'],
  ['lib/private/resources/a.ts', 'import type { A } from "../../options";', undefined],
  ['cli/a.ts', 'import "../lambda/store/codec";', 'project/layers'],
  ['cli/a.ts', 'import "../lib/private/model/property-builders";', 'project/layers'],
  ['cli/a.ts', 'import "../simulator/cloud";', 'project/layers'],
  ['cli/a.ts', 'import "../lambda/api"; import "../lib"; import "../simulator";', undefined],
  ['simulator/a.ts', 'import "../lib/contract/hash";', 'project/layers'],
  ['simulator/a.ts', 'import "../lib/config/yaml/document";', undefined],
  ['lib/contract/a.ts', 'import "aws-cdk-lib/aws-s3";', 'no-restricted-imports'],
  ['lib/config/a.ts', 'import "constructs";', 'no-restricted-imports'],
  ['lambda/planner/a.ts', 'import "@aws-sdk/client-cloudformation";', 'no-restricted-imports'],
  ['lambda/model/a.ts', 'import "node:timers/promises";', 'no-restricted-imports'],
  ['lambda/planner/a.ts', 'Date.now();', 'no-restricted-globals'],
];

// jest cannot load the configuration, which is an ES module. None of the selected rules needs type information.
const LINT_SCRIPT = `
  import { ESLint } from 'eslint';
  const cases = JSON.parse(process.argv[1]);
  const eslint = new ESLint({
    overrideConfig: { languageOptions: { parserOptions: { project: null } } },
    ruleFilter: ({ ruleId }) => cases.some((row) => row[2] === ruleId),
  });
  const results = await Promise.all(cases.map(([filePath, text]) => eslint.lintText(text, { filePath })));
  console.log(JSON.stringify(results.map(([{ messages }]) => messages.map(({ ruleId, message }) => ruleId ?? message))));
`;

test('eslint rejects each kind of forbidden import, and accepts the allowed ones', () => {
  const args = ['--input-type=module', '--eval', LINT_SCRIPT, JSON.stringify(CASES)];
  const ruleIds: string[][] = JSON.parse(execFileSync(process.execPath, args, { cwd: join(__dirname, '..', '..'), encoding: 'utf8' }));
  expect(CASES.map(([filePath, text], index) => [filePath, text, ruleIds[index].join() || undefined])).toEqual(CASES);
});
