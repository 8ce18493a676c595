import { App, aws_iam as iam } from 'aws-cdk-lib';
import { AwsSolutionsChecks } from 'cdk-nag';
import { OrderedStackSets } from '../../lib';
import { createAllFeaturesStack } from './all-features';

function listFindings(app) {
  app.synth();
  const { violations } = new AwsSolutionsChecks(app).validateScope(app);
  return violations.flatMap(({ ruleName, violatingResources }) => violatingResources.map(({ constructPath }) => `${constructPath} ${ruleName}`));
}

test('the AwsSolutions pack finds nothing in a stack that uses every feature', () => {
  const app = new App();
  createAllFeaturesStack(app, __dirname);
  expect(listFindings(app)).toEqual([]);
});

test('a wildcard that the user grants to the provider is still found', () => {
  const app = new App();
  const sets = createAllFeaturesStack(app, __dirname).node.findChild('Sets') as OrderedStackSets;
  sets.grantPrincipal.addToPrincipalPolicy(new iam.PolicyStatement({ actions: ['kms:Decrypt'], resources: ['*'] }));
  expect(listFindings(app)).toEqual([expect.stringMatching(/DefaultPolicy.* AwsSolutions-IAM5/)]);
});
