import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CompositeEngine, TemplateContent } from '@aws/cloudformation-validate';
import { App, Stack } from 'aws-cdk-lib';
import { createBaselineStack } from '../examples/baseline/app';
import { createPipelineStack } from '../examples/pipeline/pipeline';
import { createTransitGatewayStack } from '../examples/transit-gateway/app';
import { LzaStackSets } from '../lib';
import { createAllFeaturesStack } from '../test/nag/all-features';
import { PROJECT_ROOT, createTemporaryDirectory } from './support/programs';

const ENVIRONMENTS = [
  { partition: 'aws', region: 'us-east-1' }, { partition: 'aws-us-gov', region: 'us-gov-west-1' }, { partition: 'aws-cn', region: 'cn-north-1' },
];

// W3005 reports a DependsOn on a resource that is also referenced. The CDK generates these, and they are harmless.
const IGNORED_RULES = ['W3005'];

const engine = new CompositeEngine();
afterAll(() => engine.free());

function listFindings(text: string): string[] {
  return ENVIRONMENTS.flatMap((environment) => engine
    .validateTemplate(new TemplateContent(text), { pseudoParameterOverrides: environment }).diagnostics
    .filter(({ severity, ruleId }) => ['FATAL', 'ERROR', 'WARN'].includes(severity) && !IGNORED_RULES.includes(ruleId))
    .map(({ ruleId, message }) => `${environment.region} ${ruleId} ${message}`));
}

test('the validator reports an invalid property', () => {
  expect(listFindings('Resources: { Queue: { Type: AWS::SQS::Queue, Properties: { DelaySecond: 1 } } }').join()).toContain('DelaySecond');
});

describe.each<[string, (app: App) => unknown, number]>([
  ['the baseline example', createBaselineStack, 6],
  ['the LZA example', (app) => new LzaStackSets(new Stack(app, 'Lza'), 'Sets', { configDirectory: join(PROJECT_ROOT, 'examples', 'lza') }), 6],
  ['the transit gateway example', createTransitGatewayStack, 4],
  ['the pipeline example', createPipelineStack, 0],
  ['a stack with every feature', (app) => createAllFeaturesStack(app, join(__dirname, 'support')), 3],
])('%s', (_name, createStack, instanceTemplateCount) => {
  const outdir = createTemporaryDirectory();

  test('passes cloudformation-validate in the commercial, GovCloud and China partitions', () => {
    const app = new App({ outdir });
    createStack(app);
    const parentTemplates = app.synth().stacks.map((stack) => stack.templateFile);
    const instanceTemplates = readdirSync(outdir).filter((file) => /^asset\..*\.template$/.test(file));
    expect(instanceTemplates).toHaveLength(instanceTemplateCount);

    expect([...parentTemplates, ...instanceTemplates].flatMap((file) => listFindings(readFileSync(join(outdir, file), 'utf8')))).toEqual([]);
  });
});
