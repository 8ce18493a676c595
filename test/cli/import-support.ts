// Fixtures for the tests of `import`: existing stack sets, and the compilation of the generated construct.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CfnStackSet, type CfnStackSetProps, RemovalPolicy, type Stack } from 'aws-cdk-lib';
import ts from 'typescript';
import { importStackSets } from '../../cli/import/import-stack-sets';
import * as library from '../../lib';
import type { SimulatedOrganization } from '../../simulator';
import { createEmptyStack, createTemplateText, deployAndExpectSuccess, MANAGEMENT_ACCOUNT_ID } from '../support/fixtures';
import { createTemporaryPath } from './command';
import { createThrottledClients } from './preview';

const PROJECT_DIRECTORY = join(__dirname, '..', '..');
const ENVIRONMENT = { account: MANAGEMENT_ACCOUNT_ID, region: 'us-east-1' };

export interface InstanceGroup {
  readonly ous?: string[];
  /** Restricts `ous`, or the root, to these account ids. */
  readonly accounts?: string[];
  readonly regions?: string[];
  readonly overrides?: Record<string, string>;
}

export interface NativeFixture extends Partial<Omit<CfnStackSetProps, 'parameters'>> {
  readonly parameters?: Record<string, string>;
  readonly groups?: InstanceGroup[];
}

function toParameterList(values?: Record<string, string>) {
  return values && Object.entries(values).map(([parameterKey, parameterValue]) => ({ parameterKey, parameterValue }));
}

/** Deploys `fixtures` in their order, as retained native resources of the stack `stackName`. */
export async function deployNativeStackSets(org: SimulatedOrganization, fixtures: Record<string, NativeFixture>, stackName = 'Native') {
  const stack = createEmptyStack(stackName);
  let previous: CfnStackSet | undefined;
  for (const [name, { groups = [{ ous: ['Prod'] }], parameters, ...props }] of Object.entries(fixtures)) {
    const isSelfManaged = props.permissionModel === 'SELF_MANAGED';
    const stackSet = new CfnStackSet(stack, `Set${stack.node.children.length}`, {
      stackSetName: name,
      permissionModel: 'SERVICE_MANAGED',
      autoDeployment: isSelfManaged ? undefined : { enabled: false },
      templateBody: createTemplateText(),
      parameters: toParameterList(parameters),
      stackInstancesGroup: groups.map(({ ous = ['Root'], accounts, regions = ['us-east-1'], overrides }) => ({
        regions,
        deploymentTargets: isSelfManaged ? { accounts }
          : { organizationalUnitIds: ous.map((path) => org.organizationalUnitId(path)), accounts, accountFilterType: accounts && 'INTERSECTION' },
        parameterOverrides: toParameterList(overrides),
      })),
      ...props,
    });
    stackSet.applyRemovalPolicy(RemovalPolicy.RETAIN);
    if (previous) stackSet.node.addDependency(previous);
    previous = stackSet;
  }
  await deployAndExpectSuccess(org, stack);
}

/** Leaves stack sets that no stack manages. */
export async function createUnmanagedStackSets(org: SimulatedOrganization, fixtures: Record<string, NativeFixture>) {
  await deployNativeStackSets(org, fixtures);
  await org.destroy('Native');
  // The listing of instances is eventually consistent.
  await org.advance(60);
}

/** Runs the import in this process, and asserts that it makes only read calls. */
export async function runImport(org: SimulatedOrganization, names: string[] = [], outputDirectory = createTemporaryPath('imported')) {
  const operations: string[] = [];
  const progress: number[][] = [];
  const clients = await createThrottledClients(org, operations);
  const onProgress = (...counts: number[]) => progress.push(counts);
  const report = await importStackSets(clients, { environment: ENVIRONMENT, names, outputDirectory, onProgress });
  expect(operations.filter((operation) => !/^(Describe|List)/.test(operation))).toEqual([]);
  return { ...report, outputDirectory, operations, progress };
}

export function readConstruct(outputDirectory: string): string {
  return readFileSync(join(outputDirectory, 'imported-stack-sets.ts'), 'utf8');
}

/** Returns the errors of the strict TypeScript compiler in the file at `path`. */
export function listTypeErrors(path: string): string[] {
  const program = ts.createProgram([path], {
    strict: true,
    noUnusedLocals: true,
    module: ts.ModuleKind.NodeNext,
    types: ['node'],
    typeRoots: [join(PROJECT_DIRECTORY, 'node_modules', '@types')],
    paths: { 'cdk-ordered-stacksets': [join(PROJECT_DIRECTORY, 'lib', 'index.ts')], '*': [join(PROJECT_DIRECTORY, 'node_modules', '*')] },
  });
  const file = program.getSourceFile(path);
  return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)]
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'));
}

/** Returns a stack with the construct that `source` declares. */
export function createImportedStack(outputDirectory: string, source = readConstruct(outputDirectory), env = ENVIRONMENT): Stack {
  const { outputText } = ts.transpileModule(source, { compilerOptions: { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ESNext } });
  const moduleExports: Record<string, any> = {};
  const loadModule = (name: string) => (name === 'cdk-ordered-stacksets' ? library : jest.requireActual(name));
  new Function('exports', 'require', '__dirname', outputText)(moduleExports, loadModule, outputDirectory);
  const stack = createEmptyStack('StackSets', { env });
  new moduleExports.ImportedStackSets(stack, 'Imported');
  return stack;
}
