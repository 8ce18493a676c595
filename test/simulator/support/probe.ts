import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { AssemblyStack, Run, SimulatedOrganization, SimulatedOrganizationOptions } from '../../../simulator';

export const MANAGEMENT = '111111111111';
export const MEMBERS = ['222222222222', '333333333333'];
const ALLOW_ALL_STATEMENTS = [{ Effect: 'Allow', Action: '*', Resource: '*' }];
export const TOPIC_TEMPLATE = JSON.stringify({ Resources: { Topic: { Type: 'AWS::SNS::Topic' } }, Outputs: { Name: { Value: 'a <topic>' } } });

const directory = mkdtempSync(join(tmpdir(), 'simulator-'));
beforeAll(() => {
  buildSync({
    entryPoints: [join(__dirname, 'probe-handler.ts')],
    outfile: join(directory, 'code', 'index.js'),
    bundle: true,
    minify: true,
    platform: 'node',
    mainFields: ['module', 'main'],
  });
});
afterAll(() => rmSync(directory, { recursive: true }));

export function createOrganization(options: Partial<SimulatedOrganizationOptions> = {}): SimulatedOrganization {
  const members = MEMBERS.map((id) => ({ id, name: `Member ${id}`, organizationalUnit: 'Workloads' }));
  return new SimulatedOrganization({ accounts: [{ id: MANAGEMENT, name: 'Management' }, ...members], instanceSeconds: () => 60, ...options });
}

interface AssemblyOptions {
  /** The policy statements of the probe's role. */
  readonly statements?: object[];
  readonly name?: string;
  readonly Conditions?: object;
  readonly Outputs?: object;
}

/** Writes a cloud assembly whose stack contains `resources`, and the function and role of probe-handler.ts. */
export function createAssembly(resources: object, options: AssemblyOptions = {}): AssemblyStack {
  const { statements = ALLOW_ALL_STATEMENTS, name = 'Test', ...sections } = options;
  const Role = { Type: 'AWS::IAM::Role', Properties: { Policies: [{ PolicyName: 'Probe', PolicyDocument: { Statement: statements } }] } };
  const Handler = {
    Type: 'AWS::Lambda::Function',
    Properties: {
      Code: { S3Bucket: 'assets', S3Key: 'code.zip' },
      Handler: 'index.handler',
      Role: { 'Fn::GetAtt': ['Role', 'Arn'] },
      Timeout: 300,
      Environment: { Variables: { LEDGER_TABLE: 'none' } },
    },
  };
  const assemblyDirectory = mkdtempSync(join(directory, 'assembly-'));
  const writeJsonFile = (file: string, content: object) => writeFileSync(join(assemblyDirectory, file), JSON.stringify(content));
  writeJsonFile('template.json', { Resources: { Role, Handler, ...resources }, ...sections });
  writeJsonFile('assets.json', {
    files: { code: { source: { path: '../code', packaging: 'zip' }, destinations: { here: { bucketName: 'assets', objectKey: 'code.zip' } } } },
  });
  writeJsonFile('manifest.json', {
    artifacts: {
      assets: { type: 'cdk:asset-manifest', properties: { file: 'assets.json' } },
      [name]: {
        type: 'aws:cloudformation:stack',
        environment: 'aws://unknown-account/unknown-region',
        properties: { templateFile: 'template.json' },
        dependencies: ['assets'],
      },
    },
  });
  return { assemblyDirectory };
}

export const HANDLER_ARN = { 'Fn::GetAtt': ['Handler', 'Arn'] };

/** Returns a custom resource whose provider is probe-handler.ts. */
export function createProbe(properties: object = {}, ...DependsOn: string[]): object {
  return { Type: 'Custom::Probe', DependsOn, Properties: { ServiceToken: HANDLER_ARN, ...properties } };
}

export type SdkCall = [service: string, method: string, input: object];

/** Returns the properties of a probe that makes `calls`. An input may contain `${...}` as in Fn::Sub. */
export function withSdkCalls(...calls: SdkCall[]): object {
  return { Calls: calls.map(([service, method, input]) => [service, method, { 'Fn::Sub': JSON.stringify(input) }]) };
}

/** Returns the value of `field` in each JSON log line of the probe. */
export function getLoggedValues(run: Run, field: 'event' | 'invocation' | 'result' | 'rejectedStatus'): any[] {
  return run.logs.filter(({ level }) => level === 'INFO').flatMap(({ message }) => JSON.parse(message)[field] ?? []);
}

/** The requests that the probe received, such as `Create A`. */
export function listRequests(run: Run): string[] {
  return getLoggedValues(run, 'event').map((event) => `${event.RequestType} ${event.LogicalResourceId}`);
}
